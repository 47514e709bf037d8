"""Detects a file's format from its content, and hands it to the right importer."""

import io
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from glob import glob
from itertools import chain
from typing import Any

from memokeep.actions.caller import Caller
from memokeep.errors import Refused
from memokeep.sources.importers import (
    claude_auto_memory,
    claude_home,
    claude_mem,
    claude_transcripts,
    codex_transcripts,
    jsonl,
    markdown,
    mcp_memory,
    mem0,
    memos,
    specstory,
)
from memokeep.sources.importers.notes_folder import NotesFolder
from memokeep.sources.rows import Lines, Row, SkippedRow, json_objects, numbered_lines
from memokeep.store import external_db
from memokeep.system import files

_SAMPLED_LINES = 30
_SAMPLED_CHARS = 1_000_000
_KNOWN_FORMATS = (
    "Memokeep reads its own JSON Lines, Markdown, and the files of Claude Code, Codex, SpecStory, "
    "MemOS, claude-mem, the MCP memory server and mem0."
)
_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_COMPRESSED = {b"\x28\xb5\x2f\xfd": "zstd -d", b"\x1f\x8b": "gunzip", b"PK\x03\x04": "unzip"}
_BESIDE_ROLLOUTS = SkippedRow("Markdown beside Codex's transcripts, which you can import by name")


_Reader = Callable[[Lines], Iterator[Row]]


def read_file(path: str) -> Iterator[Row]:
    """Yield the rows of a file in any known format."""
    with open(path, "rb") as stream:
        if stream.peek(len(external_db.MAGIC)).startswith(external_db.MAGIC):
            yield from _read_database(path)
        else:
            yield from read_stream(stream, path)


def read_folder(path: str, caller: Caller, *, everywhere: bool) -> Iterator[Row]:
    """Return the rows of a folder of transcripts or of auto memory, or else of notes."""
    if claude_home.is_config(path):
        return claude_home.read(path, caller.folder)
    transcripts = [file for file in claude_home.transcripts_in(path) if _is_transcript(file)]
    if rollouts := codex_transcripts.rollouts_in(path):
        notes = glob("*.md", root_dir=path) + glob("memories/*.md", root_dir=path)
        skipped = [Row(0, _BESIDE_ROLLOUTS, file=os.path.join(path, name)) for name in notes]
        return chain(_read_files(list(dict.fromkeys(rollouts + transcripts))), skipped)
    if transcripts := transcripts + specstory.histories_in(path):
        return _read_files(transcripts)
    if claude_auto_memory.holds_topics(path):
        return claude_auto_memory.read_folder(path)
    return NotesFolder(path, everywhere=everywhere).scan(caller)


def read_stream(stream: io.BufferedReader, path: str = "") -> Iterator[Row]:
    """Yield the rows of a stream of text. Without a path, it cannot be a file of notes."""
    for magic, command in _COMPRESSED.items():
        if stream.peek(len(magic)).startswith(magic):
            raise Refused(f"It is compressed. Unpack it with `{command}`, and import it again.")
    try:
        with files.as_text(stream) as text:
            lines = numbered_lines(text)
            head = _head(lines)
            texts = [line.strip() for _, line in head if isinstance(line, str) and line.strip()]
            if specstory.is_history(path, texts):
                yield from specstory.read(chain(head, lines), path)
            elif path and _is_prose(path, texts):
                yield from claude_auto_memory.read_markdown(path)
            else:
                yield from _json_reader(head)(chain(head, lines))
    except UnicodeError:
        yield Row(0, Refused("It is not valid Unicode, or is cut short. Save it as UTF-8."))


def _read_files(paths: list[str]) -> Iterator[Row]:
    """Yield the rows of several files. One that cannot be read does not stop the rest."""
    for path in paths:
        try:
            yield from (row._replace(file=path) for row in read_file(path))
        except Refused as error:
            yield Row(0, error, file=path)
        except OSError as error:
            yield Row(
                0, Refused(f"It cannot be read: {error.strerror}. Check the file."), file=path
            )


def _is_transcript(path: str) -> bool:
    with suppress(OSError, UnicodeError), open(path, "rb") as stream, files.as_text(stream) as text:
        reader = _json_reader(_head(numbered_lines(text)))
        return reader in (claude_transcripts.read, codex_transcripts.read)
    return False


def _head(lines: Lines) -> list[tuple[int, str | Refused]]:
    """Consume and return the first few lines that are not empty."""
    head = []
    size = 0
    for number, line in lines:
        if line == "\n":
            continue
        head.append((number, line))
        size += len(str(line))
        if len(head) == _SAMPLED_LINES or size > _SAMPLED_CHARS:
            break
    return head


