"""What the journal keeps of a prompt or a reply, whether live or from a transcript."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from memokeep import clock, limits
from memokeep.memo import Draft, MemoType
from memokeep.rules import off_record
from memokeep.rules.authorship import Author, Message, replace_pastes
from memokeep.rules.off_record import Wish
from memokeep.rules.prompt import is_our_command, slash_command, typed_text, without_blocks
from memokeep.text.private import has_private

PERSON, AGENT, SCRIPT = "user", "assistant", "script"
MOST_FILES = 30
LONGEST_PATH = 300
_SPEAKER_CHARS = 60
_TAIL_CHARS = 2000
_CUT_NOTE = "\n[… cut from "
_CUT_NOTE_CHARS = 60
# Masking reads this far beyond each cut, so that the cut cannot part a secret from its label.
_MARGIN_CHARS = 8000


class PrivacyState(StrEnum):
    """What the journal leaves out of a conversation from here on. The values are stored."""

    NONE = ""
    UNTIL_PROMPT = "until the next prompt"
    # A prompt that is typed while the agent works shares its reply with the private one.
    UNTIL_REPLY = "until a reply, then until the next prompt"
    NEXT = "the next exchange, prompt and all"
    CONVERSATION = "all, and its prompts too"

    def after_reply(self) -> "PrivacyState":
        """Return the state once a reply has come."""
        return PrivacyState.UNTIL_PROMPT if self is PrivacyState.UNTIL_REPLY else self


_LASTING_STATES = (PrivacyState.NEXT, PrivacyState.CONVERSATION)


class FilteredPrompt(NamedTuple):
    """What is kept of a prompt, and the privacy state after it."""

    text: str  # Empty if nothing of the prompt is kept.
    privacy: PrivacyState
    is_off_record: bool = False  # By the person's wish.


class Answer(NamedTuple):
    """What the person chose or typed in a dialog, and the agent's question if it asked one."""

    question: str
    text: str
    is_chosen: bool = False  # It is one of the agent's options, and was not typed.


def filter_message(message: Message, before: PrivacyState) -> FilteredPrompt:
    """Decide what the journal keeps of anyone's prompt, and the privacy state after it.

    An agent's prompt is not kept. A wish on a channel, where anyone may write, covers only that
    message and its reply, and ends no wish of the person's.
    """
    if message.author is Author.AGENT:
        return FilteredPrompt("", before)
    if message.author is not Author.CHANNEL:
        return filter_prompt(message.text, before)
    if before in _LASTING_STATES:
        return FilteredPrompt("", before, is_off_record=True)
    filtered = filter_prompt(message.text, before)
    is_lasting = filtered.privacy in _LASTING_STATES
    return filtered._replace(privacy=PrivacyState.UNTIL_REPLY) if is_lasting else filtered


def counts_in_dialog(text: str, privacy: PrivacyState) -> bool:
    """Tell whether words in a dialog are handled as a prompt.

    They are as private as the exchange that they interrupt, but a wish for more privacy is heard.
    """
    return not privacy or filter_prompt(text, PrivacyState.NONE).privacy in _LASTING_STATES


def speaker_of(message: Message) -> str:
    """Return the speaker that a prompt's turn is stored with."""
    if message.sender:
        return _masked(_valid(message.sender))[:_SPEAKER_CHARS]
    return SCRIPT if message.author is Author.SCRIPT else PERSON


def filter_prompt(prompt: str, before: PrivacyState) -> FilteredPrompt:
    """Decide what the journal keeps of a prompt, and the privacy state after it."""
    command = slash_command(prompt)
    text = without_blocks(prompt.strip()) if command else typed_text(prompt)
    wish = off_record.wish(replace_pastes(text))
    stays_paused = before is PrivacyState.CONVERSATION and wish is not Wish.RESUME
    if wish is Wish.THIS_CONVERSATION or stays_paused:
        return FilteredPrompt("", PrivacyState.CONVERSATION, is_off_record=True)
    if wish is Wish.NEXT_EXCHANGE:
        return FilteredPrompt("", PrivacyState.NEXT, is_off_record=True)
    if wish is Wish.THIS_EXCHANGE or (before is PrivacyState.NEXT and text and not command):
        return FilteredPrompt("", PrivacyState.UNTIL_REPLY, is_off_record=True)
    if before is PrivacyState.NEXT:
        return FilteredPrompt("", before)
    if is_our_command(command):  # Its reply is our own text, read back.
        return FilteredPrompt("", before or PrivacyState.UNTIL_PROMPT)
    is_private = has_private(prompt)
    if not text:
        return FilteredPrompt("", PrivacyState.UNTIL_REPLY if is_private else before)
    kept = _masked_and_bounded(text)
    reply_may_leak = is_private or (kept != text and _has_plain_secret(text))
    if reply_may_leak or before is PrivacyState.UNTIL_REPLY:
        return FilteredPrompt(kept, PrivacyState.UNTIL_REPLY)
    return FilteredPrompt(kept, PrivacyState.NONE)


def reply_text(reply: str) -> str:
    """Return what the journal keeps of a reply."""
    return _masked_and_bounded(without_blocks(reply.strip()))


def turn(text: str, speaker: str, conversation: str, at: int, about: Mapping[str, Any]) -> Draft:
    """Make the draft of a turn. `about` has the branch, and for a reply the edited files."""
    known = {name: value for name, value in about.items() if value}
    metadata = {"sessionId": conversation, "speaker": speaker, "timestamp": clock.iso(at)}
    return Draft(text, MemoType.TURN, metadata=metadata | known, said_at=at)


def is_cut(text: str) -> bool:
    """Tell whether a turn's text has had its middle cut out."""
    return _CUT_NOTE in text


def _masked_and_bounded(text: str) -> str:
    """Mask a text's credentials, and cut out its middle if it is too long."""
    most, reach = limits.TURN_CHARS, limits.TURN_CHARS + _MARGIN_CHARS
    head = _masked(_valid(text[:reach]))
    if len(text) <= reach and len(head) <= most:
        return head
    tail = _masked(_valid(text[-_TAIL_CHARS - _MARGIN_CHARS :]))[-_TAIL_CHARS:]
    cut_note = f"{_CUT_NOTE}{len(text):,} characters …]\n"
    # A cut can leave a stump that looks like a secret, and the store would refuse that.
    return _masked(head[: most - _TAIL_CHARS - _CUT_NOTE_CHARS] + cut_note + tail)


def _masked(text: str) -> str:
    # Late, since every hook imports this module, and only those that record a turn mask anything.
    from memokeep.rules.credentials import mask_credentials

    return mask_credentials(text)


def _has_plain_secret(text: str) -> bool:
    """Tell whether only its label gives a secret away, so a reply could repeat it unnoticed."""
    from memokeep.rules.credentials import credentials, find_credential

    head = text[: limits.TURN_CHARS]
    spans = {(found.start, found.end) for found in credentials(head)}
    return not all(find_credential(head[start:end]) for start, end in spans)


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()
