"""The hooks that feed the journal: the prompt, each edit, and the final reply."""

from contextlib import suppress

from memokeep import wire
from memokeep.actions import exchange, journal
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import Refused, StoreUnavailable, runnable
from memokeep.rules import turns
from memokeep.rules.turns import Heard, Hush
from memokeep.settings import Settings
from memokeep.templates import notices

# A turn is not worth troubling the person for, and the transcript still has it.
_PASSING = (StoreUnavailable, Refused, OSError)


def hear(event: Event, prompt: str) -> tuple[Heard, Hush]:
    with suppress(OSError):
        if event.conversation:
            home = wire.home_folder(event.environ)
            return journal.hear(home, event.folder, event.conversation, prompt, event.began)
    return Heard("", Hush.NONE), Hush.NONE


def keep_prompt(event: Event, heard: Heard, before: Hush, reply: Reply) -> None:
    chosen = event.settings()
    with suppress(*_PASSING):
        if (notice := _receipt(event, heard, before)) and _is_on(event, chosen):
            reply.person.append(notice)
        if heard.text and journal.speakers(chosen.choices):
            journal.keep_prompt(event.caller(chosen), chosen.choices, heard.text)
        elif heard.text:
            exchange.note_unkept(chosen.home, event.conversation, turns.PERSON)


def _receipt(event: Event, heard: Heard, before: Hush) -> str:
    """A wish that was missed looks like one that was heard, unless this is said."""
    if Hush.CONVERSATION in (heard.hush, before):
        change = notices.RESUMED if before is Hush.CONVERSATION else notices.PAUSED
        return change if heard.hush is not before else ""
    if heard.is_off_record:
        return notices.NEXT_LEFT_OUT if heard.hush is Hush.NEXT else notices.LEFT_OUT
    return notices.PRIVATE_LEFT_OUT if turns.has_private(event.fields.get("prompt", "")) else ""


def edited(event: Event, _: Reply) -> None:
    if path := event.file:
        exchange.note_edit(wire.home_folder(event.environ), event.conversation, path)


def stopped(event: Event, reply: Reply) -> None:
    """It must tell the agent nothing, since that would start another turn."""
    with suppress(*_PASSING):
        chosen, said = event.settings(), event.fields.get("last_assistant_message", "")
        is_open = event.conversation and journal.may_keep_reply(chosen.home, event.conversation)
        if is_open and said.strip() and journal.speakers(chosen.choices):
            journal.keep_reply(event.caller(chosen), chosen.choices, said)
        elif is_open and said.strip():
            exchange.note_unkept(chosen.home, event.conversation, turns.AGENT)
        if event.dialect.shows_notices:
            announce(event, chosen, reply)


def started(event: Event, chosen: Settings, reply: Reply) -> None:
    home, source = chosen.home, event.fields.get("source")
    with suppress(OSError):
        if source == "fork" and exchange.any_paused(home, event.folder):
            exchange.set_hush(home, event.conversation, Hush.CONVERSATION)
    if exchange.hush(home, event.conversation) is Hush.CONVERSATION:
        reply.person.append(notices.PAUSED)


def announce(event: Event, chosen: Settings, reply: Reply) -> None:
    if event.conversation and _is_on(event, chosen) and journal.is_news(chosen.home):
        place = "in your PostgreSQL database" if chosen.url else "on this machine"
        reply.person.append(runnable(notices.JOURNAL_IS_ON.format(place=place)))


def _is_on(event: Event, chosen: Settings) -> bool:
    where = event.caller(chosen).project if chosen.has_store else None
    return bool(journal.speakers(chosen.choices, where))


HANDLERS = {"edit": edited, "stop": stopped}
