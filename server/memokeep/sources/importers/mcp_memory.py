"""Imports the reference MCP memory server's file: entities with observations, and relations."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from memokeep.actions.transfer.importer import ImportRow
from memokeep.errors import Refused
from memokeep.memo import Draft
from memokeep.sources.fields import explain
from memokeep.sources.rows import Item, Lines, Row, SkippedRow, read_records
from memokeep.text import overlap

_TOOL = "mcp-memory"
_MARKER = "_aim"  # The type of the line that mcp-knowledge-graph begins its files with.


class _Entity(BaseModel):
    name: str = Field(min_length=1)
    kind: str = Field("", alias="entityType")
    observations: list[str] = []


class _Relation(BaseModel):
    source: str = Field(alias="from")
    to: str
    relation: str = Field(alias="relationType")


def is_record(fields: dict[str, Any]) -> bool:
    """Return whether a JSON object is a line of the server's file."""
    return fields.get("type") in ("entity", "relation", _MARKER) and "content" not in fields


def read(lines: Lines) -> Iterator[Row]:
    """Yield a row for each observation and each relation."""
    return read_records(lines, lambda number, fields: [Row(number, it) for it in _items(fields)])


def _items(fields: dict[str, Any]) -> list[Item]:
    if fields.get("type") == _MARKER:
        return [SkippedRow("the marker that begins the file", is_routine=True)]
    try:
        if fields.get("type") == "relation":
            drafts = [_relation(_Relation.model_validate(fields))]
        else:
            drafts = _observations(_Entity.model_validate(fields))
    except ValidationError as error:
        return [Refused(explain(error))]
    return [ImportRow(draft, _TOOL) for draft in drafts]


def _observations(entity: _Entity) -> list[Draft]:
    """Return a draft for each observation, led by the entity's name if it does not hold it."""
    name = entity.name
    said = [text for text in entity.observations if text.strip()] or [entity.kind or name]
    texts = [text if overlap.quotes(text, name) else f"{name}: {text}" for text in said]
    return [Draft(text, tags=(entity.kind,), metadata={"entity": name}) for text in texts]


def _relation(row: _Relation) -> Draft:
    link = {"from": row.source, "relation": row.relation, "to": row.to}
    return Draft(f"{row.source} {row.relation} {row.to}", metadata={"links": [link]})
