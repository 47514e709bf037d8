"""Imports Claude Code's auto memory: an index that it loads itself, and topic files.

Each topic file becomes one memo.
"""

import os
import re
from collections.abc import Iterator

from memokeep import claude_files, claude_setup, limits
from memokeep.actions.transfer.import_notes import Document
from memokeep.actions.transfer.importer import ImportRow
from memokeep.claude_setup import INDEX
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, Draft, MemoType
from memokeep.rules.credentials import mask_credentials
from memokeep.sources.importers import claude_instructions, markdown, note_fields
from memokeep.sources.importers.markdown import MarkdownFile
from memokeep.sources.rows import Row, RowWarning, SkippedRow

_TYPES = {
    "user": MemoType.FACT,
    "feedback": MemoType.PREFERENCE,
    "project": MemoType.FACT,
    "reference": MemoType.FACT,
}
_TOPIC_LINK = r"[-*] +\[[^\]]*\]\([^)]*\.md\)"
_ONLY_LINKS = SkippedRow("indexes of auto memory, which only list the topics", is_routine=True)
_NO_TOPIC = RowWarning(
    "A file of auto memory has no front matter and is not in the index, so it became notes."
)


def read_folder(memory: str, folder: str = "", *, everywhere: bool = False) -> Iterator[Row]:
    """Yield the rows of each file in the auto memory folder `memory`.

    `folder` is the folder of the project that it belongs to, if that is not the caller's.
    """
    for name in claude_setup.memory_files(memory):
        yield from read(memory, name, folder, everywhere=everywhere)


def read(memory: str, name: str, folder: str = "", *, everywhere: bool = False) -> Iterator[Row]:
    """Yield the rows of one file, given by its name within the folder `memory`."""
    path = os.path.join(memory, *name.split("/"))
    document = Document(path, folder=folder, everywhere=everywhere)
    try:
        file = markdown.load(path)
    except Refused as error:
        yield Row(0, error, file=path)
        return
    if os.path.basename(name) == INDEX:
        loaded_by = CLAUDE_CODE if name == INDEX else ""
        yield from _without_links(file, document._replace(loaded_by=loaded_by))
    elif not (file.body.strip() or note_fields.text_of(file.fields, "description")):
        yield from markdown.as_notes(file, document)
    elif file.fields or _is_in_index(memory, name):
        yield from _as_memo(file, name, document)
    else:
        yield Row(0, _NO_TOPIC, file=path)
        yield from markdown.as_notes(file, document)


def read_file(path: str) -> Iterator[Row]:
    """Yield the rows of any Markdown file: a topic file as one memo, and the rest as notes."""
    try:
        file = markdown.load(path)
    except Refused as error:
        yield Row(0, error)
        return
    memory, name = os.path.split(path)
    is_named = file.fields.keys() & {"name", "description"}
    is_topic = is_named and note_fields.text_of(file.fields, "type") in _TYPES
    if is_topic or name == INDEX or is_memory_folder(memory):
        yield from read(memory, name)
    else:
        yield from markdown.as_notes(
            file, Document(path, loaded_by=claude_instructions.loaded_by(path))
        )


def is_memory_folder(path: str) -> bool:
    """Tell whether a folder is auto memory, by its name and its index."""
    is_named_memory = os.path.basename(os.path.abspath(path)) == "memory"
    return is_named_memory and os.path.isfile(os.path.join(path, INDEX))


def _is_in_index(memory: str, name: str) -> bool:
    index = claude_files.read_start(os.path.join(memory, INDEX), limits.NOTE_FILE_BYTES)
    return f"({name})" in index or f"(./{name})" in index


def _as_memo(file: MarkdownFile, name: str, document: Document) -> Iterator[Row]:
    yield from file.warnings
    description = note_fields.text_of(file.fields, "description")
    written = (file.body.strip() or description, description)
    content, context = masked = tuple(map(mask_credentials, written))
    if masked != written:
        yield Row(0, markdown.MASKED, file=file.path)
    kind = note_fields.text_of(file.fields, "type")
    draft = Draft(
        content,
        _TYPES.get(kind, MemoType.FACT),
        context=context[: limits.CONTEXT_CHARS],
        tags=(kind, *note_fields.tags_of(file.fields))[: limits.TAGS],
        metadata={"file": name},
        everywhere=document.everywhere,
        said_at=note_fields.date_in(file.fields) or file.written_at,
        key=claude_setup.topic_key(name),
        is_from_file=True,
    )
    row = ImportRow(draft, CLAUDE_CODE, folder=document.folder, edited_at=file.written_at)
    yield Row(0, row, file=file.path)
    yield Row(0, document, file=file.path)  # It has no sections, which retires any notes of it.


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