def _is_prose(path: str, texts: list[str]) -> bool:
    """Return whether a file is Markdown or plain text, not JSON. Refuse one that is binary."""
    if any("\0" in text for text in texts[:5]) and not texts[0].startswith("{"):
        raise Refused(
            "It is neither text nor plain SQLite. If it is encrypted, decrypt it first. "
            + _KNOWN_FORMATS
        )
    stem, suffix = os.path.splitext(os.path.basename(path).lower())
    if stem.startswith(".") and stem.endswith("rules") and not suffix:
        return True  # An agent reads `.cursorrules` as prose, even if it is laid out as JSON.
    if not texts or suffix in _DATA_SUFFIXES or not os.path.isfile(path):
        return suffix in markdown.SUFFIXES
    if texts[0].startswith(('{"', "[{")) or texts[0] in ("{", "["):
        return False
    opens_as_json = texts[0].replace(" ", "").startswith(('{"', "{'", "[{", "[]"))
    return suffix in markdown.SUFFIXES or not (opens_as_json or _majority_reader(enumerate(texts)))


def _json_reader(head: list[tuple[int, str | Refused]]) -> _Reader:
    """Choose the reader for a file of JSON, from its first lines."""
    parsed = [fields for _, fields in json_objects(head)]
    records = [fields for fields in parsed if isinstance(fields, dict)]
    first = next((str(line).strip() for _, line in head if str(line).strip()), "")
    is_list = first.startswith("[") and not (records and first.endswith("]"))
    spans_lines = first == "{" or (first.startswith("{") and not records and len(parsed) > 1)
    if is_list or spans_lines:
        return _read_json_document
    if records and "content" not in records[0] and records[0].keys() & {"results", "entities"}:
        return _read_json_document
    if reader := _majority_reader(head):
        return reader
    return jsonl.read if records or len(parsed) < 2 else _refuse_unknown


def _majority_reader(head: Lines) -> _Reader | None:
    """Return the reader that recognises most of the lines, if any does."""
    votes = Counter(_line_reader(each) for _, each in json_objects(head) if isinstance(each, dict))
    return next((reader for reader, _ in votes.most_common() if reader), None)


def _refuse_unknown(lines: Lines) -> Iterator[Row]:
    number = next(iter(lines))[0]
    yield Row(
        number, Refused(f"It is not JSON, and the file is in no known format. {_KNOWN_FORMATS}")
    )


def _line_reader(fields: dict[str, Any]) -> _Reader | None:
    if claude_transcripts.is_record(fields):
        return claude_transcripts.read
    if codex_transcripts.is_record(fields):
        return codex_transcripts.read
    if mcp_memory.is_record(fields):
        return mcp_memory.read
    if mem0.is_record(fields):
        return mem0.read
    return jsonl.read if "content" in fields and "sessionId" not in fields else None


def _read_json_document(lines: Lines) -> Iterator[Row]:
    """Read a file that is one JSON value: a list of rows, or an object that holds such lists."""
    parts, last = [], 0
    for number, line in lines:
        if isinstance(line, Refused):
            yield Row(number, line)
            return
        # Blank lines were skipped. Putting them back keeps an error's line number right.
        parts += ["\n" * (number - last - 1), line]
        last = number
    try:
        whole = json.loads("".join(parts).rstrip("\x1a \n"))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deep")
        fault = Refused(f"It is not JSON ({cause}). Correct it, or save it again.")
        yield Row(getattr(error, "lineno", 0), fault)
        return
    rows = list(enumerate(map(json.dumps, _rows_in(whole)), 1))
    reader = _majority_reader(rows[:_SAMPLED_LINES]) or mem0.read
    yield from (row._replace(unit="item") for row in reader(rows))
    yield from mem0.left_out(whole)


def _rows_in(document: object) -> list[Any]:
    """Return the rows of a list, mem0's `results`, an early Codex rollout or an MCP graph."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    lists = {name: rows for name, rows in document.items() if isinstance(rows, list)}
    if "results" in lists:
        return lists["results"]
    if "items" in lists and "session" in document:
        return [document["session"], *lists["items"]]
    graph = []
    for name, kind in (("entities", "entity"), ("relations", "relation")):
        for row in lists.get(name, ()):
            graph.append({"type": kind} | row if isinstance(row, dict) else row)
    return graph or [document]


def _read_database(path: str) -> Iterator[Row]:
    with external_db.open_external(path) as db:
        if "erasures" in db.tables:
            raise Refused("That is a Memokeep store. Run `memokeep export` on it, and import that.")
        for tool in (memos, claude_mem):
            if tool.TABLES & db.tables:
                yield from tool.read(db)
                return
    raise Refused("That SQLite file is neither MemOS's nor claude-mem's. Export it as JSON Lines.")
