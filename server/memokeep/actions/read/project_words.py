"""Weighing words by how rare they are in one project, where its own names are everyday words."""

from collections.abc import Iterable
from functools import cached_property
from math import log

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import TURNS_AND_NOTES
from memokeep.rules import subjects

_SMOOTHING = 600  # Turns. In a young project, a few uses do not make a word common.
_WEIGHTLESS_FROM = log(4.5)  # A word in one turn of 4.5 weighs nothing.
_MOST_COUNTED = 500


class ProjectWords:
    """The rarity of words in a project's history. It caches, so make one for each request."""

    def __init__(self, caller: Caller) -> None:
        self._store = caller.store
        self._filters = caller.here._replace(types=TURNS_AND_NOTES)
        self._known: dict[str, float] = {}

    def weight(self, terms: Iterable[str]) -> float:
        """Return how much some stems say together. None weighs more than it does in general."""
        return round(sum(map(self._rarity, terms)), 1)

    def _rarity(self, term: str) -> float:
        general = subjects.rarity(term)
        if general > 1 and term not in self._known:
            uses = self._store.index.count_with(term, self._filters, clock.now(), _MOST_COUNTED)
            local = log((self._size + _SMOOTHING) / max(uses, 1)) - _WEIGHTLESS_FROM
            self._known[term] = min(general, max(local, 0))
        return self._known.get(term, general)

    @cached_property
    def _size(self) -> int:
        return sum(self._store.memos.count(self._filters, clock.now()).values())
