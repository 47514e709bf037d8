"""Thorough search: a cross-encoder reads the query beside each of the best passages."""

from typing import TYPE_CHECKING

from memokeep.search import weights
from memokeep.search.query import Match, Query
from memokeep.store import Store
from memokeep.text.passages import spoken

if TYPE_CHECKING:
    from memokeep.search.local_models import Reranker

_RERANKED = 24


def widened(query: Query) -> Query:
    """Return a query that asks for enough matches to rerank."""
    return query._replace(limit=max(query.limit, _RERANKED))


def reranked(store: Store, reranker: "Reranker", text: str, matches: list[Match]) -> list[Match]:
    """Add the cross-encoder's score to the best matches, and sort those again."""
    memos = store.memos.get([match.span.memo for match in matches[:_RERANKED]])
    head = [match for match in matches if match.span.memo in memos]
    passages = []
    for match in head:
        memo = memos[match.span.memo]
        passage = memo.content[match.span.start : match.span.stop]
        passages.append(spoken(passage, memo.metadata.get("speaker")))
    logits = reranker.scores(text, passages) if passages else []
    # Counted from the lowest, so that no reranked match falls below one that was not.
    gains = [(logit - min(logits)) * weights.CROSS_ENCODER / weights.SCALE for logit in logits]
    head = [
        match._replace(score=match.score + gain, reasons={**match.reasons, "reranker": gain})
        for match, gain in zip(head, gains, strict=True)
    ]
    return sorted(head, key=lambda match: -match.score) + matches[_RERANKED:]
