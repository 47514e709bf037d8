"""Imports Claude Code's auto memory: an index that it loads itself, and topic files.

Each topic file holds one fact.
"""

import os
import re
from collections.abc import Iterator
from glob import glob
from typing import Any

from memokeep import claude_setup
from memokeep.actions.transfer.import_notes import Document
from memokeep.actions.transfer.importer import ImportRow
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, Draft, MemoType
from memokeep.sources.importers import markdown
from memokeep.sources.rows import Item, Row, SkippedRow

_TYPES = {
    "user": MemoType.FACT,
    "feedback": MemoType.PREFERENCE,
    "project": MemoType.FACT,
    "reference": MemoType.FACT,
}
_TOPIC_LINK = r"[-*] +\[[^\]]*\]\([^)]*\.md\)"
_LONGEST_FACT = 4000


def read_folder(memory: str, folder: str = "") -> Iterator[Row]:
    """Yield a row for each file in the auto memory folder `memory`.

    `folder` is the folder of the project that it belongs to, if that is not the caller's.
    """
    for name in sorted(glob("*.md", root_dir=memory)):
        path = os.path.join(memory, name)
        yield Row(0, read(path, folder), file=path)


def read_file(path: str) -> Iterator[Row]:
    """Yield the rows of one Markdown file."""
    yield Row(0, read(path))


def read(path: str, folder: str = "") -> Item:
    """Read any Markdown file: a topic file as one memo, and the rest as notes."""
    document = markdown.read(path)
    if isinstance(document, Refused):
        return document
    document = document._replace(folder=folder)
    name = os.path.basename(path)
    if name == claude_setup.INDEX:
        return _without_links(document)
    header, body = markdown.split_front_matter(markdown.read_text(path))
    kind = _topic_type(header)
    if not kind or not 0 < len(body.strip()) <= _LONGEST_FACT:
        return document
    description = header.get("description")
    draft = Draft(
        body.strip(),
        _TYPES[kind],
        context=description if isinstance(description, str) else "",
        tags=(kind, *document.tags),
        metadata={"file": name},
        said_at=document.written_at,
        key=claude_setup.topic_key(name),
    )
    return ImportRow(draft, CLAUDE_CODE, folder=folder)


def _topic_type(header: dict[str, Any]) -> str:
    """Return the type in a topic file's front matter, or "" if it is no topic file."""
    metadata = header.get("metadata")
    kind = metadata.get("type") if isinstance(metadata, dict) else header.get("type")
    if "name" in header and isinstance(kind, str) and kind in _TYPES:
        return kind
    return ""


def _without_links(index: Document) -> Item:
    """Drop the sections of the index that only link to topic files."""
    sections = [section for section in index.sections if _has_own_text(section.text)]
    if not sections:
        return SkippedRow("indexes of auto memory")
    return index._replace(sections=sections, loaded_by=CLAUDE_CODE)


def _has_own_text(section: str) -> bool:
    lines = (line.strip() for line in section.splitlines())
    return any(line and line[0] != "#" and not re.match(_TOPIC_LINK, line) for line in lines)
