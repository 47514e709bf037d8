"""Ranks passages: analyzes the query, picks candidates, measures them, and adds up the signals."""

from typing import NamedTuple

import numpy as np

from memokeep.search import analyze, signals, weights
from memokeep.search.analyze import AnalyzedQuery
from memokeep.search.candidates import candidates
from memokeep.search.catalog import Catalog
from memokeep.search.query import Match, Query
from memokeep.search.signals import Signals
from memokeep.search.vectors import Floats, Model


class Measurement(NamedTuple):
    """An analyzed query, and the signals of its candidates."""

    query: AnalyzedQuery
    signals: Signals


def measure_candidates(
    catalog: Catalog, model: Model, query: Query, now: int
) -> Measurement | None:
    """Pick a query's candidates and measure their signals. Return None if nothing is visible."""
    view = catalog.view(query.filters, now)
    if not len(view.ids):
        return None
    analyzed = analyze.analyze_query(query, catalog, view, model, now)
    found = candidates(catalog, view, analyzed, query.limit)
    return Measurement(analyzed, signals.measure(catalog, model, analyzed, found))


def rank(catalog: Catalog, model: Model, query: Query, now: int) -> list[Match]:
    """Return the best passage of each of the best memos, best first."""
    measurement = measure_candidates(catalog, model, query, now)
    if measurement is None:
        return []
    analyzed, measured = measurement
    parts = _weighted(measured)
    table = np.stack(list(parts.values()), axis=1) / weights.SCALE
    scores = table.sum(1)
    ids = measured.passages
    # Equal scores go to the later said. Then only each memo's first passage is kept.
    order = np.lexsort((-ids, -catalog.said_at[ids], -scores.round(5)))
    firsts = np.unique(catalog.memo[ids[order]], return_index=True)[1]
    order = order[np.sort(firsts)][: query.limit]
    # Count the query's terms that each passage holds.
    shared = np.zeros(len(order), np.int32)
    for term in analyzed.terms:
        shared += term.is_in(ids[order])
    return [
        Match(
            measured.spans[at],
            float(scores[at]),
            float(measured.values["meaning"][at]) if measured.embedded[at] else None,
            float(measured.values["keywords"][at]),
            int(count),
            {name: part for name, part in zip(parts, table[at].tolist(), strict=True) if part},
            bool(measured.is_turn[at]),
        )
        for at, count in zip(order, shared, strict=True)
    ]


def _weighted(measured: Signals) -> dict[str, Floats]:
    """Return each signal's values times its weight, which differs for memos and turns."""
    values, is_turn = measured.values, measured.is_turn
    as_memo = weights.MEMO | weights.MEMO_UNFITTED
    parts = {name: values[name] * np.float32(weight) for name, weight in as_memo.items()}
    if not is_turn.any():
        return parts
    # Context orders turns among themselves. The best of them then stands where the best would as
    # a memo, so that context never lifts a turn over a memo that matches better.
    in_context = {name: values[name] * np.float32(weight) for name, weight in weights.TURN.items()}
    shift = np.sum(list(parts.values()), 0)[is_turn].max()
    in_context["being a turn"] = shift - np.sum(list(in_context.values()), 0)[is_turn].max()
    return {
        name: np.where(is_turn, in_context.get(name, 0), parts.get(name, 0)).astype(np.float32)
        for name in parts | in_context
    }
