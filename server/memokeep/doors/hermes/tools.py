"""The tools that Hermes' model may call. The provider holds their descriptions."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from memokeep import clock
from memokeep.actions.edit import forget
from memokeep.actions.inject import brief
from memokeep.actions.read import context_pack, history, search
from memokeep.actions.write import remember
from memokeep.doors.hermes.speaker import Speaker
from memokeep.doors.render import records
from memokeep.doors.render.replies import for_agents
from memokeep.errors import Refused
from memokeep.memo import Draft, Memo, MemoType
from memokeep.search.query import Query
from memokeep.sources.fields import Kind, explain
from memokeep.sources.rows import without_nulls
from memokeep.text import memo_line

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


def _search(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    asked = _read(_Search, arguments)
    with speaker.open_caller() as caller:
        filters = search.build_filter(caller, times={"as_of": asked.as_of})
        hits = search.search(caller, Query(asked.query, filters, asked.limit)).hits
    return {"results": [context_pack.format_hit(hit, _MEMO_TOKENS, asked.query) for hit in hits]}


def _profile(speaker: Speaker, _: Mapping[str, Any]) -> object:
    with speaker.open_caller() as caller:
        found = brief.profile(caller)
    return {"profile": found.sections, "left_out": found.left_out}


def _remember(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    asked = _read(_Remember, arguments)
    replaces = (asked.replaces,) if asked.replaces else ()
    with speaker.open_caller() as caller:
        draft = Draft(asked.content, asked.type, everywhere=not replaces, replaces=replaces)
        return records.receipt(remember.remember(caller, draft))


def _forget(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    with speaker.open_caller() as caller:
        return {"forgotten": _line(forget.forget(caller, _read(_Named, arguments).id))}


def _history(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    with speaker.open_caller() as caller:
        versions = history.history(caller, _read(_Named, arguments).id).versions
    return {"versions": list(map(_line, versions))}


def _line(stored: Memo) -> str:
    memo = for_agents(stored)
    return memo_line.line(
        memo, memo_line.labels(memo, clock.now()), memo_line.clipped(memo, _MEMO_TOKENS)
    )


def _read(shape: type[Shape], arguments: Mapping[str, Any]) -> Shape:
    try:
        return shape.model_validate(without_nulls(dict(arguments)))
    except ValidationError as error:
        raise Refused(explain(error)) from None


TOOLS: dict[str, Callable[[Speaker, Mapping[str, Any]], object]] = {
    "memokeep_search": _search,
    "memokeep_profile": _profile,
    "memokeep_remember": _remember,
    "memokeep_forget": _forget,
    "memokeep_history": _history,
}
