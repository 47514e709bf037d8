"""Claude Code's transcripts: the typed prompts and the final replies, as the journal keeps them."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from memokeep import clock
from memokeep.actions.transfer.importer import ImportRow
from memokeep.errors import Refused
from memokeep.git.checkout import checkout_of, shown_path
from memokeep.memo import CLAUDE_CODE
from memokeep.rules import turns
from memokeep.rules.credentials import mask_credentials
from memokeep.rules.turns import PrivacyState
from memokeep.sources.rows import Item, Lines, Row, Skipped, objects

Record = dict[str, Any]

_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_WORKING = Skipped("tool calls, their output and interim replies")
_MACHINE = Skipped("the client's own records")
_PRIVATE = Skipped("off the record")
_BOOKKEEPING = (
    *("summary", "queue-operation", "file-history-snapshot", "last-prompt", "permission-mode"),
    *("api-request", "attachment"),
)


def is_record(fields: Record) -> bool:
    has_message = fields.get("type") in ("user", "assistant") and "message" in fields
    return has_message or "parentUuid" in fields or fields.get("type") in _BOOKKEEPING


def read(lines: Lines, *, even_if_gone: bool = False) -> Iterator[Row]:
    """Turns go to the project of the folder they were said in. If that is gone, to the caller's."""
    transcript = _Transcript(even_if_gone)
    for number, record in objects(lines):
        if isinstance(record, Refused):
            yield Row(number, record)
        else:
            yield from transcript.follow(number, record)
    yield from transcript.close()


def launch_folder(lines: Lines) -> str:
    folders = (_text(record, "cwd") for _, record in objects(lines) if isinstance(record, dict))
    return next(filter(None, folders), "")


class _Transcript:
    def __init__(self, even_if_gone: bool) -> None:
        self._even_if_gone = even_if_gone
        self._launch = self._folder = self._top = ""
        self._hush = PrivacyState.NONE
        self._command: Row | None = None  # A built-in one gets no reply, and is not kept.
        self._reply: tuple[int, Record, str] | None = None
        self._edited: dict[str, None] = {}

    def follow(self, number: int, record: Record) -> Iterator[Row]:
        if not self._launch and (cwd := _text(record, "cwd")).isprintable() and os.path.isabs(cwd):
            self._launch, self._top = cwd, checkout_of(cwd).top
            self._folder = cwd if self._even_if_gone or os.path.isdir(cwd) else ""
        kind, queued = record.get("type"), _part(record, "attachment")
        if queued.get("type") == "queued_command" and queued.get("commandMode") == "prompt":
            kind, record = "user", record | {"message": {"content": queued.get("prompt")}}
        if record.get("isSidechain"):
            yield Row(number, Skipped("subagents' records"))
        elif kind == "assistant" and not record.get("isApiErrorMessage"):
            yield from self._assistant(number, record)
        elif kind == "user" and not (record.get("isMeta") or record.get("isCompactSummary")):
            yield from self._user(number, record)
        else:
            yield Row(number, _MACHINE)

    def close(self) -> Iterator[Row]:
        """The exchange is over, so the last text of the agent's was its final reply."""
        if self._command:
            yield self._command._replace(item=_MACHINE)
        if self._reply:
            number, record, text = self._reply
            text = "" if self._hush else turns.reply_text(text)
            yield Row(number, self._turn(record, text, turns.AGENT) if text else _PRIVATE)
            self._hush, self._edited = self._hush.after_reply(), {}
        self._command = self._reply = None

    def _user(self, number: int, record: Record) -> Iterator[Row]:
        blocks = _blocks(record)
        if any(block.get("type") == "tool_result" for block in blocks):
            yield Row(number, _WORKING)
            return
        yield from self.close()
        said = _said(blocks)
        command = _command(said)
        text, self._hush, _ = turns.filter_prompt(command or said, self._hush)
        if not text:
            yield Row(number, _PRIVATE if self._hush else _MACHINE)
        elif command:
            self._command = Row(number, self._turn(record, text, turns.PERSON))
        else:
            yield Row(number, self._turn(record, text, turns.PERSON))

    def _assistant(self, number: int, record: Record) -> Iterator[Row]:
        message, blocks = _part(record, "message"), _blocks(record)
        if message.get("model") == "<synthetic>":
            yield Row(number, _MACHINE)
            return
        if self._command:
            yield self._command
            self._command = None
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        for given in (_part(call, "input") for call in calls if call.get("name") in _EDITS):
            self._note_edit(_text(given, "file_path") or _text(given, "notebook_path"))
        is_working, text = calls or message.get("stop_reason") == "tool_use", _said(blocks)
        if self._reply and (is_working or text):
            earlier, was, before = self._reply
            self._reply = None
            yield Row(earlier, _WORKING)
            if message.get("id") and _part(was, "message").get("id") == message["id"]:
                text = f"{before}\n{text}"  # One message is written a block to a line.
        if text and not is_working:
            self._reply = (number, record, text)
        else:
            yield Row(number, _WORKING)

    def _note_edit(self, path: str) -> None:
        if path and path.isprintable() and len(self._edited) < turns.MOST_FILES:
            shown = shown_path(os.path.join(self._launch, path), self._top or "\0")
            self._edited[mask_credentials(shown[-turns.LONGEST_PATH :])] = None

    def _turn(self, record: Record, text: str, speaker: str) -> Item:
        conversation, stamp = _text(record, "sessionId")[:100], _text(record, "timestamp")
        try:
            at = clock.moment(datetime.fromisoformat(stamp))
        except (ValueError, OverflowError):
            return Refused("Its `timestamp` is not an ISO 8601 time. Correct or remove the line.")
        about = {
            "branch": mask_credentials(_text(record, "gitBranch")[:200]).removesuffix("HEAD"),
            "files": list(self._edited) if speaker == turns.AGENT else [],
        }
        draft = turns.turn(text, speaker, conversation or "unknown", at, about)
        # A fork copies records under the same uuids.
        ref = _text(record, "uuid") or f"{conversation} {stamp} {speaker}"
        return ImportRow(draft, CLAUDE_CODE, f"{ref} {text}", folder=self._folder)


def _command(said: str) -> str:
    """A slash command as it was typed."""
    if not said.lstrip().startswith("<command-"):
        return ""
    name, arguments = (said.partition(f"<command-{part}>")[2] for part in ("name", "args"))
    name = re.split("</command-name>", name, maxsplit=1)[0].strip().lstrip("/")
    return name and f"/{name} {arguments.rpartition('</command-args>')[0]}".strip()


def _blocks(record: Record) -> list[Record]:
    content = _part(record, "message").get("content")
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}]


def _said(blocks: list[Record]) -> str:
    return "\n".join(
        _text(block, "text") for block in blocks if block.get("type") == "text"
    ).strip()


def _part(record: Record, name: str) -> Record:
    return found if isinstance(found := record.get(name), dict) else {}


def _text(record: Record, name: str) -> str:
    return found if isinstance(found := record.get(name), str) else ""
