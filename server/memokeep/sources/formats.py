"""Telling what a file is from its content, and reading it so."""

import io
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from glob import glob
from itertools import chain, islice
from typing import Any

from memokeep import claude_setup
from memokeep.actions.caller import Caller
from memokeep.errors import Refused
from memokeep.sources import auto_memory, claude_home, jsonl, markdown, transcripts
from memokeep.sources.folders import Folder
from memokeep.sources.rows import Lines, Row, lines_of, objects
from memokeep.sources.tools import claude_mem, mcp_memory, mem0, memos
from memokeep.store import external_db
from memokeep.system import files

_SAMPLED_LINES = 30
_SAMPLED_CHARS = 1_000_000
_KNOWN = (
    "Memokeep reads its own JSON Lines, Markdown, and the files of Claude Code, MemOS, claude-mem, "
    "the MCP memory server and mem0."
)


def read_file(path: str) -> Iterator[Row]:
    with open(path, "rb") as stream:
        if stream.peek(len(external_db.MAGIC)).startswith(external_db.MAGIC):
            yield from _database(path)
        else:
            yield from read_stream(stream, path)


def read_folder(path: str, caller: Caller, *, everywhere: bool) -> Iterator[Row]:
    """One of Claude Code's folders, or else a folder of notes."""
    if claude_home.is_config(path):
        return claude_home.read(path, caller.folder)
    if found := list(filter(_is_transcript, claude_home.transcripts_in(path))):
        return (row._replace(file=each) for each in found for row in read_file(each))
    if os.path.basename(os.path.abspath(path)) == "memory" and glob(
        claude_setup.INDEX, root_dir=path
    ):
        return auto_memory.read_folder(path)
    return Folder(path, everywhere=everywhere).look(caller)


def read_stream(stream: io.BufferedReader, path: str = "") -> Iterator[Row]:
    """Without a path, it is JSON in one of its forms."""
    try:
        with files.as_text(stream) as text:
            head = _head(lines := lines_of(text))
            if path and _is_prose(path, head):
                yield Row(0, auto_memory.read(path))
            else:
                yield from _json_reader(head)(chain(head, lines))
    except UnicodeError:
        yield Row(0, Refused("It is not valid Unicode, or is cut short. Save it as UTF-8."))


def _is_transcript(path: str) -> bool:
    with suppress(OSError, UnicodeError), open(path, "rb") as stream, files.as_text(stream) as text:
        return _json_reader(_head(lines_of(text))) is transcripts.read
    return False


def _head(lines: Lines) -> list[tuple[int, str | Refused]]:
    head, size = [], 0
    for number, line in islice((each for each in lines if each[1] != "\n"), _SAMPLED_LINES):
        head.append((number, line))
        if (size := size + len(str(line))) > _SAMPLED_CHARS:
            break
    return head


def _is_prose(path: str, head: Lines) -> bool:
    texts = [line.strip() for _, line in head if isinstance(line, str) and line.strip()]
    if any("\0" in text for text in texts[:5]) and not texts[0].startswith("{"):
        raise Refused(
            f"It is neither text nor plain SQLite. If it is encrypted, decrypt it first. {_KNOWN}"
        )
    suffix = os.path.splitext(path)[1].lower()
    if not texts or suffix in (".json", ".jsonl", ".ndjson"):
        return suffix in markdown.SUFFIXES
    if texts[0].startswith(('{"', "[{")) or texts[0] in ("{", "["):
        return False
    has_rows = any(isinstance(fields, dict) for _, fields in objects(head))
    return suffix in markdown.SUFFIXES or (not has_rows and any(t[0] == "#" for t in texts))


def _json_reader(head: list[tuple[int, str | Refused]]) -> Callable[[Lines], Iterator[Row]]:
    found = [fields for _, fields in objects(head)]
    first = next((str(line).strip() for _, line in head if str(line).strip()), "")
    records = [fields for fields in found if isinstance(fields, dict)]
    is_list = first.startswith("[") and not (records and first.endswith("]"))
    if is_list or (first.startswith("{") and not records and len(found) > 1) or first == "{":
        return _document
    if records and "content" not in records[0] and records[0].keys() & {"results", "entities"}:
        return _document
    return _voted(head) or (jsonl.read if records or len(found) < 2 else _unknown)


def _voted(head: Lines) -> Callable[[Lines], Iterator[Row]] | None:
    votes = Counter(_line_reader(each) for _, each in objects(head) if isinstance(each, dict))
    return next((reader for reader, _ in votes.most_common() if reader), None)


def _unknown(lines: Lines) -> Iterator[Row]:
    number = next(iter(lines))[0]
    yield Row(number, Refused(f"It is not JSON, and the file is in no known format. {_KNOWN}"))


def _line_reader(fields: dict[str, Any]) -> Callable[[Lines], Iterator[Row]] | None:
    if transcripts.is_record(fields):
        return transcripts.read
    if mcp_memory.is_record(fields):
        return mcp_memory.read
    if mem0.is_record(fields):
        return mem0.read
    return jsonl.read if "content" in fields and "sessionId" not in fields else None


def _document(lines: Lines) -> Iterator[Row]:
    """One JSON value: a list of rows, or an object that holds such lists."""
    parts, last = [], 0
    for number, line in lines:
        if isinstance(line, Refused):
            yield Row(number, line)
            return
        parts += ["\n" * (number - last - 1), line]
        last = number
    try:
        whole = json.loads("".join(parts).rstrip("\x1a \n"))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deep")
        fault = Refused(f"It is not JSON ({cause}). Correct it, or save it again.")
        yield Row(getattr(error, "lineno", 0), fault)
        return
    listed = list(enumerate(map(json.dumps, _listed(whole)), 1))
    reader = _voted(listed[:_SAMPLED_LINES]) or mem0.read
    yield from (row._replace(unit="item") for row in reader(listed))


def _listed(whole: object) -> list[Any]:
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    lists = {name: rows for name, rows in whole.items() if isinstance(rows, list)}
    graph = [
        {"type": kind} | row if isinstance(row, dict) else row
        for name, kind in (("entities", "entity"), ("relations", "relation"))
        for row in lists.get(name, ())
    ]
    return lists.get("results", graph or [whole])


def _database(path: str) -> Iterator[Row]:
    with external_db.open_external(path) as db:
        if "erasures" in db.tables:
            raise Refused("That is a Memokeep store. Run `memokeep export` on it, and import that.")
        for tool in (memos, claude_mem):
            if tool.TABLES & db.tables:
                yield from tool.read(db)
                return
    raise Refused("That SQLite file is neither MemOS's nor claude-mem's. Export it as JSON Lines.")
