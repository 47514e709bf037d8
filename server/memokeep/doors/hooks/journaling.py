"""The hooks that feed the journal: the prompt, each edit, and the final reply."""

import os
from contextlib import suppress

from memokeep import wire
from memokeep.actions import exchange, journal
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import Refused, StoreUnavailable, runnable
from memokeep.settings import Settings
from memokeep.templates import notices

# A turn is not worth troubling the person for, and the transcript still has it.
_PASSING = (StoreUnavailable, Refused, OSError)


def hear(event: Event, prompt: str) -> str:
    with suppress(OSError):
        home = wire.home_folder(event.environ)
        return journal.hear(home, event.conversation, prompt) if event.conversation else ""
    return ""


def keep_prompt(event: Event, chosen: Settings, text: str) -> None:
    if text and journal.speakers(chosen.choices):
        with suppress(*_PASSING):
            journal.keep_prompt(event.caller(chosen), chosen.choices, text)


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
        announce(event, chosen, reply)


def announce(event: Event, chosen: Settings, reply: Reply) -> None:
    where = event.caller(chosen).project if os.path.exists(chosen.database) else None
    is_on = event.conversation and journal.speakers(chosen.choices, where)
    if is_on and journal.is_news(chosen.home):
        reply.person.append(runnable(notices.JOURNAL_IS_ON))


HANDLERS = {"edit": edited, "stop": stopped}
