"""Ordering passages: candidates from keywords and sketches, then a weighted sum of signals."""

import numpy as np

from memokeep.search.catalog import Catalog
from memokeep.search.embedder import Embedder, signs
from memokeep.search.keyword import search_terms
from memokeep.search.query import Match, Query, best_per_memo
from memokeep.store.index import Span

_CANDIDATES = 60


def rank(catalog: Catalog, embedder: Embedder, query: Query, now: int) -> list[Match]:
    mask = catalog.visible(query.wanted, now)
    total = int(mask.sum())
    if not total:
        return []
    keywords = np.zeros(catalog.size, np.float32)
    shared = np.zeros(catalog.size, np.int32)
    whole = 0.0
    for term in search_terms(query.text):
        ids = catalog.holding(term)
        ids = ids[mask[ids]]
        rarity = float(np.log(1 + (total - len(ids) + 0.5) / (len(ids) + 0.5)))
        keywords[ids] += rarity
        shared[ids] += 1
        whole += rarity
    keywords /= whole or 1
    (encoding,) = embedder.encode([query.text])
    near = (
        -np.bitwise_count(catalog.sketches ^ signs(encoding.pooled)[:, None]).sum(0, np.int32)
        if len(catalog.sketches)
        else shared
    )
    seen = np.flatnonzero(mask)
    most = max(_CANDIDATES, query.limit)
    picked = {int(i) for by in (keywords, near) for i in seen[np.argsort(-by[seen])[:most]]}
    matches = []
    for passage, memo, start, stop, _, pooled, _ in catalog.index.candidates(
        catalog.model, sorted(picked)
    ):
        close = (
            float(np.frombuffer(pooled, np.float16).astype(np.float32) @ encoding.pooled)
            if pooled
            else None
        )
        reasons = {"keywords": float(keywords[passage]), "meaning": close or 0.0}
        matches.append(
            Match(
                Span(memo, start, stop),
                sum(reasons.values()),
                close,
                float(keywords[passage]),
                int(shared[passage]),
                reasons,
            )
        )
    return best_per_memo(sorted(matches, key=lambda match: -match.score), query.limit)
