"""What is asked of a search and what comes back, whichever process answers."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from memokeep.memo import Filter
from memokeep.store import Store
from memokeep.store.index import Span


class Query(NamedTuple):
    text: str
    filters: Filter
    limit: int
    thorough: bool = False
    is_being_typed: bool = False  # So its last word may be only the start of one.


class Match(NamedTuple):
    """The best passage of one memo.

    `score` orders the matches of one query. `closeness` and `coverage` compare across queries, so
    they say whether a match is worth showing at all.
    """

    span: Span
    score: float
    closeness: float | None  # In meaning: 0 for strangers, 1 for the same. None without a model.
    coverage: float  # The share of the query's terms that it holds, rare ones counting more.
    shared: int  # How many terms that is.
    reasons: Mapping[str, float]  # What each signal added to the score.


class Ranking(NamedTuple):
    matches: list[Match]
    by_meaning: bool
    notice: str = ""  # What the search had to do without.


Finder = Callable[[Store, Query], Ranking]


def best_per_memo(matches: list[Match], limit: int) -> list[Match]:
    best: dict[str, Match] = {}
    for match in matches:
        best.setdefault(match.span.memo, match)
    return list(best.values())[:limit]
