"""Thorough search: a cross-encoder reads the query beside each of the best passages."""

from typing import TYPE_CHECKING

from memokeep.search import weights
from memokeep.search.query import Match, Query
from memokeep.store import Store
from memokeep.text.passages import spoken

if TYPE_CHECKING:
    from memokeep.search.local_models import Reranker

_RERANKED = 24
_LOGIT_UNIT = 10  # Logits run from about -10 to 10, and the other signals from 0 to 1.

_Measured = tuple[Match, dict[str, float]]  # A match, and its signals by name.


def widened(query: Query) -> Query:
    """Return a query that asks for enough matches to rerank."""
    return query._replace(limit=max(query.limit, _RERANKED))


def reranked(store: Store, reranker: "Reranker", text: str, matches: list[Match]) -> list[Match]:
    """Order the best matches again, with the cross-encoder's logit as one more signal.

    Memos trade places and scores with memos, and turns with turns. The weights of the two kinds
    were fitted apart, so they cannot say whether a turn should pass a memo.
    """
    measured = measure(store, reranker, text, matches)
    memos = [(match, values) for match, values in measured if not match.is_turn]
    turns = [(match, values) for match, values in measured if match.is_turn]
    head = _reordered(memos, weights.THOROUGH_MEMO | weights.MEMO_UNFITTED)
    head += _reordered(turns, weights.THOROUGH_TURN)
    return sorted(head, key=lambda match: -match.score) + matches[_RERANKED:]


def measure(store: Store, reranker: "Reranker", text: str, matches: list[Match]) -> list[_Measured]:
    """Return each of the best matches with its signals, which include the cross-encoder's logit."""
    memos = store.memos.get([match.span.memo for match in matches[:_RERANKED]])
    head = [match for match in matches if match.span.memo in memos]
    passages = []
    for match in head:
        memo = memos[match.span.memo]
        passage = memo.content[match.span.start : match.span.stop]
        passages.append(spoken(passage, memo.metadata.get("speaker")))
    logits = reranker.scores(text, passages) if passages else []
    return [
        (match, _signals(match) | {"reranker": logit / _LOGIT_UNIT})
        for match, logit in zip(head, logits, strict=True)
    ]


def _signals(match: Match) -> dict[str, float]:
    """Return a match's signals as they were before the default weights were applied."""
    by_name = weights.TURN if match.is_turn else weights.MEMO | weights.MEMO_UNFITTED
    return {
        name: match.reasons.get(name, 0) * weights.SCALE / weight
        for name, weight in by_name.items()
    }


def _reordered(measured: list[_Measured], by_name: dict[str, float]) -> list[Match]:
    """Sort matches by their weighted signals, and give each the score of the place it takes."""

    def total(each: _Measured) -> float:
        return sum(weight * each[1][name] for name, weight in by_name.items())

    scores = [match.score for match, _ in measured]
    return [
        match._replace(score=score, reasons={**match.reasons, "reranker": score - match.score})
        for (match, _), score in zip(sorted(measured, key=total, reverse=True), scores, strict=True)
    ]
