"""Reads the records of Claude Code's transcripts, and what the person typed into its dialogs.

The client hands such words to the agent as a tool's result, and runs no prompt hook for them.
"""

from contextlib import suppress
from typing import Any

from memokeep.rules.turns import Answer

Record = dict[str, Any]

_REFUSAL = "The user doesn't want to proceed with this tool use."
# What comes before the person's reason, in the terminal and in the extension for editors.
_REASON_LABELS = ("the user said:", "The user provided the following reason for the rejection:")
_APPENDED_NOTE = "\n\nNote: The user's next message may contain"
# The client writes these itself, where the person's words would be.
_NOT_TYPED = (
    "The user wants to clarify these questions.",
    "The user has indicated they have provided enough answers",
    "[No preference]",
    "(notes only)",
    "[User dismissed",
    "[User did not answer",
)
# A line of a transcript that has none of these is of no use to `Dialogs.comment_in`.
COMMENT_MARKS = (b"want to proceed with", b'"userFeedback"', b'"permissionDecision"', b'"mcp__')


class Dialogs:
    """Follows a transcript's records in order, and finds the person's words in tools' results."""

    def __init__(self) -> None:
        self._mcp_calls: set[str] = set()  # A server can word its result as it likes.

    def note_calls(self, record: Record) -> None:
        """Note the tools that a record calls."""
        for block in blocks_of(record):
            if block.get("type") == "tool_use" and text_in(block, "name").startswith("mcp__"):
                self._mcp_calls.add(text_in(block, "id"))

    def answers_in(self, record: Record) -> list[Answer]:
        """Return the answers that a record gives to the agent's questions."""
        return [] if self._is_from_server(record) else answers(record.get("toolUseResult"))

    def comment_in(self, record: Record) -> str:
        """Return what the person typed when refusing or allowing a tool, or "" if nothing."""
        results = tool_results(record)
        if record.get("type") != "user" or record.get("isSidechain") or not results:
            return ""
        decision = part_of(record, "permissionDecision")
        if decision.get("decision") == "accept" and text_in(decision, "source").startswith("user"):
            return text_of(blocks_of(record))
        is_denied = "toolDenialKind" in record or not self._is_from_server(record)
        reason = _reason(results[0]) if is_denied else ""
        return _if_typed(text_in(record, "userFeedback") or reason)

    def _is_from_server(self, record: Record) -> bool:
        return any(text_in(each, "tool_use_id") in self._mcp_calls for each in tool_results(record))


def answers(result: object) -> list[Answer]:
    """Return the answers in a result of `AskUserQuestion`, each followed by any note on it."""
    if not isinstance(result, dict) or result.get("afkTimeoutMs"):  # Nobody was there to answer.
        return []
    chosen, notes = part_of(result, "answers"), part_of(result, "annotations")
    found = []
    for question in dict.fromkeys([*chosen, *notes]):
        text = _if_typed(text_in(chosen, question))
        is_chosen = f"{text}, ".startswith(_option_labels(result, question))
        if text:
            found.append(Answer(question, text, is_chosen))
        found.append(
            Answer("" if text else question, _if_typed(text_in(part_of(notes, question), "notes")))
        )
    if "questions" in result:
        found.append(Answer("", text_in(result, "response").strip()))
    return [answer for answer in found if answer.text]


def _option_labels(result: Record, question: str) -> tuple[str, ...]:
    """Return the options that the agent gave for a question, each with a comma after it."""
    with suppress(LookupError, TypeError):
        asked = [each for each in result["questions"] if each["question"] == question]
        return tuple(f"{option['label']}, " for option in asked[0]["options"])
    return ()


def _reason(result: Record) -> str:
    """Cut the person's reason out of the client's wording of a refusal."""
    content = result.get("content")
    text = content if isinstance(content, str) else text_of(blocks_of({"message": result}))
    if not (result.get("is_error") and text.startswith(_REFUSAL)):
        return ""
    reasons = [text.partition(label)[2] for label in _REASON_LABELS]
    return max(reasons, key=len).partition(_APPENDED_NOTE)[0]


def _if_typed(text: str) -> str:
    return "" if text.strip().startswith(_NOT_TYPED) else text.strip()


def tool_results(record: Record) -> list[Record]:
    """Return the blocks of a record that are tools' results."""
    return [block for block in blocks_of(record) if block.get("type") == "tool_result"]


def blocks_of(record: Record) -> list[Record]:
    """Return the blocks of a record's message. Plain text counts as one."""
    content = part_of(record, "message").get("content")
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}]


def text_of(blocks: list[Record]) -> str:
    """Join the blocks that are text."""
    texts = (text_in(block, "text") for block in blocks if block.get("type") == "text")
    return "\n".join(texts).strip()


def part_of(record: Record, name: str) -> Record:
    """Return a field that is an object, or an empty one if it is anything else."""
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def text_in(record: Record, name: str) -> str:
    """Return a field that is a string, or "" if it is anything else."""
    value = record.get(name)
    return value if isinstance(value, str) else ""
