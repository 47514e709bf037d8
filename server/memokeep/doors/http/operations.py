"""What each route of the JSON API does. A write's reply is kept for retries, so it has no text."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel

from memokeep import clock
from memokeep.actions.admin import api_keys
from memokeep.actions.caller import Caller
from memokeep.actions.edit import forget, trust
from memokeep.actions.erase import erase
from memokeep.actions.read import history
from memokeep.actions.read.search import build_filter, retrieve
from memokeep.actions.read.search import search as search_memos
from memokeep.actions.write import remember
from memokeep.doors.http import schemas
from memokeep.doors.render import records
from memokeep.doors.render.records import Record
from memokeep.doors.render.replies import for_agents
from memokeep.errors import Refused
from memokeep.memo import Draft, Memo
from memokeep.search.query import Query
from memokeep.text import dates


class Operation(NamedTuple):
    method: str
    path: str
    do: Callable[[Caller, Any, str], Record]  # Given the request's fields, and the path's id.
    asked: type[schemas.Asked]
    reply: type[BaseModel]
    writes: bool


def store(caller: Caller, asked: schemas.NewMemo, _: str) -> Record:
    """Store a memo. A correction replaces the one that it corrects."""
    api_keys.check_namespace(caller.namespace, asked.namespace)
    described = (asked.content, asked.type, asked.context, asked.tags, asked.metadata)
    draft = Draft(*described, asked.everywhere, asked.pinned, key=asked.key)._replace(
        ttl=None if asked.ttl is None else dates.duration(asked.ttl),
        replaces=(asked.replaces,) if asked.replaces else (),
    )
    return records.receipt(remember.remember(caller, draft))


def store_batch(caller: Caller, asked: schemas.Batch, _: str) -> Record:
    """Store several memos in order. One that is refused does not stop the others."""

    def attempt(memo: schemas.NewMemo) -> Record:
        try:
            return store(caller, memo, "")
        except Refused as error:
            return {"error": str(error)}

    return {"results": list(map(attempt, asked.memos))}


def search(caller: Caller, asked: schemas.Search, _: str) -> Record:
    """Search by meaning and keyword."""
    filters = build_filter(
        caller,
        all_projects=asked.all_projects,
        types=asked.types,
        tags=asked.tags,
        times={"as_of": asked.as_of},
    )
    return records.results(search_memos(caller, Query(asked.query, filters, asked.limit)))


def get(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """One version of a memo, whatever became of it."""
    return records.memo(for_agents(retrieve(caller, memo_id)[0]))


def get_history(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """Every version of a memo, and who changed it when."""
    found = for_agents(history.history(caller, caller.memo(memo_id).id))
    return {"versions": records.memos(found.versions), "changes": records.events(found.events)}


def give_feedback(caller: Caller, asked: schemas.Feedback, memo_id: str) -> Record:
    """Trust a memo more, or less."""
    return _standing(
        (trust.confirm if asked.verdict == "confirm" else trust.reject)(caller, memo_id)
    )


def forget_memo(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """Hide a memo. It can be reverted."""
    return _standing(forget.forget(caller, memo_id))


def erase_memo(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """Destroy a memo and all its versions for good."""
    gone = erase.delete(caller, memo_id)
    return {"erased": [memo.id for memo in gone], "twins": erase.remaining_duplicates(caller, gone)}


def _standing(memo: Memo) -> Record:
    return {"id": memo.id, "status": memo.status_at(clock.now()), "trust": memo.state.trust}


_MEMO = "/v1/memos/{id}"
OPERATIONS = (
    Operation("POST", "/v1/memos", store, schemas.NewMemo, schemas.Receipt, True),
    Operation("POST", "/v1/memos/batch", store_batch, schemas.Batch, schemas.Receipts, True),
    Operation("POST", "/v1/search", search, schemas.Search, schemas.Results, False),
    Operation("GET", _MEMO, get, schemas.Asked, schemas.Memo, False),
    Operation("GET", f"{_MEMO}/history", get_history, schemas.Asked, schemas.History, False),
    Operation("POST", f"{_MEMO}/feedback", give_feedback, schemas.Feedback, schemas.Standing, True),
    Operation("POST", f"{_MEMO}/forget", forget_memo, schemas.Asked, schemas.Standing, True),
    Operation("POST", f"{_MEMO}/erase", erase_memo, schemas.Asked, schemas.Erased, True),
)
