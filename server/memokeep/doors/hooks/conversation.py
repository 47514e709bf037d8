"""The hooks at the edges of a conversation: the brief at its start, bookkeeping at its end."""

import os
from collections.abc import Sequence
from contextlib import suppress

from memokeep import clock, paths
from memokeep.actions import adoption, errorlog, spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.inject import brief, handoff
from memokeep.actions.journal import session_state
from memokeep.doors import session
from memokeep.doors.hooks import auto_memory, dialogs, journal, reader
from memokeep.doors.hooks.event import Event, Reply
from memokeep.doors.render.brief import brief_text
from memokeep.errors import StoreUnavailable, runnable
from memokeep.templates import notices
from memokeep.text.display import counted

# As long as the client keeps a conversation that can be resumed.
_INJECTIONS_KEPT = 30 * clock.DAY


def on_start(event: Event, reply: Reply) -> None:
    """Catch up on what waits, give the agent its brief, and tell the person any news."""
    if not event.settings.url and os.path.isdir(paths.backups_folder(event.settings.home)):
        with suppress(StoreUnavailable):
            event.session.store(event.settings)  # If it was lost, this leaves word of that.
    if not (event.is_scripted or event.settings.has_store):
        from memokeep.actions.admin import synced_folder

        synced_folder.warn_once(event.home)
    if not event.is_scripted and (queued := errorlog.take_notices(event.settings.home)):
        reply.person.append(queued)
    if event.fields.get("source") == "compact":
        session_state.note_compacted(event.settings.home, event.conversation, clock.now())
    session_state.drop_successor(event.home, event.conversation)
    event.note_place()
    journal.restore_pause(event, reply)
    reader.note_provider(event)
    _drain_spool(event, reply)
    if (failure := session.setup_failure(event.home)) and failure not in " ".join(reply.person):
        reply.person.append(failure)
    if not event.settings.has_store and team_files.memo_files(event.folder):
        event.session.store(event.settings)  # So that a newcomer hears of the team's memos.
    auto_memory.catch_up(event, reply)
    if caller := event.caller_if_in_use():
        _prepare(event, caller, reply)
        in_view = _add_brief(event, caller, reply)
        with suppress(StoreUnavailable):  # Better offered again than a start that waits.
            caller.store.injections.mark_briefed(event.conversation, in_view, clock.now())
    journal.announce(event, reply)
    if caller:
        reader.at_start(event, caller, reply)


def on_subagent_start(event: Event, reply: Reply) -> None:
    """Give a subagent the brief."""
    if caller := event.caller_if_in_use():
        _add_brief(event, caller, reply)


def _prepare(event: Event, caller: Caller, reply: Reply) -> None:
    """Refresh the team's memos and the triggers, and reset what was shown if the context was."""
    reply.person.extend(session.refresh_team_memos(caller))
    count = team_files.count_unaccepted(caller)
    if count and errorlog.first_time(caller.home, caller.project.id, "team"):
        reply.person.append(runnable(notices.TEAM_AWAITS.format(count=counted(count, "memo"))))
    if not event.is_scripted:
        _suggest_adoption(caller, reply)
    with suppress(StoreUnavailable):
        # Compaction drops injected memos from the agent's context, so each may be shown once more.
        # In a client that keeps no context, this brief takes the place of the last.
        if event.fields.get("source") in ("compact", "clear") or not event.dialect.keeps_context:
            caller.store.injections.reset(event.conversation)
        # Other machines may have added triggers to a database.
        if not (caller.store.is_file and os.path.exists(paths.triggers_file(caller.home))):
            _republish_triggers(caller)


def _republish_triggers(caller: Caller) -> None:
    from memokeep.actions import trigger_index  # Late, since a start seldom needs it.

    trigger_index.republish(caller.store, caller.home)


def _suggest_adoption(caller: Caller, reply: Reply) -> None:
    """Tell the person, once, if this folder may be one that had memos under another name."""
    for orphan in adoption.likely_former_folders(caller)[:1]:
        if errorlog.first_time(caller.home, caller.project.id, orphan.folder):
            reply.person.append(orphan.suggestion)


def _add_brief(event: Event, caller: Caller, reply: Reply) -> Sequence[str]:
    """Add the brief to the reply, and return the ids of the memos that it says in full."""
    # Some subagents load neither the instruction files nor the auto memory.
    loaded = None if event.is_subagent else event.client_files
    budget = event.settings.choices.brief_tokens
    continued = _continued_conversations(event, caller)
    found = brief.for_new_conversation(caller, budget, continued, loaded)
    if not found:
        return ()
    reply.agent.append(brief_text(found))
    caller.note_injected([memo.id for memo in found.memos], "brief")
    return found.in_view


def _continued_conversations(event: Event, caller: Caller) -> list[str]:
    """Return the conversations whose work this one may take up, the likeliest first.

    A resumed conversation has its own past in view, and needs none. A script's run takes up
    nothing of the person's.
    """
    match event.fields.get("source"):
        case "compact":
            return [event.conversation]
        case "clear" if cleared := session_state.take_cleared(caller.home, event.folder):
            session_state.note_successor(caller.home, cleared, event.conversation)
            return [cleared]
        case "startup" | "clear" if not (event.is_scripted or event.is_subagent):
            return handoff.latest_conversations(caller)
    return []


def on_end(event: Event, reply: Reply) -> None:
    """Prune old records, and ask for the reader.

    The client allows 1.5 seconds, and nobody is left to tell of a failure.
    """
    dialogs.catch_up(event, reply)
    errorlog.prune()
    home = event.home
    session_state.prune(home)
    session_state.drop_failures(home, event.conversation)
    if event.fields.get("reason") == "clear":
        session_state.note_cleared(home, event.folder, event.conversation)
    with suppress(StoreUnavailable):
        if caller := event.caller_if_in_use():
            reply.starts_reader = event.settings.choices.learn
            caller.store.injections.prune(clock.now() - _INJECTIONS_KEPT)
            _republish_triggers(caller)


def _drain_spool(event: Event, reply: Reply) -> None:
    if waiting := spool.waiting(event.settings.home):
        requests = sum(map(spool.is_request, waiting))
        try:
            if count := spool.drain(event.caller, spool.HOOK_SECONDS):
                reply.person.append(notices.CAUGHT_UP.format(count=counted(count, "request")))
        except StoreUnavailable as error:
            if requests:
                reply.person.append(
                    notices.STILL_WAITING.format(count=counted(requests, "request"), cause=error)
                )


HANDLERS = {"start": on_start, "subagent": on_subagent_start, "end": on_end}
