"""The hooks at the edges of a conversation: the brief at its start, bookkeeping at its end."""

import os
from contextlib import suppress

from memokeep import clock, wire
from memokeep.actions import spool, triggers, trouble
from memokeep.actions.brief import brief
from memokeep.doors import replies
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.settings import Settings
from memokeep.templates import notices

# As long as the client keeps a conversation that can be resumed.
_SHOWN_KEPT = 30 * clock.DAY


def started(event: Event, reply: Reply) -> None:
    chosen = event.settings()
    reply.person.extend(filter(None, [trouble.left_for_this_start(chosen.home)]))
    _catch_up(event, chosen, reply)
    # Compaction drops injected memos from the agent's context, so each may be shown once more.
    if event.fields.get("source") in ("compact", "clear") and (
        caller := event.caller_if_in_use(chosen)
    ):
        with suppress(StoreUnavailable):
            caller.store.conversations.reset(event.conversation)
    briefed(event, reply)
    if not os.path.exists(wire.triggers_file(chosen.home)) and (
        caller := event.caller_if_in_use(chosen)
    ):
        with suppress(StoreUnavailable):
            triggers.republish(caller)


def briefed(event: Event, reply: Reply) -> None:
    chosen = event.settings()
    if chosen.choices.brief_tokens and (caller := event.caller_if_in_use(chosen)):
        found = brief(caller, chosen.choices.brief_tokens)
        if found.sections or found.left_out:
            try:
                reply.agent.append(replies.render("brief", brief=found))
            except ImportError as error:
                raise StoreUnavailable(notices.NO_BRIEF_YET) from error


def ended(event: Event, _: Reply) -> None:
    """The client allows 1.5 seconds, and nobody is left to tell of a failure."""
    trouble.prune()
    with suppress(StoreUnavailable):
        if caller := event.caller_if_in_use(event.settings()):
            caller.store.conversations.prune(clock.now() - _SHOWN_KEPT)
            triggers.republish(caller)


def _catch_up(event: Event, chosen: Settings, reply: Reply) -> None:
    if waiting := spool.waiting(chosen.home):
        try:
            if count := spool.drain(event.caller(chosen)):
                reply.person.append(notices.CAUGHT_UP.format(count=count))
        except StoreUnavailable as error:
            reply.person.append(notices.STILL_WAITING.format(count=len(waiting), cause=error))


HANDLERS = {"start": started, "subagent": briefed, "end": ended}
