"""The operations of the JSON API.

Each function's name is its operationId in the OpenAPI document, and its docstring is the summary
there. A write's reply is kept for retries, so it holds no memo's text.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel

from memokeep import clock
from memokeep.actions.admin import api_keys
from memokeep.actions.caller import Caller
from memokeep.actions.edit import forget, trust
from memokeep.actions.erase import erase
from memokeep.actions.read import history
from memokeep.actions.read import search as searching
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
    """One route of the JSON API."""

    method: str
    path: str
    handler: Callable[[Caller, Any, str], Record]  # Given the parsed request and the path's id.
    request_schema: type[schemas.Asked]
    reply_schema: type[BaseModel]
    writes: bool


def store(caller: Caller, request: schemas.NewMemo, _: str) -> Record:
    """Store a memo. A correction replaces the one that it corrects."""
    api_keys.check_namespace(caller.namespace, request.namespace)
    draft = Draft(
        content=request.content,
        type=request.type,
        is_type_given="type" in request.model_fields_set,
        context=request.context,
        tags=request.tags,
        metadata=request.metadata,
        everywhere=request.everywhere,
        pinned=request.pinned,
        key=request.key,
        ttl=None if request.ttl is None else dates.duration(request.ttl),
        replaces=(request.replaces,) if request.replaces else (),
    )
    return records.receipt(remember.remember(caller, draft))


def store_batch(caller: Caller, request: schemas.Batch, _: str) -> Record:
    """Store several memos in order. One that is refused does not stop the others."""

    def try_to_store(memo: schemas.NewMemo) -> Record:
        try:
            return store(caller, memo, "")
        except Refused as error:
            return {"error": str(error)}

    return {"results": list(map(try_to_store, request.memos))}


def search(caller: Caller, request: schemas.Search, _: str) -> Record:
    """Search by meaning and keyword."""
    filters = searching.build_filter(
        caller,
        all_projects=request.all_projects,
        types=request.types,
        tags=request.tags,
        times={"as_of": request.as_of},
    )
    return records.results(searching.search(caller, Query(request.query, filters, request.limit)))


def get(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """One version of a memo, whatever became of it."""
    return records.memo(for_agents(searching.retrieve(caller, memo_id)[0]))


def get_history(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """Every version of a memo, and who changed it when."""
    found = for_agents(history.history(caller, caller.memo(memo_id).id))
    return {"versions": records.memos(found.versions), "changes": records.events(found.events)}


def give_feedback(caller: Caller, request: schemas.Feedback, memo_id: str) -> Record:
    """Trust a memo more, or less."""
    if request.verdict == "confirm":
        return _standing(trust.confirm(caller, memo_id))
    return _standing(trust.reject(caller, memo_id))


def forget_memo(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """Hide a memo. It can be reverted."""
    return _standing(forget.forget(caller, memo_id))


def preview_erase(caller: Caller, _: schemas.Asked, memo_id: str) -> Record:
    """What erasing a memo would destroy, and the near paraphrases that would remain."""
    found = for_agents(erase.preview(caller, memo_id))
    return {"erased": records.memos(found.memos), "paraphrases": records.memos(found.paraphrases)}


def erase_memo(caller: Caller, request: schemas.Erase, memo_id: str) -> Record:
    """Destroy a memo, all its versions and the replies to it for good."""
    erased = erase.delete(caller, memo_id, *request.also)
    duplicates = erase.remaining_duplicates(caller, erased)
    return {"erased": [memo.id for memo in erased], "twins": duplicates}


def _standing(memo: Memo) -> Record:
    return {"id": memo.id, "status": memo.status_at(clock.now()), "trust": memo.state.trust}


_MEMO_PATH = "/v1/memos/{id}"
OPERATIONS = (
    Operation("POST", "/v1/memos", store, schemas.NewMemo, schemas.Receipt, True),
    Operation("POST", "/v1/memos/batch", store_batch, schemas.Batch, schemas.Receipts, True),
    Operation("POST", "/v1/search", search, schemas.Search, schemas.Results, False),
    Operation("GET", _MEMO_PATH, get, schemas.Asked, schemas.Memo, False),
    Operation("GET", f"{_MEMO_PATH}/history", get_history, schemas.Asked, schemas.History, False),
    Operation(
        "POST", f"{_MEMO_PATH}/feedback", give_feedback, schemas.Feedback, schemas.Standing, True
    ),
    Operation("POST", f"{_MEMO_PATH}/forget", forget_memo, schemas.Asked, schemas.Standing, True),
    Operation(
        "GET",
        f"{_MEMO_PATH}/erase-preview",
        preview_erase,
        schemas.Asked,
        schemas.ErasePreview,
        False,
    ),
    Operation("POST", f"{_MEMO_PATH}/erase", erase_memo, schemas.Erase, schemas.Erased, True),
)
