"""Weighing words by how rare they are in one project, where its own names are everyday words."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import log

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import TURNS_AND_NOTES, Filter
from memokeep.rules import subjects
from memokeep.search.keyword import MOST_TERMS
from memokeep.search.query import Query
from memokeep.store import Store

_SMOOTHING = 600  # Turns. In a young project, a few uses do not make a word common.
_GROWTH = 0.01  # Words are counted again once the history has grown by this share.
_WEIGHTLESS_FROM = log(4.5)  # A word in one turn of 4.5 weighs nothing.


class ProjectWords:
    """The rarity of words in a project's history. Make one for each request."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._filters = caller.here._replace(types=TURNS_AND_NOTES)

    def weight(self, terms: Iterable[str]) -> float:
        """Return how much some stems say together. None weighs more than it does in general."""
        general = {term: subjects.rarity(term) for term in terms}
        unknown = [
            term for term, rarity in general.items() if rarity > 1 and term not in self._known
        ]
        for start in range(0, len(unknown), MOST_TERMS):
            page = unknown[start : start + MOST_TERMS]
            query = Query(" ".join(page), self._filters, 0, is_by_keyword=True)
            counts = self._caller.find(self._caller.store, query).counts
            for term in page:
                local = log((self._size + _SMOOTHING) / max(counts.get(term, 0), 1))
                self._known[term] = min(general[term], max(local - _WEIGHTLESS_FROM, 0))
        return round(sum(self._known.get(term, rarity) for term, rarity in general.items()), 1)

    @cached_property
    def _known(self) -> dict[str, float]:
        """Return the weights that this process has worked out for a history of about this size."""
        return _cached_weights(
            self._caller.store, self._filters, int(log(self._size + 1) / _GROWTH)
        )

    @cached_property
    def _size(self) -> int:
        return sum(self._caller.store.memos.count(self._filters, clock.now()).values())


@lru_cache(maxsize=8)
def _cached_weights(store: Store, filters: Filter, size_step: int) -> dict[str, float]:
    """Return the table that all requests with these arguments fill in and share."""
    return {}
