"""Recording a live conversation's prompts and final replies as turns."""

import os
from collections.abc import Mapping
from contextlib import suppress

from memokeep import paths
from memokeep.actions import spool
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.errors import StoreUnavailable
from memokeep.git.checkout import branch_of, checkout_of
from memokeep.memo import CHOSEN, PACKAGE, QUESTION, SCRIPTED, Project, Source, id_for
from memokeep.rules import turns
from memokeep.rules.authorship import Author, Message
from memokeep.rules.turns import FilteredPrompt, PrivacyState
from memokeep.settings import Choices
from memokeep.system import files


def journaled_speakers(choices: Choices, project: Project | None = None) -> list[str]:
    """List whose turns the journal keeps, in general or in one project."""
    if project and not project.keeps_journal:
        return []
    switches = {turns.PERSON: choices.journal_prompts, turns.AGENT: choices.journal_replies}
    return [speaker for speaker, is_on in switches.items() if is_on]


def with_journal_switches(caller: Caller, choices: Choices) -> Caller:
    """Return a caller whose project counts its journal as off if the settings keep no turns."""
    is_on = bool(journaled_speakers(choices, caller.project))
    return caller._replace(project=caller.project._replace(journal=is_on))


def apply_privacy(
    home: str, folder: str, conversation: str, message: Message, at: int
) -> tuple[FilteredPrompt, PrivacyState]:
    """Filter a prompt, and save what it means for the reply. Also returns the state before it.

    Call it first. It needs no store, so a wish for privacy holds even if all else fails.
    """
    before = session_state.privacy_state_before(home, conversation, at)
    filtered = turns.filter_message(message, before)
    if filtered.privacy is not before:
        session_state.save_privacy_state_before(home, conversation, at, before)
        session_state.set_privacy_state(home, conversation, filtered.privacy)
        if filtered.privacy is PrivacyState.CONVERSATION:
            session_state.note_paused(home, folder, conversation)
    return filtered, before


def record_prompt(caller: Caller, choices: Choices, message: Message, turn_id: str) -> None:
    """Record a filtered prompt as a turn, if the journal is on."""
    kept, conversation = journaled_speakers(choices, caller.project), caller.origin.conversation
    if not kept or session_state.privacy_state(caller.home, conversation):
        session_state.drop_edits(caller.home, conversation)
    else:
        session_state.expect_edits(caller.home, conversation)
    if turns.PERSON not in kept:
        session_state.note_journal_off(caller.home, conversation, turns.PERSON)
        return
    author = caller if message.author is Author.PERSON else caller.as_source(Source.AGENT)
    about = {SCRIPTED: message.author is Author.SCRIPT, CHOSEN: message.is_chosen}
    _record(author, message.text, turns.speaker_of(message), about, turn_id)


def may_record_reply(home: str, conversation: str) -> bool:
    """Tell whether the reply that has just come is on the record, and advance the privacy state."""
    privacy = session_state.privacy_state(home, conversation)
    if privacy.after_reply() is not privacy:
        session_state.set_privacy_state(home, conversation, privacy.after_reply())
    return not privacy


def record_reply(caller: Caller, choices: Choices, reply: str, *, is_scripted: bool) -> None:
    """Record a final reply as a turn, with the files that were edited for it."""
    home, conversation = caller.home, caller.origin.conversation
    if turns.AGENT not in journaled_speakers(choices, caller.project):
        session_state.note_journal_off(home, conversation, turns.AGENT)
        return
    if text := turns.reply_text(reply):
        about = {"files": session_state.edits(home, conversation), SCRIPTED: is_scripted}
        _record(caller.as_source(Source.AGENT), text, turns.AGENT, about)
        session_state.expect_edits(home, conversation, afresh=True)


def record_question(caller: Caller, choices: Choices, question: str, at: int) -> None:
    """Record a question that the agent asked in a dialog, without which its answer says little."""
    is_kept = turns.AGENT in journaled_speakers(choices, caller.project)
    if is_kept and (text := turns.reply_text(question)):
        turn_id = id_for("question", caller.origin.conversation, str(at))
        _record(caller.as_source(Source.AGENT), text, turns.AGENT, {QUESTION: True}, turn_id)


def first_time(home: str, feature: str) -> bool:
    """Return true once for each home and feature, so that the person is told of it once."""
    with suppress(OSError):
        os.close(files.open_private(paths.announced_file(home, feature), os.O_EXCL))
        return True
    return False


def _record(
    caller: Caller, text: str, speaker: str, about: Mapping[str, object], turn_id: str = ""
) -> None:
    # Late, since the start of a conversation imports this module and records nothing.
    from memokeep.actions.write.append import append_turn
    from memokeep.actions.write.validation import validate
    from memokeep.rules.credentials import mask_credentials

    branch = mask_credentials(branch_of(checkout_of(caller.folder)))
    about = {"branch": branch, **about, PACKAGE: caller.package}
    draft = turns.turn(text, speaker, caller.origin.conversation, caller.now(), about)
    # The metadata is ours and clean, and its keys would wake rules that cost every prompt 8 ms.
    draft = validate(draft._replace(metadata={}))._replace(metadata=draft.metadata, id=turn_id)
    try:
        append_turn(caller, draft)
    except StoreUnavailable:
        spool.put(caller.home, caller.folder, caller.namespace, caller.origin, draft)
