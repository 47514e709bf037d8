"""Claude Code's auto memory: an index that it loads by itself, and one fact to each other file."""

import os
import re
from collections.abc import Iterator
from glob import glob

from memokeep import claude_setup
from memokeep.actions.transfer.import_notes import Document
from memokeep.actions.transfer.importer import ImportRow
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, Draft, MemoType
from memokeep.sources import markdown
from memokeep.sources.rows import Item, Row, Skipped

_TYPES = {
    "user": MemoType.FACT,
    "feedback": MemoType.PREFERENCE,
    "project": MemoType.FACT,
    "reference": MemoType.FACT,
}
_POINTER = r"[-*] +\[[^\]]*\]\([^)]*\.md\)"
_LONGEST_FACT = 4000


def read_folder(memory: str, folder: str = "") -> Iterator[Row]:
    for name in sorted(glob("*.md", root_dir=memory)):
        path = os.path.join(memory, name)
        yield Row(0, read(path, folder), file=path)


def read(path: str, folder: str = "") -> Item:
    """Any Markdown file. Only one in the shape of auto memory becomes more than notes."""
    document = markdown.read(path)
    if isinstance(document, Refused):
        return document
    document = document._replace(folder=folder)
    if os.path.basename(path) == claude_setup.INDEX:
        return _index(document)
    header, body = markdown.parts(markdown.text_of(path))
    nested = header.get("metadata")
    kind = (nested if isinstance(nested, dict) else header).get("type")
    is_fact = "name" in header and isinstance(kind, str) and kind in _TYPES
    if not (is_fact and 0 < len(body.strip()) <= _LONGEST_FACT):
        return document
    name, about = os.path.basename(path), header.get("description")
    draft = Draft(
        body.strip(),
        _TYPES[str(kind)],
        context=about if isinstance(about, str) else "",
        tags=(str(kind), *document.tags),
        metadata={"file": name},
        said_at=document.written_at,
        key=claude_setup.topic_key(name),
    )
    return ImportRow(draft, CLAUDE_CODE, folder=folder)


def _index(document: Document) -> Item:
    def says_more(text: str) -> bool:
        lines = (line.strip() for line in text.splitlines())
        return any(line and line[0] != "#" and not re.match(_POINTER, line) for line in lines)

    sections = [section for section in document.sections if says_more(section.text)]
    if not sections:
        return Skipped("indexes of auto memory")
    return document._replace(sections=sections, loaded_by=CLAUDE_CODE)
