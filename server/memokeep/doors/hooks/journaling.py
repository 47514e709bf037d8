"""The hooks that feed the journal: the prompt, each edit, and the final reply."""

from contextlib import suppress

from memokeep import wire
from memokeep.actions import exchange, journal
from memokeep.doors.hooks import auto_memory, reader
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import Refused, StoreUnavailable, runnable
from memokeep.rules import turns
from memokeep.rules.turns import Heard, Hush
from memokeep.settings import Settings
from memokeep.templates import notices

# A turn is not worth troubling the person for, and the transcript still has it.
_PASSING = (StoreUnavailable, Refused, OSError)


def privacy_receipt(event: Event, heard: Heard, before: Hush) -> list[str]:
    """Say what the journal leaves out of a prompt, unless the journal is off anyway."""
    with suppress(*_PASSING):
        if (notice := _receipt(event, heard, before)) and _is_on(event, event.settings()):
            return [notice]
    return []


def _receipt(event: Event, heard: Heard, before: Hush) -> str:
    """A wish that was missed looks like one that was heard, unless this is said."""
    if Hush.CONVERSATION in (heard.hush, before):
        change = notices.RESUMED if before is Hush.CONVERSATION else notices.PAUSED
        return change if heard.hush is not before else ""
    if heard.is_off_record:
        return notices.NEXT_LEFT_OUT if heard.hush is Hush.NEXT else notices.LEFT_OUT
    return notices.PRIVATE_LEFT_OUT if turns.has_private(event.fields.get("prompt", "")) else ""


def edited(event: Event, reply: Reply) -> None:
    if path := event.file:
        exchange.note_edit(wire.home_folder(event.environ), event.conversation, path)
    if path.endswith(".md"):
        auto_memory.edited(event, reply)


def stopped(event: Event, reply: Reply) -> None:
    """It must tell the agent nothing, since that would start another turn."""
    with suppress(*_PASSING):
        chosen, said = event.settings(), event.fields.get("last_assistant_message", "")
        auto_memory.catch_up(event, chosen, reply)  # Before the reply ends any wish for privacy.
        is_open = event.conversation and journal.may_keep_reply(chosen.home, event.conversation)
        if is_open and said.strip() and journal.speakers(chosen.choices):
            journal.keep_reply(event.caller(chosen), chosen.choices, said)
        elif is_open and said.strip():
            exchange.note_unkept(chosen.home, event.conversation, turns.AGENT)
        if event.dialect.shows_notices:
            announce(event, chosen, reply)
        reader.after_reply(event, chosen, reply)


def started(event: Event, chosen: Settings, reply: Reply) -> None:
    home, source = chosen.home, event.fields.get("source")
    with suppress(OSError):
        if source == "fork" and exchange.any_paused(home, event.folder):
            exchange.set_hush(home, event.conversation, Hush.CONVERSATION)
    if exchange.hush(home, event.conversation) is Hush.CONVERSATION:
        reply.person.append(notices.PAUSED)


def announce(event: Event, chosen: Settings, reply: Reply) -> None:
    """Tell the person of the journal and of the reader, once each."""
    if not (event.conversation and _is_on(event, chosen)):
        return
    if journal.first_time(chosen.home, "journal"):
        place = "in your PostgreSQL database" if chosen.url else "on this machine"
        reply.person.append(runnable(notices.JOURNAL_IS_ON.format(place=place)))
    if not chosen.choices.learn and journal.first_time(chosen.home, "reader"):
        command = "/learn" if event.dialect.has_plugin else "`memokeep learn`"
        reply.person.append(runnable(notices.READER_IS_OFF.format(command=command)))


def _is_on(event: Event, chosen: Settings) -> bool:
    where = event.caller(chosen).project if chosen.has_store else None
    return bool(journal.speakers(chosen.choices, where))


HANDLERS = {"edit": edited, "stop": stopped}
