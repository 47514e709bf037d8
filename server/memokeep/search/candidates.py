"""Scores every visible passage cheaply, to pick the few that `signals` will measure."""

from functools import partial
from typing import NamedTuple

import numpy as np

from memokeep import clock
from memokeep.search.analyze import AnalyzedQuery
from memokeep.search.catalog import Catalog, Ids, Mask, Sketches, View
from memokeep.search.vectors import Floats, pooled_bytes, signs
from memokeep.store.vectors import Nearest
from memokeep.text.dates import Period

_POOL = 600
# The rough score foretells a memo's final one far better than a turn's.
_PICKED, _PICKED_WITH_TURNS = 30, 60
_BY_ONE_SIGNAL = 8
_WITH_NEIGHBOURS = 25
# For a store with a vector index: how many it is asked for, at most, and when not at all.
_NEAREST, _WIDEST, _FEW = 100, 1000, 2000
_BEYOND_NEAREST = 0.7  # A guess at the others' cosine, as a share of the least that it gave.
# Rough weights on the scale of a cosine. They only have to keep the right passage in the running.
_KEYWORDS, _NEIGHBOUR, _SPEAKER, _DATE, _LENGTH, _CUE = 0.8, 0.4, 0.3, 0.4, 0.15, 0.1
_USUAL_LENGTH = 20  # Terms in a turn.
_DATE_FADES = 7 * clock.DAY
_EARLY_FADES_FASTER = 3  # People tell of a thing after it happened, seldom before.


class Candidates(NamedTuple):
    """The passages picked for a query."""

    passages: Ids  # In order of id.
    keywords: Floats  # For every passage in the catalog: its share of the query's rarity.


def candidates(catalog: Catalog, view: View, query: AnalyzedQuery, limit: int) -> Candidates:
    """Pick the passages that may belong among a query's best `limit` memos."""
    keywords = np.zeros(catalog.size, np.float32)
    total_rarity = sum(term.rarity for term in query.terms)
    for passages, rarity in query.terms:
        keywords[passages] += rarity / total_rarity
    pooled = query.encoding.pooled
    visible, ids = view.mask, view.ids
    cosines = np.zeros(catalog.size, np.float32)
    if nearest := catalog.index.vectors.nearest_search():
        count = max(_NEAREST, 2 * limit)
        cosines[ids] = _indexed_cosines(nearest, catalog, visible, pooled, count)[ids]
    elif len(catalog.sketches):
        cosines[ids] = _estimated_cosines(view.sketches(catalog), pooled) * catalog.embedded[ids]
    text_scores = _KEYWORDS * keywords + cosines  # Both are 0 for a passage that is out of view.
    rough = text_scores[ids]
    if query.period:
        rough += _DATE * nearness(catalog.said_at[ids], query.period)
    if query.speakers:
        rough += _SPEAKER * (catalog.speaker[ids] == query.speakers[0])
    pool = _best(ids, rough, max(_POOL, 2 * limit))
    if catalog.conversation[pool].any():
        pool = _with_neighbours(catalog, visible, pool)
        rough = rough[np.searchsorted(ids, pool)] + _from_context(catalog, query, pool, text_scores)
        picked = [
            _best(pool, rough, max(_PICKED_WITH_TURNS, 2 * limit)),
            _with_neighbours(catalog, visible, _best(pool, rough, _WITH_NEIGHBOURS)),
        ]
    else:
        rough = rough[np.searchsorted(ids, pool)]
        picked = [_best(pool, rough, max(_PICKED, 2 * limit))]
    if len(set(catalog.memo[picked[0]].tolist())) < limit:
        # One long note may match in passage after passage, and is still only one result.
        order = np.argsort(-rough)
        firsts = order[np.unique(catalog.memo[pool[order]], return_index=True)[1]]
        picked.append(_best(pool[firsts], rough[firsts], limit))
    picked += [_best(pool, signal[pool], _BY_ONE_SIGNAL) for signal in (keywords, cosines)]
    return Candidates(np.unique(np.concatenate(picked)), keywords)


def _from_context(catalog: Catalog, query: AnalyzedQuery, pool: Ids, text_scores: Floats) -> Floats:
    """Return what each passage of the pool gains from its neighbours, length and cues."""
    beside = np.maximum(text_scores[catalog.before[pool]], text_scores[catalog.after[pool]])
    length = np.log1p(catalog.length[pool]) - np.log(_USUAL_LENGTH)
    as_turn = (
        _NEIGHBOUR * beside + _LENGTH * length + _CUE * np.sign(catalog.cues[pool] & query.cues)
    )
    # A memo has no neighbours, and must not lose its place to turns for that.
    return np.where(catalog.conversation[pool], as_turn, _NEIGHBOUR * text_scores[pool])


def nearness(said_at: Ids, period: Period) -> Floats:
    """Return how near each time is to a period: 1 within it, and fading outside it."""
    away = np.maximum((period.first - said_at) * _EARLY_FADES_FASTER, said_at - period.last)
    faded: Floats = np.exp(np.clip(away.astype(np.float32) / np.float32(-_DATE_FADES), -30, 0))
    return faded


def _indexed_cosines(
    nearest: Nearest, catalog: Catalog, visible: Mask, pooled: Floats, count: int
) -> Floats:
    """Return each passage's cosine with the query, from the database's vector index.

    That index knows no filter, so it is asked for more results, or else the visible passages are
    compared one by one.
    """
    visible_count = int(np.count_nonzero(visible))
    ask = partial(nearest, catalog.model, pooled_bytes(pooled))
    found: list[tuple[int, float]] = []
    if visible_count > _FEW:
        wider = count * int(np.count_nonzero(catalog.memo)) // visible_count
        if wider <= _WIDEST:
            found = [row for row in ask(wider, None) if visible[row[0]]]
    if len(found) < count // 4:  # What is nearest lies out of view.
        found = ask(_POOL + count, np.flatnonzero(visible).tolist())
    cosines = np.zeros(catalog.size, np.float32)
    if found:
        passages, values = zip(*found, strict=True)
        cosines[catalog.embedded] = min(values) * _BEYOND_NEAREST
        cosines[list(passages)] = values
    return cosines


def _estimated_cosines(sketches: Sketches, pooled: Floats) -> Floats:
    """Estimate each passage's cosine with the query from their sign bits.

    The share of signs that differ gives the angle, whose cosine is about linear here.
    """
    differing = np.zeros(len(sketches[0]), np.uint16)
    for stored, word in zip(sketches, signs(pooled), strict=False):
        differing += np.bitwise_count(stored ^ word)
    angle = differing.astype(np.float32) * np.float32(np.pi / len(pooled))
    return np.asarray(np.float32(np.pi / 2) - angle, np.float32)


def _best(passages: Ids, scores: Floats, count: int) -> Ids:
    if len(passages) <= count:
        return passages
    return passages[np.argpartition(scores, -count)[-count:]]


def _with_neighbours(catalog: Catalog, visible: Mask, passages: Ids) -> Ids:
    around = np.unique(
        np.concatenate([passages, catalog.before[passages], catalog.after[passages]])
    )
    return np.compress(visible[around], around)
