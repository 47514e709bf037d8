"""The tools that Hermes' model may call. Their descriptions are in `provider/schemas.py`."""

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

Arguments = TypeVar("Arguments", bound=BaseModel)
_MEMO_TOKENS = 400


class _SearchArguments(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    query: str
    as_of: str = ""
    limit: int = 10


class _RememberArguments(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    content: str
    type: Kind = MemoType.FACT
    replaces: str = ""


class _IdArguments(BaseModel, extra="forbid"):
    id: str


def _search(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    parsed = _parse(_SearchArguments, arguments)
    with speaker.open_caller() as caller:
        filters = search.build_filter(caller, times={"as_of": parsed.as_of})
        hits = search.search(caller, Query(parsed.query, filters, parsed.limit)).hits
    return {"results": [context_pack.format_hit(hit, _MEMO_TOKENS, parsed.query) for hit in hits]}


def _profile(speaker: Speaker, _: Mapping[str, Any]) -> object:
    with speaker.open_caller() as caller:
        found = brief.profile(caller)
    return {"profile": found.sections, "left_out": found.left_out}


def _remember(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    parsed = _parse(_RememberArguments, arguments)
    replaces = (parsed.replaces,) if parsed.replaces else ()
    with speaker.open_caller() as caller:
        draft = Draft(parsed.content, parsed.type, everywhere=not replaces, replaces=replaces)
        draft = draft._replace(is_type_given="type" in parsed.model_fields_set)
        return records.receipt(remember.remember(caller, draft))


def _forget(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    with speaker.open_caller() as caller:
        return {"forgotten": _line(forget.forget(caller, _parse(_IdArguments, arguments).id))}


def _history(speaker: Speaker, arguments: Mapping[str, Any]) -> object:
    with speaker.open_caller() as caller:
        versions = history.history(caller, _parse(_IdArguments, arguments).id).versions
    return {"versions": list(map(_line, versions))}


def _line(stored: Memo) -> str:
    memo = for_agents(stored)
    labels = memo_line.labels(memo, clock.now())
    return memo_line.line(memo, labels, memo_line.clipped(memo, _MEMO_TOKENS))


def _parse(model: type[Arguments], arguments: Mapping[str, Any]) -> Arguments:
    try:
        return model.model_validate(without_nulls(dict(arguments)))
    except ValidationError as error:
        raise Refused(explain(error)) from None


TOOLS: dict[str, Callable[[Speaker, Mapping[str, Any]], object]] = {
    "memokeep_search": _search,
    "memokeep_profile": _profile,
    "memokeep_remember": _remember,
    "memokeep_forget": _forget,
    "memokeep_history": _history,
}
