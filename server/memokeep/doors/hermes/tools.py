"""The tools that Hermes' model may call. The provider holds their descriptions."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from memokeep import clock
from memokeep.actions import forget, history, pack, recall, remember
from memokeep.actions.inject import brief
from memokeep.doors import records
from memokeep.doors.hermes.visitor import Visitor
from memokeep.doors.replies import for_agents
from memokeep.errors import Refused
from memokeep.memo import Draft, Memo, MemoType
from memokeep.rules import lines
from memokeep.search.query import Query
from memokeep.sources.fields import Kind, explain
from memokeep.sources.rows import given

Shape = TypeVar("Shape", bound=BaseModel)
_MEMO_TOKENS = 400


class _Search(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    query: str
    as_of: str = ""
    limit: int = 10


class _Remember(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    content: str
    type: Kind = MemoType.FACT
    replaces: str = ""


class _Named(BaseModel, extra="forbid"):
    id: str


def _search(visitor: Visitor, arguments: Mapping[str, Any]) -> object:
    asked = _read(_Search, arguments)
    with visitor.calling() as caller:
        wanted = recall.narrowed(caller, times={"as_of": asked.as_of})
        hits = recall.search(caller, Query(asked.query, wanted, asked.limit)).hits
    return {"results": [pack.line_of(hit, _MEMO_TOKENS, asked.query) for hit in hits]}


def _profile(visitor: Visitor, _: Mapping[str, Any]) -> object:
    with visitor.calling() as caller:
        found = brief.profile(caller)
    return {"profile": found.sections, "left_out": found.left_out}


def _remember(visitor: Visitor, arguments: Mapping[str, Any]) -> object:
    asked = _read(_Remember, arguments)
    replaces = (asked.replaces,) if asked.replaces else ()
    with visitor.calling() as caller:
        draft = Draft(asked.content, asked.type, everywhere=not replaces, replaces=replaces)
        return records.receipt(remember.remember(caller, draft))


def _forget(visitor: Visitor, arguments: Mapping[str, Any]) -> object:
    with visitor.calling() as caller:
        return {"forgotten": _line(forget.forget(caller, _read(_Named, arguments).id))}


def _history(visitor: Visitor, arguments: Mapping[str, Any]) -> object:
    with visitor.calling() as caller:
        versions = history.history(caller, _read(_Named, arguments).id).versions
    return {"versions": list(map(_line, versions))}


def _line(stored: Memo) -> str:
    memo = for_agents(stored)
    return lines.line(memo, lines.labels(memo, clock.now()), lines.clipped(memo, _MEMO_TOKENS))


def _read(shape: type[Shape], arguments: Mapping[str, Any]) -> Shape:
    try:
        return shape.model_validate(given(dict(arguments)))
    except ValidationError as error:
        raise Refused(explain(error)) from None


TOOLS: dict[str, Callable[[Visitor, Mapping[str, Any]], object]] = {
    "memokeep_search": _search,
    "memokeep_profile": _profile,
    "memokeep_remember": _remember,
    "memokeep_forget": _forget,
    "memokeep_history": _history,
}
