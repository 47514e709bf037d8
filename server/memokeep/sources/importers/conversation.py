"""Makes the turns of a past conversation, whichever client's transcript it is read from."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.transfer.importer import ImportRow
from memokeep.errors import Refused
from memokeep.git import layout
from memokeep.git.checkout import checkout_of, shown_path
from memokeep.memo import CHOSEN, PACKAGE, QUESTION, SCRIPTED
from memokeep.rules import turns
from memokeep.rules.authorship import Author, Message
from memokeep.rules.credentials import mask_credentials
from memokeep.rules.credentials.values import MASK
from memokeep.rules.turns import PrivacyState
from memokeep.sources.rows import MASKED, PRIVATE, Item, RowWarning, SkippedRow
from memokeep.system.platform import spelling
from memokeep.text.private import has_private

INTERIM = SkippedRow("tool calls, their output and interim replies", is_routine=True)
CLIENT_RECORD = SkippedRow("the client's own records", is_routine=True)
SUBAGENT_RECORD = SkippedRow("subagents' records", is_routine=True)
NOT_TYPED = SkippedRow("prompts that an agent or the client wrote", is_routine=True)
_CUT = RowWarning("A turn was too long, so only its start and its end were kept.")
_OFF_RECORD = SkippedRow("off the record")


class Stamp(NamedTuple):
    """Which conversation a turn is part of, and when it was said."""

    conversation: str
    at: int
    ref: str  # With its text, this tells the turn from all others of its client, on every import.
    branch: str = ""


def dated(make_turn: Callable[[Stamp], Item], stamp: Stamp, timestamp: str) -> Item:
    """Make a turn at a record's time. One without a time is refused, but a wish in it holds."""
    at = None
    with suppress(ValueError, OverflowError):
        at = clock.moment(datetime.fromisoformat(timestamp))
    item = make_turn(stamp._replace(at=at or 0))
    if at is None and isinstance(item, ImportRow):
        return Refused("Its `timestamp` is not an ISO 8601 time. Correct or remove the line.")
    return item


class Conversation:
    """Takes prompts and final replies in order, and applies the journal's privacy rules to them."""

    def __init__(self, client: str, *, even_if_gone: bool = False) -> None:
        """Start a conversation, whose turns go to the project of the folder it was held in.

        If that folder is gone they go to the caller's project, unless `even_if_gone` is set.
        """
        self._client, self._even_if_gone = client, even_if_gone
        self._launch = self._folder = self._top = self._package = ""
        self._is_scripted = False  # Whether the latest prompt was a script's.
        self._privacy = PrivacyState.NONE
        self._edited: dict[str, None] = {}

    def note_folder(self, folder: str) -> None:
        """Note the folder that it was held in. Only the first absolute path counts."""
        if self._launch or not folder.isprintable():
            return
        if os.path.isabs(folder := spelling.native(folder)):
            checkout = checkout_of(folder)
            self._launch, self._top = folder, checkout.top
            self._package = layout.package_of(folder, checkout)
            self._folder = folder if self._even_if_gone or os.path.isdir(folder) else ""

    def note_edit(self, path: str) -> None:
        """Note a file that the agent edited, to be listed with its next final reply."""
        if path and path.isprintable() and len(self._edited) < turns.MOST_FILES:
            whole = os.path.join(self._launch, spelling.native(path))
            shown = spelling.composed(shown_path(whole, self._top or "\0"))
            self._edited[mask_credentials(shown[-turns.LONGEST_PATH :])] = None

    def prompt(self, message: Message, stamp: Stamp) -> ImportRow | SkippedRow:
        """Return the turn for a prompt, or why none is kept."""
        if message.author is Author.AGENT:
            return NOT_TYPED
        self._is_scripted = message.author is Author.SCRIPT
        text, self._privacy, is_off_record = turns.filter_message(message, self._privacy)
        if not text:
            is_private = is_off_record or self._privacy is PrivacyState.UNTIL_REPLY
            return _OFF_RECORD if is_private else CLIENT_RECORD
        return self._turn(
            message.text, text, turns.speaker_of(message), stamp, {CHOSEN: message.is_chosen}
        )

    def reply(self, reply: str, stamp: Stamp) -> ImportRow | SkippedRow:
        """Return the turn for the agent's final reply to a prompt, or why none is kept."""
        privacy, self._privacy = self._privacy, self._privacy.after_reply()
        edited, self._edited = list(self._edited), {}
        if privacy:
            return CLIENT_RECORD if privacy is PrivacyState.UNTIL_PROMPT else _OFF_RECORD
        text = turns.reply_text(reply)
        return (
            self._turn(reply, text, turns.AGENT, stamp, {"files": edited})
            if text
            else CLIENT_RECORD
        )

    def question(self, question: str, stamp: Stamp) -> ImportRow | SkippedRow:
        """Return the turn for a question that the agent asked in a dialog, or why none is kept."""
        text = "" if self._privacy else turns.reply_text(question)
        return (
            self._turn(question, text, turns.AGENT, stamp, {QUESTION: True})
            if text
            else _OFF_RECORD
        )

    def answer(self, message: Message, stamp: Stamp) -> ImportRow | SkippedRow:
        """Return the turn for what was said in a dialog, which is as private as its exchange."""
        counts = turns.counts_in_dialog(message.text, self._privacy)
        return self.prompt(message, stamp) if counts else _OFF_RECORD

    def _turn(
        self, said: str, text: str, speaker: str, stamp: Stamp, about: dict[str, object]
    ) -> ImportRow:
        metadata = {
            "branch": mask_credentials(stamp.branch[:200]).removesuffix("HEAD"),
            **about,
            SCRIPTED: self._is_scripted,
            PACKAGE: self._package,
        }
        draft = turns.turn(text, speaker, stamp.conversation[:100] or "unknown", stamp.at, metadata)
        changes = {
            MASKED: text.count(MASK) > said.count(MASK),
            PRIVATE: has_private(said),
            _CUT: turns.is_cut(text) and not turns.is_cut(said),
        }
        warnings = tuple(warning.message for warning, applies in changes.items() if applies)
        ref = f"{stamp.ref} {text}"
        return ImportRow(draft, self._client, ref, folder=self._folder, warnings=warnings)
