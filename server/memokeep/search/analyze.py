"""Reading a query once, into all that the signals compare passages with."""

import re
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from memokeep.search import answer_cues
from memokeep.search.answer_cues import Cue
from memokeep.search.catalog import Catalog, Ids, Mask
from memokeep.search.keyword import search_terms
from memokeep.search.query import Query
from memokeep.search.vectors import Embedder, Encoding, Floats
from memokeep.text import dates, excerpts, words
from memokeep.text.dates import Period

# A token's weight beside that of a telling word, which is the root of its rarity: about 2.
_STOP_WORD_WEIGHT = 0.2
_SPEAKER_WEIGHT = 0.5
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_TYPO = 4
_TWO_SLIPS_FROM = 8
_COMPLETIONS_TRIED = 20


class Term(NamedTuple):
    holders: Ids  # Among the visible passages.
    rarity: float


class Asked(NamedTuple):
    text: str
    terms: list[Term]
    encoding: Encoding
    token_weights: Floats
    speakers: list[int]  # Those it names, in order.
    period: Period | None
    cues: Cue


def read(query: Query, catalog: Catalog, visible: Mask, embedder: Embedder, now: int) -> Asked:
    typed = excerpts.essentials(query.text)
    text = _completed(typed, catalog, visible) if query.is_being_typed else typed
    text = _corrected(text, catalog, visible, embedder)
    every = search_terms(text)
    speakers = {term: numbers for term in every if (numbers := catalog.speakers_named(term))}
    total = int(np.count_nonzero(visible))
    terms = {}
    for term in every:
        holders = catalog.holding(term)
        holders = holders[visible[holders]]
        terms[term] = Term(holders, rarity(len(holders), total))
    # In a conversation a name is mostly said by the other person, so it is no keyword there.
    in_talk = bool(speakers) and bool(catalog.conversation[visible].all())
    telling = [found for term, found in terms.items() if not (in_talk and term in speakers)]

    # An endpoint, which has no tokens to show, must not learn a stored word from a correction.
    offsets = embedder.offsets(text)
    (encoding,) = embedder.encode([text if offsets else typed])
    weights = {term: found.rarity**0.5 for term, found in terms.items()}
    weights |= dict.fromkeys(speakers if in_talk else (), _SPEAKER_WEIGHT)
    by_token = _token_weights(text, offsets, weights) if len(offsets) == len(encoding.tokens) else 1
    by_token = np.ones(len(encoding.tokens), np.float32) * by_token
    return Asked(
        text,
        telling or list(terms.values()),
        encoding,
        by_token / by_token.sum(),
        [number for numbers in speakers.values() for number in numbers],
        dates.period_in(text, now),
        answer_cues.asked(text),
    )


def rarity(holders: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return float(np.log1p((total - holders + 0.5) / (holders + 0.5)))


def _token_weights(text: str, offsets: list[tuple[int, int]], weights: dict[str, float]) -> Floats:
    by_token = np.full(len(offsets), _STOP_WORD_WEIGHT, np.float32)
    ends = np.array([stop for _, stop in offsets])
    for word in _WORD.finditer(text):
        if known := [weights[term] for term in words.terms(word[0]) if term in weights]:
            first, stop = np.searchsorted(ends, word.span(), side="right")
            # A word cut into many pieces counts for more than one piece, but not for all of them.
            by_token[first:stop] = max(known) / max(stop - first, 1) ** 0.5
    return by_token


def _completed(text: str, catalog: Catalog, visible: Mask) -> str:
    """The text, with a last word that no memo holds made the commonest word that begins so."""

    def holders(word: str) -> int:
        return int(np.count_nonzero(visible[catalog.holding(word)]))

    last = re.search(r"(?<![^\W_])[^\W\d_]{2,30}$", text)
    if not last or (start := last[0].lower()) in words.STOP_WORDS or holders(start):
        return text
    longer = (word for word in catalog.words_from(start[0]) if word.startswith(start))
    best = max(sorted(longer, key=len)[:_COMPLETIONS_TRIED], key=holders, default=start)
    return text[: last.start()] + best if holders(best) else text


def _corrected(text: str, catalog: Catalog, visible: Mask, embedder: Embedder) -> str:
    """The text, with each word that neither memory nor the model knows put right if it can be."""

    def is_held(word: str) -> bool:  # The journal keeps every slip, and may be out of view.
        return bool(visible[catalog.holding(word)].any())

    def correct(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in words.STOP_WORDS or is_held(word) or len(embedder.offsets(word)) == 1:
            return found[0]
        slips = 1 + (len(word) >= _TWO_SLIPS_FROM)
        known = catalog.words_from(word[0])
        near = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=slips)
        return next((str(each) for each, *_ in near if is_held(each)), found[0])

    return re.sub(rf"\b[A-Za-z][a-z]{{{_SHORTEST_TYPO - 1},30}}\b", correct, text)
