"""Search by words alone, over the postings that the catalog keeps in memory.

It stands in for `keyword.py` in a process that has the catalog. On a year of turns SQLite takes
a tenth of a second for a query of thirty words, and this a millisecond.
"""

import numpy as np

from memokeep.search.analyze import Term, rarity
from memokeep.search.catalog import Catalog
from memokeep.search.keyword import search_terms
from memokeep.search.query import Match, Query, Ranking, SearchStatus

_SATURATION, _BY_LENGTH = 1.2, 0.75  # BM25's k1 and b.
_USUAL_LENGTH = 40  # Terms in a passage.
_PASSAGES_PER_MEMO = 5


def find(catalog: Catalog, query: Query, now: int) -> Ranking:
    """Rank by BM25 with each term counted once in a passage, and count each term's passages."""
    view, terms = catalog.view(query.filters, now), {}
    for term in search_terms(query.text):
        passages = catalog.passages_with(term, view)
        terms[term] = Term(passages, rarity(len(passages), len(view.ids)))
    counts = {term: len(found.passages) for term, found in terms.items()}
    if not (query.limit and any(counts.values())):
        return Ranking([], SearchStatus.COMPLETE, counts=counts)

    held = np.concatenate([term.passages for term in terms.values()])
    rarities = np.repeat([term.rarity for term in terms.values()], list(counts.values()))
    totals = np.bincount(held, rarities)
    ids = np.flatnonzero(totals)
    damping = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * catalog.length[ids] / _USUAL_LENGTH)
    scores = totals[ids] * (1 + _SATURATION) / (1 + damping)
    kept = min(_PASSAGES_PER_MEMO * query.limit, len(ids))
    best = np.argpartition(-scores, kept - 1)[:kept]
    best = best[np.lexsort((-ids[best], -scores[best]))]
    best = best[np.sort(np.unique(catalog.memo[ids[best]], return_index=True)[1])][: query.limit]

    spans = catalog.index.spans(ids[best].tolist())
    shared = np.bincount(held)[ids[best]]
    matches = [
        Match(spans[passage], score, None, count / len(terms), count, {"keywords": score})
        for passage, score, count in zip(
            ids[best].tolist(), scores[best].tolist(), shared.tolist(), strict=True
        )
    ]
    return Ranking(matches, SearchStatus.COMPLETE, counts=counts)
