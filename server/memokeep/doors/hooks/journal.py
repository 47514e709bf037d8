"""The hooks that feed the journal: the prompt, each edit, and the final reply."""

from contextlib import suppress

from memokeep.actions.journal import record, session_state
from memokeep.doors.hooks import auto_memory, dialogs, reader
from memokeep.doors.hooks.event import Event, Reply
from memokeep.errors import Refused, StoreUnavailable, runnable
from memokeep.rules import turns
from memokeep.rules.authorship import Message
from memokeep.rules.turns import FilteredPrompt, PrivacyState
from memokeep.templates import notices
from memokeep.text.private import has_private

# A turn is not worth troubling the person for, and the transcript still has it.
_IGNORED_ERRORS = (StoreUnavailable, Refused, OSError)


def privacy_receipt(
    event: Event, message: Message, filtered: FilteredPrompt, before: PrivacyState
) -> list[str]:
    """Say what the journal leaves out of a prompt, unless the journal is off anyway."""
    with suppress(*_IGNORED_ERRORS):
        if (notice := _privacy_notice(message, filtered, before)) and _is_on(event):
            return [notice]
    return []


def _privacy_notice(message: Message, filtered: FilteredPrompt, before: PrivacyState) -> str:
    """Return what to say of a wish for privacy. Unsaid, a missed wish looks like a heard one."""
    if PrivacyState.CONVERSATION in (filtered.privacy, before):
        change = notices.RESUMED if before is PrivacyState.CONVERSATION else notices.PAUSED
        return change if filtered.privacy is not before else ""
    if filtered.is_off_record:
        return notices.NEXT_LEFT_OUT if filtered.privacy is PrivacyState.NEXT else notices.LEFT_OUT
    return notices.PRIVATE_LEFT_OUT if has_private(message.text) else ""


def on_edit(event: Event, reply: Reply) -> None:
    """Note a file that the agent edited, and import it if it is auto memory."""
    event.note_place()
    if path := event.file_from(event.place.journal_folder):
        session_state.note_edit(event.home, event.conversation, path)
    # If a command works after an edit, the edit has probably mended it.
    session_state.drop_failures(event.home, event.conversation)
    if path.endswith(".md"):
        auto_memory.on_edit(event, reply)


def on_stop(event: Event, reply: Reply) -> None:
    """Journal the agent's final reply.

    It must tell the agent nothing, since that would start another turn.
    """
    if event.is_subagent:
        return
    with suppress(*_IGNORED_ERRORS):
        text = event.fields.get("last_assistant_message", "")
        dialogs.catch_up(event, reply)  # Both before the reply ends any wish for privacy.
        auto_memory.catch_up(event, reply)
        home, choices = event.settings.home, event.settings.choices
        may_record = event.conversation and record.may_record_reply(home, event.conversation)
        if may_record and text.strip():
            if record.journaled_speakers(choices):
                caller = event.journal_caller
                record.record_reply(caller, choices, text, is_scripted=event.is_scripted)
            else:
                session_state.note_journal_off(home, event.conversation, turns.AGENT)
        if event.dialect.shows_notices:
            announce(event, reply)
        reader.after_reply(event, reply)


def restore_pause(event: Event, reply: Reply) -> None:
    """Carry a pause of the journal over to a fork, and remind the person of any pause."""
    home, source = event.settings.home, event.fields.get("source")
    with suppress(OSError):
        if source == "fork" and session_state.any_paused(home, event.folder):
            session_state.set_privacy_state(home, event.conversation, PrivacyState.CONVERSATION)
    if session_state.privacy_state(home, event.conversation) is PrivacyState.CONVERSATION:
        reply.person.append(notices.PAUSED)


def announce(event: Event, reply: Reply) -> None:
    """Tell the person of the journal and of the reader, once each."""
    if event.is_scripted or not (event.conversation and _is_on(event)):
        return
    if record.first_time(event.settings.home, "journal"):
        place = "in your PostgreSQL database" if event.settings.url else "on this machine"
        reply.person.append(runnable(notices.JOURNAL_IS_ON.format(place=place)))
    if not event.settings.choices.learn and record.first_time(event.settings.home, "reader"):
        command = "/learn" if event.dialect.has_plugin else "`memokeep learn`"
        reply.person.append(runnable(notices.READER_IS_OFF.format(command=command)))


def _is_on(event: Event) -> bool:
    project = event.journal_caller.project if event.settings.has_store else None
    return bool(record.journaled_speakers(event.settings.choices, project))


HANDLERS = {"answer": dialogs.on_answer, "edit": on_edit, "stop": on_stop}
