"""Imports Memokeep's own JSON Lines.

A row needs only `content`. A row that also has `history`, as an export's do, is restored as it was:
its id, project, origin and every state it has been in.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    model_validator,
)

from memokeep import clock, limits
from memokeep.actions.transfer.importer import ImportRow
from memokeep.actions.transfer.versions import ProjectRef, Version
from memokeep.errors import Refused
from memokeep.memo import (
    Action,
    Anchor,
    Change,
    CodeSnapshot,
    Draft,
    Memo,
    MemoType,
    Occurrence,
    Origin,
    State,
    StateChange,
    Status,
    Trigger,
    is_id,
)
from memokeep.sources.fields import Kind, Tags
from memokeep.sources.rows import Item, Lines, Row, RowWarning, convert, read_records, without_nulls
from memokeep.text import dates

_AMBIGUOUS_DATE = RowWarning(
    "A date such as 01/03/2026 is ambiguous, and was read with the month first. "
    "Write it like 2026-03-01."
)


def _check_id(text: str) -> str:
    if not is_id(text):
        raise ValueError("is not a Memokeep id")
    return text


def _parse_moment(text: object) -> int:
    try:
        return clock.moment(datetime.fromisoformat(str(text)))
    except OverflowError:  # pydantic reports only a ValueError as the field's fault.
        raise ValueError("is outside the years 1 to 9999") from None


Id = Annotated[str, AfterValidator(_check_id)]
TombstoneHash = Annotated[str, Field(pattern="^[0-9a-f]{20}$")]
Moment = Annotated[int, BeforeValidator(_parse_moment)]


class _Row(BaseModel):
    """The fields that any row may have."""

    content: str
    type: Kind = MemoType.FACT
    context: str = ""
    tags: Tags = ()
    metadata: dict[str, Any] = {}
    pinned: bool | None = None
    everywhere: bool = Field(False, validation_alias=AliasChoices("global"))
    said_at: str | None = None
    ttl: str | float | None = None
    key: str = ""
    current: bool = True


class _StateChange(BaseModel):
    change: Id
    action: Action
    at: Moment
    origin: Origin
    undoes: Id | None = None
    status: Status
    valid_from: Moment
    valid_to: Moment | None = None
    trust: float = Field(ge=0, le=1)
    pinned: bool = False
    replaced_by: Id | None = None
    due: Moment | None = None
    spell: int = Field(0, ge=0, lt=2**31)


class _Occurrence(BaseModel):
    turn: Id
    at: Moment


class _Exported(BaseModel):
    """The further fields of a row that an export wrote."""

    id: Id
    namespace: str = Field(min_length=1)
    said_at: Moment
    origin: Origin
    project: ProjectRef | None = None
    history: list[_StateChange] = Field(min_length=1)
    triggers: tuple[Trigger, ...] = ()
    branch: str = ""
    commit: str = Field("", pattern="^[0-9a-f]*$")
    anchors: tuple[Anchor, ...] = ()
    rivals: list[Id] = []
    occurrences: list[_Occurrence] = []
    read: bool = False
    # With a limit, pydantic also checks that it is valid Unicode.
    suspicion: str = Field("", max_length=limits.METADATA_CHARS)
    switched_off: list[ProjectRef] = []
    erased: list[tuple[Annotated[str, Field(max_length=200)], TombstoneHash]] = []

    @model_validator(mode="after")
    def _check_aliases(self) -> Self:
        if not all(project.aliases for project in (self.project, *self.switched_off) if project):
            raise ValueError("its project has no aliases")
        return self


def read(lines: Lines) -> Iterator[Row]:
    """Yield a row for each line, and a warning for each date that may have been misread."""
    return read_records(lines, _rows_of)


def _rows_of(number: int, fields: dict[str, Any]) -> Iterator[Row]:
    yield Row(number, item := parse_row(fields))
    if isinstance(item, ImportRow):
        said_at = fields.get("said_at") or item.draft.metadata.get("timestamp")
        if dates.is_ambiguous(str(said_at)):
            yield Row(number, _AMBIGUOUS_DATE)


def parse_row(fields: dict[str, Any]) -> Item:
    """Turn one JSON object into a draft, or into a whole version if it has a `history`."""
    if fields.get("history") is None:
        return convert(_Row, fields, lambda row: ImportRow(_draft(row)))
    return convert(
        _Row, fields, lambda row: _version(row, _Exported.model_validate(without_nulls(fields)))
    )


def _draft(row: _Row) -> Draft:
    if not row.current:
        raise Refused("It is no longer current, and has no `history`. Import the whole export.")
    return Draft(
        content=row.content,
        type=row.type,
        context=row.context,
        tags=row.tags,
        metadata=row.metadata,
        everywhere=row.everywhere,
        pinned=row.pinned,
        said_at=dates.period(row.said_at, clock.now()).first if row.said_at else None,
        ttl=None if row.ttl is None else dates.duration(row.ttl),
        key=row.key,
    )


def _version(row: _Row, exported: _Exported) -> Version:
    history = [
        StateChange(
            Change(entry.change, entry.action, entry.at, entry.origin, entry.undoes),
            State(project=None, **entry.model_dump(include=set(State._fields))),
        )
        for entry in exported.history
    ]
    memo = Memo(
        id=exported.id,
        namespace=exported.namespace,
        type=row.type,
        content=row.content,
        context=row.context,
        tags=row.tags,
        metadata=row.metadata,
        origin=exported.origin,
        said_at=exported.said_at,
        state=history[-1].state,
        key=row.key,
        triggers=exported.triggers,
        snapshot=CodeSnapshot(exported.branch, exported.commit, exported.anchors),
        suspicion=exported.suspicion,
    )
    return Version(
        memo,
        history,
        exported.project,
        exported.rivals,
        exported.erased,
        exported.switched_off,
        occurrences=[Occurrence(each.turn, each.at) for each in exported.occurrences],
        is_read=exported.read,
    )
