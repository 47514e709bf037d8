"""The hooks at the edges of a conversation: the brief at its start, bookkeeping at its end."""

import os
from collections.abc import Sequence
from contextlib import suppress

from memokeep import clock, wire
from memokeep.actions import exchange, handoff, spool, team_access, triggers, trouble
from memokeep.actions.caller import Caller
from memokeep.actions.inject import brief
from memokeep.doors import replies, teams
from memokeep.doors.hooks import auto_memory, journaling, reader
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable, runnable
from memokeep.rules.display import counted
from memokeep.settings import Settings
from memokeep.templates import notices

# As long as the client keeps a conversation that can be resumed.
_SHOWN_KEPT = 30 * clock.DAY


def started(event: Event, reply: Reply) -> None:
    chosen = event.settings()
    if not chosen.url and os.path.isdir(os.path.join(chosen.home, "backups")):
        with suppress(StoreUnavailable):
            event.session.store(chosen)  # If it was lost, this leaves word of that.
    reply.person.extend(filter(None, [trouble.left_for_this_start(chosen.home)]))
    journaling.started(event, chosen, reply)
    reader.note_provider(event, chosen)
    _catch_up(event, chosen, reply)
    if not chosen.has_store and team_access.paths(event.folder):
        event.caller(chosen)  # It makes the store, so that a newcomer hears of the team's memos.
    auto_memory.catch_up(event, chosen, reply)
    if caller := event.caller_if_in_use(chosen):
        _prepare(event, caller, reply)
        in_view = _brief(event, caller, chosen, reply)
        with suppress(StoreUnavailable):  # Better offered again than a start that waits.
            caller.store.showings.mark_briefed(event.conversation, in_view, clock.now())
    journaling.announce(event, chosen, reply)
    if caller:
        reader.at_start(event, caller, chosen, reply)


def briefed(event: Event, reply: Reply) -> None:
    if caller := event.caller_if_in_use(chosen := event.settings()):
        _brief(event, caller, chosen, reply)


def _prepare(event: Event, caller: Caller, reply: Reply) -> None:
    reply.person.extend(teams.keep_up(caller))
    if (count := team_access.awaiting(caller)) and trouble.is_news(
        caller.home, caller.project.id, "team"
    ):
        reply.person.append(runnable(notices.TEAM_AWAITS.format(count=counted(count, "memo"))))
    with suppress(StoreUnavailable):
        # Compaction drops injected memos from the agent's context, so each may be shown once more.
        if event.fields.get("source") in ("compact", "clear"):
            caller.store.showings.reset(event.conversation)
        # Other machines may have added triggers to a database.
        if not (caller.store.is_file and os.path.exists(wire.triggers_file(caller.home))):
            triggers.republish(caller.store, caller.home)


def _brief(event: Event, caller: Caller, chosen: Settings, reply: Reply) -> Sequence[str]:
    """Add the brief to the reply, and return the ids of the memos that it says in full."""
    # Some subagents load neither the instruction files nor the auto memory.
    loaded = None if event.fields.get("agent_id") else event.loaded()
    found = brief.given(caller, chosen.choices.brief_tokens, _carried_on(event, caller), loaded)
    if not found:
        return ()
    try:
        reply.agent.append(replies.render("brief", brief=found))
    except ImportError as error:
        raise StoreUnavailable(notices.NO_BRIEF_YET) from error
    caller.note_injected([memo.id for memo in found.memos], "brief")
    return found.in_view


def _carried_on(event: Event, caller: Caller) -> str:
    """The conversation whose work this one takes up. A resumed one has its own past in view."""
    match event.fields.get("source"):
        case "compact":
            return event.conversation
        case "clear":
            return exchange.take_cleared(caller.home, event.folder) or handoff.latest(caller)
        case "startup":
            return handoff.latest(caller)
    return ""


def ended(event: Event, reply: Reply) -> None:
    """The client allows 1.5 seconds, and nobody is left to tell of a failure."""
    trouble.prune()
    exchange.prune(home := wire.home_folder(event.environ))
    if event.fields.get("reason") == "clear":
        exchange.note_cleared(home, event.folder, event.conversation)
    with suppress(StoreUnavailable):
        if caller := event.caller_if_in_use(chosen := event.settings()):
            reply.starts_reader = chosen.choices.learn
            caller.store.showings.prune(clock.now() - _SHOWN_KEPT)
            triggers.republish(caller.store, caller.home)


def _catch_up(event: Event, chosen: Settings, reply: Reply) -> None:
    if waiting := spool.waiting(chosen.home):
        requests = sum(map(spool.is_request, waiting))
        try:
            if count := spool.drain(event.caller(chosen), spool.HOOK_SECONDS):
                reply.person.append(notices.CAUGHT_UP.format(count=counted(count, "request")))
        except StoreUnavailable as error:
            if requests:
                reply.person.append(
                    notices.STILL_WAITING.format(count=counted(requests, "request"), cause=error)
                )


HANDLERS = {"start": started, "subagent": briefed, "end": ended}
