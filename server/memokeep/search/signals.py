"""Measures each candidate. Every signal is one number per passage, mostly from 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memokeep import clock
from memokeep.search import vectors
from memokeep.search.analyze import AnalyzedQuery, rarity
from memokeep.search.answer_cues import Cue
from memokeep.search.candidates import Candidates, nearness
from memokeep.search.catalog import Catalog, Ids, Mask
from memokeep.search.vectors import Floats, Model
from memokeep.store.index import Span

_HALF_AS_RECENT = 30 * clock.DAY
_CHANCE_MATCH = 0.3  # About the best cosine that a token finds among unrelated ones.
_SATURATION = 1.2  # BM25's k1.
# A token's best cosine in a passage, as a base and a slope on its cosine with the pooled vector.
# Fitted by least squares on LoCoMo's turns of over 40 tokens.
_WITH_WORD, _WITHOUT_WORD = (0.39, 0.6), (0.13, 0.77)


class Signals(NamedTuple):
    """The candidates' signals by name. Every array is in the order of `passages`."""

    passages: Ids
    spans: list[Span]
    values: dict[str, Floats]
    embedded: Mask
    is_turn: Mask


def measure(
    catalog: Catalog, model: Model, query: AnalyzedQuery, candidates: Candidates
) -> Signals:
    """Measure every signal of every candidate."""
    ids = candidates.passages
    rows = catalog.index.vectors.candidates(model.key, ids.tolist())
    *_, stored_pooled, stored_tokens = zip(*rows, strict=True)
    # Not from the catalog: a process with another model may since have taken a vector's place.
    embedded = np.array([pooled is not None for pooled in stored_pooled])
    keywords = candidates.keywords[ids]
    # Until it has vectors, a passage is taken to match in meaning about as well as in words.
    meaning = keywords / np.float32(2)
    tokens = np.repeat(meaning[:, None], len(query.token_weights), axis=1)
    if embedded.any():
        pooled = _pooled(catalog, query, ids, stored_pooled)
        meaning[embedded] = model.closeness(pooled @ query.encoding.pooled, query.text)[embedded]
        has_tokens = np.array([bool(bits) for bits in stored_tokens])
        if (estimated := embedded & ~has_tokens).any():
            tokens[estimated] = _estimated_tokens(query, ids[estimated], pooled[estimated])
        if bits := list(filter(None, stored_tokens)):
            tokens[has_tokens] = vectors.best_token_cosines(query.encoding.tokens, bits)

    said_at = catalog.said_at[ids]
    zeros = np.zeros(len(ids), np.float32)
    values = {
        # Against the best that any candidate does, so that a word only loosely matched has its say.
        "tokens": tokens / np.maximum(tokens.max(0), _CHANCE_MATCH) @ query.token_weights,
        "meaning": meaning,
        "keywords": keywords,
        "speaker": catalog.speaker[ids] == query.speakers[0] if query.speakers else zeros,
        "date": nearness(said_at, query.period) if query.period else zeros,
        "recent": 1 / (1 + (said_at.max() - said_at) / _HALF_AS_RECENT),
        "trust": np.array([row[4] for row in rows]),
    }
    is_turn = catalog.conversation[ids] > 0
    if is_turn.any():
        values |= _context_signals(catalog, query, ids, tokens) | _answer_signals(
            catalog, query, ids
        )
    as_floats = {name: np.asarray(value, np.float32) for name, value in values.items()}
    return Signals(ids, [Span(*row[1:4]) for row in rows], as_floats, embedded, is_turn)


def _pooled(
    catalog: Catalog, query: AnalyzedQuery, ids: Ids, stored: Sequence[bytes | None]
) -> Floats:
    """Return each passage's pooled vector, or what its sketch says of it if it has none."""
    if all(stored):
        return vectors.unpacked(list(filter(None, stored)))
    pooled = vectors.from_sketches(catalog.sketches[:, ids].T, len(query.encoding.pooled))
    if whole := list(filter(None, stored)):
        pooled[[bool(each) for each in stored]] = vectors.unpacked(whole)
    return pooled


def _estimated_tokens(query: AnalyzedQuery, ids: Ids, pooled: Floats) -> Floats:
    """Estimate each query token's best cosine in passages that have no token vectors.

    It goes by how near the token is to the whole passage, and whether the passage has its word.
    """
    has_term = [term.is_in(ids) for term in query.terms]
    has_word = np.stack([*has_term, np.zeros(len(ids), np.bool_)], axis=1)[:, query.token_terms]
    cosines = pooled @ vectors.unit(query.encoding.tokens).T
    with_word, without = (base + slope * cosines for base, slope in (_WITH_WORD, _WITHOUT_WORD))
    return np.where(has_word, with_word, without)


def _context_signals(
    catalog: Catalog, query: AnalyzedQuery, ids: Ids, tokens: Floats
) -> dict[str, Floats]:
    """Measure what the turns around a turn add. An answer seldom repeats its question's words."""
    padded = np.vstack([tokens, np.zeros_like(tokens[:1])])

    def tokens_of(passages: Ids) -> Floats:
        at = np.minimum(np.searchsorted(ids, passages), len(ids) - 1)
        return padded[np.where(ids[at] == passages, at, len(ids))]

    before, after = catalog.before[ids], catalog.after[ids]
    previous = tokens_of(before)
    window = [
        tokens,
        previous,
        tokens_of(after),
        tokens_of(catalog.before[before]),
        tokens_of(catalog.after[after]),
    ]
    own = tokens @ query.token_weights
    typical = np.quantile(own, 0.25)
    was_asked = (catalog.cues[before] & Cue.QUESTION) > 0

    conversations, conversation_index = np.unique(catalog.conversation[ids], return_inverse=True)
    best = np.zeros(len(conversations), np.float32)
    np.maximum.at(best, conversation_index, own)
    return {
        "previous turn": np.maximum(tokens, previous) @ query.token_weights - own,
        "nearby turns": np.max(window, axis=0) @ query.token_weights,
        "answers": was_asked * np.maximum(previous @ query.token_weights - typical, 0),
        "conversation": best[conversation_index],
        "conversation's keywords": _conversation_keywords(catalog, query, conversations)[
            conversation_index
        ],
    }


def _conversation_keywords(catalog: Catalog, query: AnalyzedQuery, conversations: Ids) -> Floats:
    """Return the BM25 score of each whole conversation, as a share of the best."""
    scores = np.zeros(len(conversations), np.float32)
    for passages, _ in query.terms:
        counts = np.bincount(catalog.conversation[passages], minlength=catalog.conversations + 1)
        weight = rarity(int(np.count_nonzero(counts[1:])), catalog.conversations)
        scores += weight * counts[conversations] / (counts[conversations] + _SATURATION)
    scores[conversations == 0] = 0
    return scores / np.float32(max(scores.max(), 1e-6))


def _answer_signals(catalog: Catalog, query: AnalyzedQuery, ids: Ids) -> dict[str, Floats]:
    """Measure whether a turn looks like an answer, and like the kind that is wanted."""
    held = catalog.cues[ids]
    wanted = held & query.cues
    return {
        "tells when": np.sign(wanted & Cue.TIME),
        "names something": np.sign(wanted & Cue.NAME),
        "gives a number": np.sign(wanted & Cue.NUMBER),
        "ends asking": np.sign(held & Cue.ENDS_ASKING),
        "opens": catalog.before[catalog.before[ids]] == 0,
        "length": np.log1p(catalog.length[ids]) / 4,
    }
