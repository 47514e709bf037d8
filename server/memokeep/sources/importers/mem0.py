"""Imports mem0's memories, from the saved output of its `get_all`."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from memokeep.actions.transfer.importer import ImportRow
from memokeep.memo import Draft, id_for
from memokeep.sources.fields import Moment, Name, Object, Tags
from memokeep.sources.rows import Item, Lines, Row, convert, read_json_lines


class _Memory(BaseModel):
    memory: str
    id: Name = ""
    metadata: Object = {}
    categories: Tags = ()
    user_id: Name = ""
    created_at: Moment = None
    updated_at: Moment = None


def is_record(fields: dict[str, Any]) -> bool:
    """Return whether a JSON object is one of mem0's memories."""
    return "memory" in fields and "content" not in fields


def read(lines: Lines) -> Iterator[Row]:
    """Yield a row for each memory."""
    return read_json_lines(lines, lambda fields: convert(_Memory, fields, _import_row))


def _import_row(row: _Memory) -> Item:
    tags = row.metadata.get("tags")
    own_tags = [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
    draft = Draft(
        row.memory,
        tags=(*row.categories, *own_tags),
        # As its speaker, one user's memory neither repeats nor corrects another's.
        metadata=row.metadata | ({"speaker": row.user_id} if row.user_id else {}),
        said_at=row.updated_at or row.created_at,
        # With a key, a later update becomes a version.
        key=f"mem0:{id_for(row.id)}" if row.id else "",
    )
    return ImportRow(draft, "mem0")
