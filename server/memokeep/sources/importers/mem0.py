"""Imports mem0's memories, from the saved output of its `get_all`."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator
from pydantic.alias_generators import to_camel

from memokeep import clock
from memokeep.actions.transfer.importer import ImportRow
from memokeep.memo import Draft, id_for
from memokeep.sources.fields import Moment, Name, Object, Tags
from memokeep.sources.rows import Item, Lines, Row, RowWarning, SkippedRow, convert, read_json_lines


class _Memory(BaseModel):
    # Its TypeScript clients write the names in camel case.
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    memory: str
    id: Name = ""
    metadata: Object = {}
    categories: Tags = ()
    user_id: Name = ""
    created_at: Moment = None
    updated_at: Moment = None
    expiration_date: Moment = None

    @field_validator("expiration_date", mode="before")
    @classmethod
    def _end_of_day(cls, value: object) -> object:
        """In mem0 a memory lasts through the day that it expires on, in UTC."""
        if value and not re.match(r"\d{4}-\d\d-\d\d", str(value)):
            raise ValueError("is not a date like 2026-03-01")
        return f"{value}T23:59:59Z" if len(str(value)) == len("2026-03-01") else value


def is_record(fields: dict[str, Any]) -> bool:
    """Return whether a JSON object is one of mem0's memories."""
    return "memory" in fields and "content" not in fields


def read(lines: Lines) -> Iterator[Row]:
    """Yield a row for each memory."""
    return read_json_lines(lines, lambda fields: convert(_Memory, fields, _import_row))


def left_out(document: object) -> Iterator[Row]:
    """Yield a row for each thing that the saved output has, or points to, beside its memories."""
    if isinstance(document, dict) and "results" in document:
        if document.get("next"):
            more = "This is one page of mem0's memories. Save the `next` page, and import it too."
            yield Row(0, RowWarning(more))
        if isinstance(relations := document.get("relations"), list):
            yield from (Row(0, SkippedRow("relations of mem0's graph")) for _ in relations)


def _import_row(row: _Memory) -> Item:
    tags = row.metadata.get("tags")
    own_tags = [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
    said_at, end = row.updated_at or row.created_at, row.expiration_date
    draft = Draft(
        row.memory,
        tags=(*row.categories, *own_tags),
        # As its speaker, one user's memory neither repeats nor corrects another's.
        metadata=row.metadata | ({"speaker": row.user_id} if row.user_id else {}),
        said_at=said_at,
        ttl=max(end, said_at or end) - clock.now() if end else None,  # Negative once it is over.
        # With a key, a later update becomes a version.
        key=f"mem0:{id_for(row.id)}" if row.id else "",
    )
    return ImportRow(draft, "mem0")
