"""Imports Claude Code's transcripts: what the person typed and the final replies, as turns."""

from collections.abc import Callable, Iterator
from functools import partial

from memokeep.actions.transfer.importer import ImportRow
from memokeep.memo import CLAUDE_CODE
from memokeep.rules import authorship, turns
from memokeep.rules.authorship import Message
from memokeep.rules.claude_records import (
    Dialogs,
    Record,
    blocks_of,
    part_of,
    text_in,
    text_of,
    tool_results,
)
from memokeep.rules.turns import Answer
from memokeep.sources.importers.conversation import (
    CLIENT_RECORD,
    INTERIM,
    SUBAGENT_RECORD,
    Conversation,
    Stamp,
    dated,
)
from memokeep.sources.rows import Item, Lines, Row, json_objects, read_records
from memokeep.system.platform import spelling

_EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_BOOKKEEPING = (
    "summary",
    "queue-operation",
    "file-history-snapshot",
    "last-prompt",
    "permission-mode",
    "api-request",
    "attachment",
)


def is_record(fields: Record) -> bool:
    """Return whether a JSON object looks like a line of a transcript."""
    has_message = fields.get("type") in ("user", "assistant") and "message" in fields
    return has_message or "parentUuid" in fields or fields.get("type") in _BOOKKEEPING


def read(lines: Lines, *, even_if_gone: bool = False) -> Iterator[Row]:
    """Yield a row for each record of a transcript.

    Turns go to the project of the folder that they were said in. If that folder is gone they go to
    the caller's project, unless `even_if_gone` is set.
    """
    transcript = _Transcript(even_if_gone)
    yield from read_records(lines, transcript.feed)
    yield from transcript.end_exchange()


def launch_folder(lines: Lines) -> str:
    """Return the folder that a conversation was launched in, or "" if no record says."""
    for _, record in json_objects(lines):
        if isinstance(record, dict) and (folder := text_in(record, "cwd")):
            return spelling.native(folder) if folder.isprintable() else folder
    return ""


class _Transcript:
    """Turns records into rows, holding back each that a later record may still change."""

    def __init__(self, even_if_gone: bool) -> None:
        self._conversation = Conversation(CLAUDE_CODE, even_if_gone=even_if_gone)
        self._dialogs = Dialogs()
        self._scheduled: set[str] = set()
        self._command: Row | None = None  # A built-in one gets no reply, and is not kept.
        self._reply: tuple[int, Record, str] | None = None

    def feed(self, number: int, record: Record) -> Iterator[Row]:
        """Take the next record, and yield the rows that it settles."""
        self._conversation.note_folder(text_in(record, "cwd"))
        kind, attachment = record.get("type"), part_of(record, "attachment")
        if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
            message = {"content": attachment.get("prompt")}
            kind, record = "user", attachment | record | {"message": message}
        # The client marks a channel's message as its own, like the bodies of commands.
        is_own = record.get("isMeta") and part_of(record, "origin").get("kind") != "channel"
        if record.get("isSidechain"):
            yield Row(number, SUBAGENT_RECORD)
        elif kind == "assistant" and not record.get("isApiErrorMessage"):
            yield from self._on_assistant(number, record)
        elif kind == "user" and not (is_own or record.get("isCompactSummary")):
            yield from self._on_user(number, record)
        else:
            yield Row(number, CLIENT_RECORD)

    def end_exchange(self) -> Iterator[Row]:
        """Yield what was held back.

        The exchange is over, so the agent's last text was its final reply.
        """
        if self._command:
            yield self._command._replace(item=CLIENT_RECORD)
        if self._reply:
            number, record, text = self._reply
            reply = partial(self._conversation.reply, text)
            yield Row(number, _stamped(reply, record, turns.AGENT))
        self._command = self._reply = None

    def _on_user(self, number: int, record: Record) -> Iterator[Row]:
        blocks = blocks_of(record)
        if tool_results(record):
            items = list(self._dialog_turns(record)) or [INTERIM]
            yield from (Row(number, item) for item in items)
            return
        yield from self.end_exchange()
        said = text_of(blocks)
        command = slash_command(said)
        message = authorship.read_prompt(
            command or said, record, CLAUDE_CODE, is_scheduled=said in self._scheduled
        )
        prompt = partial(self._conversation.prompt, message)
        row = Row(number, _stamped(prompt, record, turns.speaker_of(message)))
        if command and isinstance(row.item, ImportRow):
            self._command = row
        else:
            yield row

    def _dialog_turns(self, record: Record) -> Iterator[Item]:
        """Yield what the person said in a dialog, each answer after the agent's question."""
        said = self._dialogs.answers_in(record)
        if comment := self._dialogs.comment_in(record):
            said.append(Answer("", comment))
        for at, (question, text, is_chosen) in enumerate(said):
            numbered = record | {
                "uuid": f"{text_in(record, 'uuid') or record.get('timestamp')} {at}"
            }
            if question:
                yield _stamped(
                    partial(self._conversation.question, question), numbered, turns.AGENT
                )
            author = authorship.author_of({"entrypoint": record.get("entrypoint")})
            message = Message(text, author, is_chosen=is_chosen)
            yield _stamped(partial(self._conversation.answer, message), numbered, turns.PERSON)

    def _on_assistant(self, number: int, record: Record) -> Iterator[Row]:
        message, blocks = part_of(record, "message"), blocks_of(record)
        if message.get("model") == "<synthetic>":
            yield Row(number, CLIENT_RECORD)
            return
        if self._command:
            yield self._command
            self._command = None
        self._dialogs.note_calls(record)
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        for call in calls:
            tool_input = part_of(call, "input")
            if call.get("name") in authorship.SCHEDULING_TOOLS:
                self._scheduled.add(text_in(tool_input, "prompt").strip())
            elif call.get("name") in _EDIT_TOOLS:
                self._conversation.note_edit(
                    text_in(tool_input, "file_path") or text_in(tool_input, "notebook_path")
                )
        is_interim = bool(calls) or message.get("stop_reason") == "tool_use"
        text = text_of(blocks)
        if self._reply and (is_interim or text):
            earlier_number, earlier_record, earlier_text = self._reply
            self._reply = None
            yield Row(earlier_number, INTERIM)
            if message.get("id") and part_of(earlier_record, "message").get("id") == message["id"]:
                text = f"{earlier_text}\n{text}"  # One message is written a block to a line.
        if text and not is_interim:
            self._reply = (number, record, text)
        else:
            yield Row(number, INTERIM)


def _stamped(make_turn: Callable[[Stamp], Item], record: Record, speaker: str) -> Item:
    conversation, written = text_in(record, "sessionId")[:100], text_in(record, "timestamp")
    # A fork copies records under the same uuids.
    ref = text_in(record, "uuid") or f"{conversation} {written} {speaker}"
    return dated(make_turn, Stamp(conversation, 0, ref, text_in(record, "gitBranch")), written)


def slash_command(text: str) -> str:
    """Return a slash command as it was typed, or "" if the text is not the record of one."""
    if not text.lstrip().startswith("<command-"):
        return ""
    name = text.partition("<command-name>")[2].partition("</command-name>")[0].strip().lstrip("/")
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"/{name} {arguments}".strip() if name else ""
