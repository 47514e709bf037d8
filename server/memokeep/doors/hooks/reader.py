"""The hooks' part in the reader's work: asking for a background run, and giving its receipt."""

from contextlib import suppress

from memokeep.actions.caller import Caller
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import StoreUnavailable
from memokeep.settings import Settings

# A conversation is read when it ends. A long one is also read each time it has grown by this much.
_UNREAD_PROMPTS = 25


def after_reply(event: Event, settings: Settings, reply: Reply) -> None:
    if settings.choices.learn and (caller := event.caller_if_in_use(settings)):
        unread = caller.store.readings.count_unread(event.conversation)
        reply.starts_reader = unread >= _UNREAD_PROMPTS


def at_start(event: Event, caller: Caller, settings: Settings, reply: Reply) -> None:
    """Show what was learned since the last start, and read what an earlier run has left."""
    if not settings.choices.learn or event.fields.get("source") == "compact":
        return
    from memokeep.actions.learn import report
    from memokeep.doors import replies

    reply.starts_reader = True
    with suppress(StoreUnavailable):  # The next start gives it.
        if found := report.take_receipt(caller):
            undo = event.dialect.undoing["revert"]
            reply.person.append(replies.render("learned_receipt", findings=found, undo=undo))
