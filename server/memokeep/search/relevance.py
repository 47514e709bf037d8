"""Whether a match is good enough to show. The less a reader asked for it, the higher the bar."""

from memokeep.search import weights
from memokeep.search.query import Match

_LISTED_CLOSENESS = 0.15
_PACKED_CLOSENESS = 0.25
_LEADING_CLOSENESS = 0.35
_HINTED_CLOSENESS = 0.4
# The turn before it matches the query's tokens better by a fifth.
_FOLLOWS = 0.2 * weights.TURN["previous turn"] / weights.SCALE
_WITHIN_PERIOD = 0.95 * weights.MEMO_UNFITTED["date"] / weights.SCALE

# A prompt about the project is somewhat close to many memos, and a chance hit to one alone. So a
# memo's own closeness counts together with its support, the mean closeness of the best few. These
# are fitted on tests/cases/prompts.jsonl; `bench/quality.py` measures them.
CONSULTED = 8
OFFERED = 3
_BAR = 0.485
_BAR_ONCE_SPEAKING = 0.37
# Without bounds, support would rise with the size of the store.
_LEAST_SUPPORT, _MOST_SUPPORT = 0.16, 0.26


def worth_listing(match: Match) -> bool:
    """For a search: anything but a plain stranger. Its date or neighbours may speak for it."""
    is_near = match.is_turn or (match.closeness or 0) >= _LISTED_CLOSENESS
    return is_near or stands_alone(match)


def stands_alone(match: Match) -> bool:
    """For a turn. Any small talk is a little close to any query, so the bar is higher."""
    is_dated = match.reasons.get("date", 0) > _WITHIN_PERIOD
    return is_dated or match.shared > 0 or (match.closeness or 0) >= _PACKED_CLOSENESS


def may_answer(match: Match) -> bool:
    """For a turn that shares no word with the query, in a conversation that does."""
    follows_a_match = match.reasons.get("previous turn", 0) >= _FOLLOWS
    return follows_a_match or stands_alone(match) or (match.closeness or 0) >= _LISTED_CLOSENESS


def worth_packing(match: Match) -> bool:
    """For a context pack, or a memo meant by a description."""
    if match.closeness is None:
        return match.coverage >= 1 / 3 or match.shared >= 2
    return match.closeness >= _PACKED_CLOSENESS or match.coverage >= 0.5


def worth_leading(match: Match) -> bool:
    """For a memo to stand above turns and notes that score higher."""
    return match.coverage > 0.5 or (match.closeness or 0) >= _LEADING_CLOSENESS


def worth_hinting(match: Match) -> bool:
    """For the memo that a lasting sentence may repeat or change."""
    if match.closeness is None:
        return _shares_enough(match)
    return match.closeness >= _HINTED_CLOSENESS


def worth_offering(matches: list[Match]) -> list[Match]:
    """For a prompt, where nobody asked. Give it the best `CONSULTED` matches."""
    support = sum(match.closeness or 0 for match in matches) / CONSULTED
    support = min(max(support, _LEAST_SUPPORT), _MOST_SUPPORT)

    def clearing(bar: float) -> list[Match]:
        return [
            match
            for match in matches[:OFFERED]
            if (
                _shares_enough(match)
                if match.closeness is None
                else match.closeness + support >= bar
            )
        ]

    return clearing(_BAR) and clearing(_BAR_ONCE_SPEAKING)


def _shares_enough(match: Match) -> bool:
    return match.coverage > 0.5 or (match.shared >= 2 and match.coverage >= 0.15)
