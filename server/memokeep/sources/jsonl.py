"""Reading Memokeep's JSON Lines.

A row needs only `content`. A row that also has `history`, as an export's do, is restored as it
was: its id, project, origin and every state it has been in.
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
from memokeep.sources.rows import Item, Lines, Row, converted, given, one_to_a_line
from memokeep.text import dates


def _id(text: str) -> str:
    if not is_id(text):
        raise ValueError("is not a Memokeep id")
    return text


def _moment(text: object) -> int:
    try:
        return clock.moment(datetime.fromisoformat(str(text)))
    except OverflowError:  # pydantic reports only a ValueError as the field's fault.
        raise ValueError("is outside the years 1 to 9999") from None


Id = Annotated[str, AfterValidator(_id)]
Mark = Annotated[str, Field(pattern="^[0-9a-f]{20}$")]
Moment = Annotated[int, BeforeValidator(_moment)]


class _Row(BaseModel):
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


class _Step(BaseModel):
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


class _Past(BaseModel):
    id: Id
    namespace: str = Field(min_length=1)
    said_at: Moment
    origin: Origin
    project: ProjectRef | None = None
    history: list[_Step] = Field(min_length=1)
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
    erased: list[tuple[Annotated[str, Field(max_length=200)], Mark]] = []

    @model_validator(mode="after")
    def _can_be_placed(self) -> Self:
        if not all(place.aliases for place in (self.project, *self.switched_off) if place):
            raise ValueError("its project has no aliases")
        return self


def read(lines: Lines) -> Iterator[Row]:
    return one_to_a_line(lines, item)


def item(fields: dict[str, Any]) -> Item:
    if fields.get("history") is None:
        return converted(_Row, fields, lambda row: ImportRow(_draft(row)))
    return converted(_Row, fields, lambda row: _version(row, _Past.model_validate(given(fields))))


def _draft(row: _Row) -> Draft:
    if not row.current:
        raise Refused("It is no longer current, and has no `history`. Import the whole export.")
    return Draft(
        *(row.content, row.type, row.context, row.tags, row.metadata, row.everywhere, row.pinned),
        said_at=dates.period(row.said_at, clock.now()).first if row.said_at else None,
        ttl=None if row.ttl is None else dates.duration(row.ttl),
        key=row.key,
    )


def _version(row: _Row, past: _Past) -> Version:
    steps = [
        StateChange(
            Change(s.change, s.action, s.at, s.origin, s.undoes),
            State(project=None, **s.model_dump(include=set(State._fields))),
        )
        for s in past.history
    ]
    described = (row.type, row.content, row.context, row.tags, row.metadata)
    memo = Memo(past.id, past.namespace, *described, past.origin, past.said_at, steps[-1].state)
    grounding = CodeSnapshot(past.branch, past.commit, past.anchors)
    memo = memo._replace(key=row.key, triggers=past.triggers, snapshot=grounding)
    memo = memo._replace(suspicion=past.suspicion)
    return Version(
        *(memo, steps, past.project, past.rivals, past.erased, past.switched_off),
        occurrences=[Occurrence(each.turn, each.at) for each in past.occurrences],
        is_read=past.read,
    )
