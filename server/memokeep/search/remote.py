"""Both ends of a search that crosses the worker's socket."""

import json
from typing import Any

from memokeep.memo import Filter
from memokeep.search.query import Finder, Match, Query, Ranking, SearchStatus
from memokeep.store import Store
from memokeep.store.index import Span
from memokeep.system import ipc

# Long enough for a cold worker to load its model on a busy machine.
_SECONDS = 10


def through_worker(home: str, otherwise: Finder, seconds: float = _SECONDS) -> Finder:
    """Return a finder that asks the running worker, so that one model serves every process.

    If no worker answers, it uses `otherwise`.
    """

    def find(store: Store, query: Query) -> Ranking:
        reply = ipc.ask(home, "search", json.dumps(query).encode(), seconds)
        if reply is None:
            return otherwise(store, query)
        rows, status, *rest = json.loads(reply)
        matches = [Match(Span(*span), *fields) for span, *fields in rows]
        return Ranking(matches, SearchStatus(status), *rest)

    return find


def answer(store: Store, find: Finder, request: bytes) -> bytes:
    """Run a search in the worker, and return the reply.

    The reply is empty if a newer Memokeep sent fields that this one lacks. That one then searches
    for itself.
    """
    text, filters, *rest = json.loads(request)
    if len(filters) > len(Filter._fields) or 2 + len(rest) > len(Query._fields):
        return b""
    fields: list[Any] = [tuple(field) if isinstance(field, list) else field for field in filters]
    return json.dumps(find(store, Query(text, Filter(*fields), *rest))).encode()
