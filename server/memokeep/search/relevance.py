"""Decides whether a match is good enough to show. The less it was asked for, the higher the bar."""

from math import log1p

from memokeep.search import weights
from memokeep.search.query import Match

_LISTED_CLOSENESS = 0.15
_PACKED_CLOSENESS = 0.25
_LEADING_CLOSENESS = 0.35
_HINTED_CLOSENESS = 0.4
# The turn before it matches the query's tokens better by a fifth.
_FOLLOWS = 0.2 * weights.TURN["previous turn"] / weights.SCALE
_WITHIN_PERIOD = 0.95 * weights.MEMO_UNFITTED["date"] / weights.SCALE

# A prompt about the project is somewhat close to many memos, and a chance hit to one alone. So the
# best memo's closeness counts together with its support, the mean closeness of the best few, and
# with how much the prompt says. These are fitted on four model-written projects.
CONSULTED = 16
OFFERED = 3
_SUPPORTING = 8
_BAR, _SUPPORT, _ASKED = 1.22, 2.1, 0.176
# Without bounds, support would rise with the size of the store, and a long prompt always pass.
_LEAST_SUPPORT, _MOST_SUPPORT, _MOST_ASKED = 0.16, 0.3, 25
_PLAINLY_CLOSE, _CLOSE_ENOUGH_TO_FOLLOW = 0.5, 0.15
# Among a few memos the best are most of them, so support says nothing and each stands by itself.
_ALONE_WITH_A_WORD, _ALONE = 0.3, 0.36


def worth_listing(match: Match) -> bool:
    """Return whether a search should list a match: any that is not plainly unrelated.

    Its date or its neighbours may speak for it.
    """
    is_near = match.is_turn or (match.closeness or 0) >= _LISTED_CLOSENESS
    return is_near or stands_alone(match)


def stands_alone(match: Match) -> bool:
    """Return whether a turn matches by itself.

    Any small talk is a little close to any query, so the bar is higher than for a memo.
    """
    is_dated = match.reasons.get("date", 0) > _WITHIN_PERIOD
    return is_dated or match.shared > 0 or (match.closeness or 0) >= _PACKED_CLOSENESS


def may_answer(match: Match) -> bool:
    """Return whether to list a turn that shares no word with the query.

    The caller has found that its conversation does share one.
    """
    follows_a_match = match.reasons.get("previous turn", 0) >= _FOLLOWS
    return follows_a_match or stands_alone(match) or (match.closeness or 0) >= _LISTED_CLOSENESS


def worth_packing(match: Match) -> bool:
    """Return whether a match suits a context pack, or can be the memo that a description means."""
    if match.closeness is None:
        return match.coverage >= 1 / 3 or match.shared >= 2
    return match.closeness >= _PACKED_CLOSENESS or match.coverage >= 0.5


def worth_leading(match: Match) -> bool:
    """Return whether a memo should stand above turns and notes that score higher."""
    return match.coverage > 0.5 or (match.closeness or 0) >= _LEADING_CLOSENESS


def worth_hinting(match: Match) -> bool:
    """Return whether a match is a memo that a lasting sentence may repeat or change."""
    if match.closeness is None:
        return _shares_enough(match)
    return match.closeness >= _HINTED_CLOSENESS


def worth_offering(matches: list[Match], asked: float) -> list[Match]:
    """Return the matches to show with a prompt unasked, given the best `CONSULTED` of them.

    `asked` is the weight of the prompt's words.
    """
    best = matches[:OFFERED]
    if len(matches) < CONSULTED or all(match.closeness is None for match in best):
        return list(filter(_offered_alone, best))
    closest = max(match.closeness or 0 for match in best)
    support = sum(match.closeness or 0 for match in matches[:_SUPPORTING]) / _SUPPORTING
    support = min(max(support, _LEAST_SUPPORT), _MOST_SUPPORT)
    score = closest + _SUPPORT * support + _ASKED * log1p(min(asked, _MOST_ASKED))
    least = _CLOSE_ENOUGH_TO_FOLLOW if score >= _BAR else _PLAINLY_CLOSE
    return [
        match
        for match in best
        if (_shares_enough(match) if match.closeness is None else match.closeness >= least)
    ]


def _offered_alone(match: Match) -> bool:
    if match.closeness is None:
        return _shares_enough(match)
    return match.closeness >= (_ALONE_WITH_A_WORD if match.shared else _ALONE)


def _shares_enough(match: Match) -> bool:
    return match.coverage > 0.5 or (match.shared >= 2 and match.coverage >= 0.15)
