"""The close look at each candidate. Every signal is one number per passage, mostly from 0 to 1."""

from typing import NamedTuple

import numpy as np

from memokeep import clock
from memokeep.search import vectors
from memokeep.search.analyze import Asked, rarity
from memokeep.search.answer_cues import Cue
from memokeep.search.candidates import Candidates, nearness
from memokeep.search.catalog import Catalog, Ids, Mask
from memokeep.search.vectors import Floats, Model
from memokeep.store.index import Span

_HALF_AS_RECENT = 30 * clock.DAY
_CHANCE_MATCH = 0.3  # About the best cosine that a token finds among unrelated ones.
_SATURATION = 1.2  # BM25's k1.


class Signals(NamedTuple):
    passages: Ids
    spans: list[Span]
    values: dict[str, Floats]
    embedded: Mask
    is_turn: Mask


def measure(catalog: Catalog, model: Model, asked: Asked, found: Candidates) -> Signals:
    ids = found.passages
    rows = catalog.index.candidates(model.key, ids.tolist())
    # Not from the catalog: a process with another model may since have taken a vector's place.
    embedded = np.array([bool(row[5]) for row in rows])
    keywords = found.keywords[ids]
    # Until it has vectors, a passage is taken to match in meaning about as well as in words.
    meaning = keywords / np.float32(2)
    tokens = np.repeat(meaning[:, None], len(asked.token_weights), axis=1)
    if stored := [(pooled, bits) for *_, pooled, bits in rows if pooled and bits]:
        pooled, bits = zip(*stored, strict=True)
        cosines = vectors.pooled_cosines(asked.encoding.pooled, pooled)
        meaning[embedded] = model.closeness(cosines, asked.text)
        tokens[embedded] = vectors.best_token_cosines(asked.encoding.tokens, bits)

    said_at = catalog.said_at[ids]
    nothing = np.zeros(len(ids), np.float32)
    values = {
        # Against the best that any candidate does, so that a word only loosely matched has its say.
        "tokens": tokens / np.maximum(tokens.max(0), _CHANCE_MATCH) @ asked.token_weights,
        "meaning": meaning,
        "keywords": keywords,
        "speaker": catalog.speaker[ids] == asked.speakers[0] if asked.speakers else nothing,
        "date": nearness(said_at, asked.period) if asked.period else nothing,
        "recent": 1 / (1 + (said_at.max() - said_at) / _HALF_AS_RECENT),
        "trust": np.array([row[4] for row in rows]),
    }
    is_turn = catalog.conversation[ids] > 0
    if is_turn.any():
        values |= _setting(catalog, asked, ids, tokens) | _shape(catalog, asked, ids)
    as_floats = {name: np.asarray(value, np.float32) for name, value in values.items()}
    return Signals(ids, [Span(*row[1:4]) for row in rows], as_floats, embedded, is_turn)


def _setting(catalog: Catalog, asked: Asked, ids: Ids, tokens: Floats) -> dict[str, Floats]:
    """What the turns around a turn add. An answer seldom repeats the words of its question."""
    padded = np.vstack([tokens, np.zeros_like(tokens[:1])])

    def of(passages: Ids) -> Floats:
        at = np.minimum(np.searchsorted(ids, passages), len(ids) - 1)
        return padded[np.where(ids[at] == passages, at, len(ids))]

    before, after = catalog.before[ids], catalog.after[ids]
    previous = of(before)
    window = [tokens, previous, of(after), of(catalog.before[before]), of(catalog.after[after])]
    own = tokens @ asked.token_weights
    typical = np.quantile(own, 0.25)
    was_asked = (catalog.cues[before] & Cue.QUESTION) > 0

    talks, conversation_id = np.unique(catalog.conversation[ids], return_inverse=True)
    best = np.zeros(len(talks), np.float32)
    np.maximum.at(best, conversation_id, own)
    return {
        "previous turn": np.maximum(tokens, previous) @ asked.token_weights - own,
        "nearby turns": np.max(window, axis=0) @ asked.token_weights,
        "answers": was_asked * np.maximum(previous @ asked.token_weights - typical, 0),
        "conversation": best[conversation_id],
        "conversation's keywords": _conversation_keywords(catalog, asked, talks)[conversation_id],
    }


def _conversation_keywords(catalog: Catalog, asked: Asked, talks: Ids) -> Floats:
    """BM25 of each whole conversation, as a share of the best."""
    scores = np.zeros(len(talks), np.float32)
    for holders, _ in asked.terms:
        counts = np.bincount(catalog.conversation[holders], minlength=catalog.conversations + 1)
        weight = rarity(int(np.count_nonzero(counts[1:])), catalog.conversations)
        scores += weight * counts[talks] / (counts[talks] + _SATURATION)
    scores[talks == 0] = 0
    return scores / np.float32(max(scores.max(), 1e-6))


def _shape(catalog: Catalog, asked: Asked, ids: Ids) -> dict[str, Floats]:
    """Whether a turn looks like an answer, and like the kind of answer that is wanted."""
    held = catalog.cues[ids]
    filters = held & asked.cues
    return {
        "tells when": np.sign(filters & Cue.TIME),
        "names something": np.sign(filters & Cue.NAME),
        "gives a number": np.sign(filters & Cue.NUMBER),
        "ends asking": np.sign(held & Cue.ENDS_ASKING),
        "opens": catalog.before[catalog.before[ids]] == 0,
        "length": np.log1p(catalog.length[ids]) / 4,
    }
