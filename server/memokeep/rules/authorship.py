"""Decides who wrote a prompt, and which parts of it were typed, pasted or attached.

A client delivers much more than the person's typing as "a prompt". Every client's hooks and the
import of transcripts ask here, with the marks that came beside the text.
"""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple


class Author(StrEnum):
    """Who wrote a prompt."""

    PERSON = "person"
    SCRIPT = "script"  # A program that runs the client without a terminal.
    CHANNEL = "channel"  # Whoever wrote to a chat or webhook that is connected to the conversation.
    AGENT = "agent"  # An agent or the client: a subagent's task, a peer's message, a schedule.


class Message(NamedTuple):
    """A prompt without its attachments and its envelope."""

    text: str
    author: Author = Author.PERSON
    sender: str = ""  # Who wrote to the channel.
    is_chosen: bool = False  # The agent worded it, as an option that the person picked.


PASTE_OPENING = '<pasted_content id="'
SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")  # Their `prompt` comes back as if typed.

# Editors host the client through its SDK too, so for "sdk" the entry point decides if there is one.
_TYPED_SOURCES = ("", "user", "typed", "queued", "suggestion_accepted", "sdk")
_SCRIPT_ENTRY_POINTS = ("sdk-cli", "claude-code-github-action")
_SENDER_ATTRIBUTES = ("user", "sender", "from_name", "from", "source")
_RESERVED_SPEAKERS = ("user", "assistant", "script")

# How a client puts files into a prompt: the start of the first, and the end of the last. A file can
# hold either mark itself, so all that lies between the two is taken as attached.
_ATTACHMENTS = {
    "gemini": [("--- Content from referenced files ---", "--- End of content ---")],
    "pi": [('<file name="', "</file>"), ('<skill name="', "</skill>")],
}
_CODEX_OWN = (
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<environment_context>",
    "<user_action>",
    "<heartbeat>",
)
# An editor or Codex's desktop app puts open files and selections above one of these.
_CODEX_REQUEST_HEADINGS = ("\n## My request for Codex:", "\n## My request:")
_CODEX_ANSWERS = "send_user_message_question_reply"
_PASTE = r"(?s)<pasted_content( id=\"\w{1,40}\")>(.*?)(?:</pasted_content\1>|\Z)"
_ENVELOPE = r"(?s)<channel( source=\"[^<>]{0,2000})>(.*?)(?:</channel>|\Z)"


def read_prompt(
    text: str, marks: Mapping[str, object], client: str, *, is_scheduled: bool = False
) -> Message:
    """Tell who wrote a prompt, and return the text that they wrote.

    `marks` are the fields of a hook's payload or a transcript's row, under Claude Code's names.
    `is_scheduled` says that an agent was seen to schedule this very text.
    """
    author = Author.AGENT if is_scheduled else author_of(marks)
    if "<channel " in text and (author is Author.AGENT or text.lstrip().startswith("<channel ")):
        envelopes = re.findall(_ENVELOPE, text)
        if envelopes and not marks.get("agent_id"):
            senders = dict.fromkeys(_sender(attributes) for attributes, _ in envelopes)
            said = "\n".join(body.strip() for _, body in envelopes)
            return Message(said, Author.CHANNEL, ", ".join(senders))
    if client == "codex":
        return read_codex_prompt(text, author)
    return Message(_without_attachments(text, client), author)


def read_codex_prompt(text: str, author: Author = Author.PERSON) -> Message:
    """Tell what was typed of a text that Codex passes on as a prompt."""
    text = text.strip()
    if text.startswith(_CODEX_OWN):
        return Message(text, Author.AGENT)
    if text.startswith(("# ", "<")):
        text = min((text.rpartition(each)[2] for each in _CODEX_REQUEST_HEADINGS), key=len).strip()
    if text.startswith(f"<{_CODEX_ANSWERS}>"):
        with suppress(ValueError, TypeError, LookupError, RecursionError):
            answers = json.loads(text.partition(">")[2].removesuffix(f"</{_CODEX_ANSWERS}>"))
            text = "\n".join(each["answer"] for each in answers) or text
    return Message(text, author)


def author_of(marks: Mapping[str, object]) -> Author:
    """Tell from a prompt's marks alone whether the person, a script or an agent wrote it."""
    origin, source = marks.get("origin"), marks.get("promptSource") or ""
    kind = origin.get("kind") if isinstance(origin, dict) else None
    if marks.get("agent_id") or marks.get("hostSaysNotTyped") or kind not in (None, "human"):
        return Author.AGENT
    if kind == "human":
        return Author.PERSON
    if source not in _TYPED_SOURCES:
        return Author.AGENT
    entry_point = marks.get("entrypoint")
    is_script = entry_point in _SCRIPT_ENTRY_POINTS if entry_point else source == "sdk"
    return Author.SCRIPT if is_script else Author.PERSON


def pasted_spans(text: str) -> list[tuple[int, int]]:
    """Locate what the client has marked as pasted, with its tags."""
    return [found.span() for found in re.finditer(_PASTE, text)] if _has_paste(text) else []


def replace_pastes(text: str, replacement: Callable[[str], str] = lambda _: "\n") -> str:
    """Replace each marked paste by what a function makes of its text. By default it is dropped."""
    if not _has_paste(text):
        return text
    return re.sub(_PASTE, lambda found: replacement(found[2].strip("\r\n")), text)


def blank_pastes(text: str, blank: str) -> str:
    """Overwrite each marked paste and its tags with a character, which keeps all positions."""
    return re.sub(_PASTE, lambda found: blank * len(found[0]), text) if _has_paste(text) else text


def _has_paste(text: str) -> bool:
    return PASTE_OPENING in text  # Which spares most prompts the compiling of a pattern.


def _without_attachments(text: str, client: str) -> str:
    for opening, closing in _ATTACHMENTS.get(client, ()):
        start = f"\n{text}".find(f"\n{opening}")  # Within a line, it is only a mention.
        end = text.rfind(closing)
        if start >= 0 and end > start:
            text = text[:start] + text[end + len(closing) :]
        elif start >= 0 and not opening.startswith("<"):  # Gemini leaves the end out at times.
            text = text[:start]
    return text


def _sender(attributes: str) -> str:
    """Name the sender in an envelope, who must not pass for the person or their agent."""
    values = dict(re.findall(r'(\w{1,40})="([^"]*)"', attributes))
    names = (values.get(name, "").strip() for name in _SENDER_ATTRIBUTES)
    return next((name for name in names if name and name not in _RESERVED_SPEAKERS), "a channel")
