"""Imports Claude Code's auto memory: an index that it loads itself, and topic files.

Each topic file becomes one memo.
"""

import os
import re
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from memokeep import claude_setup, limits
from memokeep.actions.transfer import auto_memory
from memokeep.actions.transfer.import_notes import Document
from memokeep.actions.transfer.importer import ImportRow
from memokeep.claude_setup import INDEX
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, Draft, MemoType
from memokeep.rules.credentials import mask_credentials
from memokeep.sources.importers import claude_instructions, markdown, note_fields
from memokeep.sources.importers.markdown import MarkdownFile
from memokeep.sources.rows import MASKED, Row, RowWarning, SkippedRow
from memokeep.system import files
from memokeep.system.platform import spelling

_TYPES = {
    "user": MemoType.FACT,
    "feedback": MemoType.PREFERENCE,
    "project": MemoType.FACT,
    "reference": MemoType.FACT,
}
_USUAL_FIELDS = ("name", "description", "type", "metadata", "node type", "originsessionid", "tags")
_SAMPLED_FILES = 20
_TOPIC_LINK = r"[-*] +\[[^\]]*\]\([^)]*\.md\)"
_ONLY_LINKS = SkippedRow("indexes of auto memory, whose lines point to the topics")
_NO_TOPIC = RowWarning(
    "A file of auto memory has no front matter and is not in the index, so it became notes."
)


def read_folder(memory: str, folder: str = "", *, everywhere: bool = False) -> Iterator[Row]:
    """Yield the rows of each file in the auto memory folder `memory`.

    `folder` is the folder of the project that it belongs to, if that is not the caller's.
    """
    for name in claude_setup.markdown_files(memory):
        yield from read(memory, name, folder, everywhere=everywhere)


def read(memory: str, name: str, folder: str = "", *, everywhere: bool = False) -> Iterator[Row]:
    """Yield the rows of one file, given by its name within the folder `memory`."""
    path = os.path.join(memory, *name.split("/"))
    try:
        file = markdown.load(path)
    except Refused as error:
        yield Row(0, error, file=path)
    else:
        yield from _rows_of(
            file, memory, name, Document(path, folder=folder, everywhere=everywhere)
        )


def _rows_of(file: MarkdownFile, memory: str, name: str, document: Document) -> Iterator[Row]:
    """Yield a file of auto memory as one memo if it is a topic, and otherwise as notes."""
    document = document._replace(topic=auto_memory.topic_id(memory, claude_setup.topic_key(name)))
    if os.path.basename(name) == INDEX:
        loaded_by = CLAUDE_CODE if name == INDEX else ""
        yield from _without_links(file, document._replace(loaded_by=loaded_by))
    elif not (file.body.strip() or note_fields.text_of(file.fields, "description")):
        yield from markdown.as_notes(file, document)
    elif file.fields or _is_in_index(memory, name):
        yield from _as_memo(file, name, document)
    else:
        yield Row(0, _NO_TOPIC, file=file.path)
        yield from markdown.as_notes(file, document)


def read_markdown(path: str) -> Iterator[Row]:
    """Yield the rows of any Markdown file: a topic file as one memo, and the rest as notes."""
    try:
        file = markdown.load(path)
    except Refused as error:
        yield Row(0, error)
        return
    above = Path(os.path.abspath(path)).parents
    memory = str(next(filter(_is_memory_folder, above), above[0]))
    name = spelling.slashed(os.path.relpath(path, memory))
    if _is_topic(file.fields) or name == INDEX or _is_memory_folder(memory):
        yield from _rows_of(file, memory, name, Document(path))
    else:
        yield from markdown.as_notes(
            file, Document(path, loaded_by=claude_instructions.loaded_by(path))
        )


def _is_memory_folder(path: str | Path) -> bool:
    """Tell whether a folder is auto memory, by its name and its index."""
    is_named_memory = os.path.basename(os.path.abspath(path)) == "memory"
    return is_named_memory and os.path.isfile(os.path.join(path, INDEX))


def holds_topics(folder: str) -> bool:
    """Tell whether a folder is auto memory, or a copy of it under another name."""
    names = [name for name in sorted(glob("*.md", root_dir=folder)) if name != INDEX]
    starts = [
        files.read_start(os.path.join(folder, n), limits.CONTEXT_CHARS)
        for n in names[:_SAMPLED_FILES]
    ]
    topics = sum(_is_topic(note_fields.front_matter(start).fields) for start in starts)
    return _is_memory_folder(folder) or 2 * topics > len(starts)


def _is_topic(fields: note_fields.Fields) -> bool:
    is_named = bool(fields.keys() & {"name", "description"})
    is_typed = note_fields.text_of(fields, "type") in _TYPES
    return (is_named and is_typed) or note_fields.text_of(fields, "node type") == "memory"


def _is_in_index(memory: str, name: str) -> bool:
    index = files.read_start(os.path.join(memory, INDEX), limits.NOTE_FILE_BYTES)
    return f"({name})" in index or f"(./{name})" in index


def _as_memo(file: MarkdownFile, name: str, document: Document) -> Iterator[Row]:
    yield from file.warnings
    description = note_fields.text_of(file.fields, "description")
    has_more = file.fields.keys() - {*_USUAL_FIELDS, *note_fields.DATE_FIELDS}
    status = note_fields.status_in(file.fields, file.path).text
    written = (file.body.strip() or description, description, file.properties.strip(), status)
    content, context, properties, status = masked = tuple(map(mask_credentials, written))
    if masked != written:
        yield Row(0, MASKED, file=file.path)
    if note_fields.has_unusable_date(file.fields):
        yield Row(0, markdown.UNDATED, file=file.path)
    kind = note_fields.text_of(file.fields, "type")
    # Even if empty, since a new version inherits what it does not set.
    more = {
        "properties": properties[: limits.CONTEXT_CHARS] if has_more else "",
        "status": status[: limits.NAME_CHARS],
    }
    draft = Draft(
        content,
        _TYPES.get(kind, MemoType.FACT),
        context=context[: limits.CONTEXT_CHARS],
        tags=(kind, *note_fields.tags_of(file.fields))[: limits.TAGS],
        metadata={"file": name, **more},
        everywhere=document.everywhere,
        said_at=note_fields.date_in(file.fields) or file.written_at,
        key=claude_setup.topic_key(name),
        is_from_file=True,
    )
    notes = next(
        row.item for row in markdown.as_notes(file, document) if isinstance(row.item, Document)
    )
    yield Row(0, ImportRow(draft, CLAUDE_CODE, folder=document.folder, notes=notes), file=file.path)


def _without_links(index: MarkdownFile, document: Document) -> Iterator[Row]:
    """Yield the index as notes, less the sections that only link to topic files."""
    for row in markdown.as_notes(index, document):
        if isinstance(row.item, Document):
            sections = [section for section in row.item.sections if _has_own_text(section.text)]
            yield row._replace(
                item=row.item._replace(sections=sections) if sections else _ONLY_LINKS
            )
        else:
            yield row


def _has_own_text(section: str) -> bool:
    lines = (line.strip() for line in section.splitlines())
    return any(line and line[0] != "#" and not re.match(_TOPIC_LINK, line) for line in lines)
