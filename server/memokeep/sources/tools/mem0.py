"""mem0: the saved output of `get_all`."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from memokeep.actions.transfer.importer import ImportRow
from memokeep.memo import Draft, id_for
from memokeep.sources.fields import Tags
from memokeep.sources.rows import Item, Lines, Row, converted, one_to_a_line
from memokeep.sources.tools.columns import Moment, Name, Object


class _Memory(BaseModel):
    memory: str
    id: Name = ""
    metadata: Object = {}
    categories: Tags = ()
    user_id: Name = ""
    created_at: Moment = None
    updated_at: Moment = None


def is_record(fields: dict[str, Any]) -> bool:
    return "memory" in fields and "content" not in fields


def read(lines: Lines) -> Iterator[Row]:
    return one_to_a_line(lines, lambda fields: converted(_Memory, fields, _arrival))


def _arrival(row: _Memory) -> Item:
    tags = row.metadata.get("tags")
    listed = [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
    draft = Draft(
        row.memory,
        tags=(*row.categories, *listed),
        # As its speaker, one user's memory neither repeats nor corrects another's.
        metadata=row.metadata | ({"speaker": row.user_id} if row.user_id else {}),
        said_at=row.updated_at or row.created_at,
        key=row.id and f"mem0:{id_for(row.id)}",  # So that a later update becomes a version.
    )
    return ImportRow(draft, "mem0")
