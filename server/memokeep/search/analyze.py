"""Analyzes a query once, into everything that the signals compare passages with."""

import re
from bisect import bisect
from math import log1p
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from memokeep.search import answer_cues
from memokeep.search.answer_cues import Cue
from memokeep.search.catalog import Catalog, Ids, Mask, View
from memokeep.search.keyword import search_terms
from memokeep.search.query import Query
from memokeep.search.vectors import Embedder, Encoding, Floats, Model
from memokeep.text import dates, excerpts, words
from memokeep.text.dates import Period

# A token's weight beside that of a content word, which is the root of its rarity: about 2.
_STOP_WORD_WEIGHT = 0.2
_SPEAKER_WEIGHT = 0.5
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_TYPO = 4
_TWO_TYPOS_FROM = 8
_COMPLETIONS_TRIED = 20
_LONGEST_COMPLETION = 64


class Term(NamedTuple):
    """A keyword of the query."""

    passages: Ids  # The visible passages that hold it.
    rarity: float

    def is_in(self, passages: Ids) -> Mask:
        """Return whether each of these passages holds the term."""
        if not len(self.passages):
            return np.zeros(len(passages), np.bool_)
        nearest = self.passages.take(np.searchsorted(self.passages, passages), mode="clip")
        found: Mask = nearest == passages
        return found


class AnalyzedQuery(NamedTuple):
    """A query's keywords, vectors, speakers, dates and answer cues."""

    text: str
    terms: list[Term]
    encoding: Encoding
    token_weights: Floats
    token_terms: Ids  # For each token, the place of its word in `terms`, or -1.
    speakers: list[int]  # Those it names, in order.
    period: Period | None
    cues: Cue


def analyze_query(
    query: Query, catalog: Catalog, view: View, model: Model, now: int
) -> AnalyzedQuery:
    """Correct a query's typos against the visible passages, and analyze it."""
    typed, embedder = excerpts.essentials(query.text), model.embedder
    text = _completed(typed, catalog, view) if query.is_being_typed else typed
    text = _corrected(text, catalog, view, embedder)
    all_terms = search_terms(text)
    speakers = {term: numbers for term in all_terms if (numbers := catalog.speakers_named(term))}
    total = len(view.ids)
    terms = {}
    for term in all_terms:
        passages = catalog.passages_with(term, view)
        terms[term] = Term(passages, rarity(len(passages), total))
    # In a conversation a name is mostly said by the other person, so it is no keyword there.
    is_about_speakers = bool(speakers) and bool(catalog.conversation[view.ids].all())
    keywords = [term for term in terms if not (is_about_speakers and term in speakers)]
    keywords = keywords or list(terms)

    # An endpoint, which has no tokens to show, must not learn a stored word from a correction.
    offsets = embedder.offsets(text)
    encoding = model.encode_query(text if offsets else typed)
    weights = {term: found.rarity**0.5 for term, found in terms.items()}
    if is_about_speakers:
        weights |= dict.fromkeys(speakers, _SPEAKER_WEIGHT)
    if len(offsets) == len(encoding.tokens):
        by_token, token_terms = _read_tokens(text, offsets, weights, keywords)
    else:
        by_token = np.ones(len(encoding.tokens), np.float32)
        token_terms = np.full(len(encoding.tokens), -1)
    return AnalyzedQuery(
        text,
        [terms[term] for term in keywords],
        encoding,
        by_token / by_token.sum(),
        token_terms,
        [number for numbers in speakers.values() for number in numbers],
        dates.period_in(text, now),
        answer_cues.in_question(text),
    )


def rarity(passages: int, total: int) -> float:
    """Return BM25's inverse document frequency of a term that some passages of a total hold."""
    return log1p((total - passages + 0.5) / (passages + 0.5))


def _read_tokens(
    text: str, offsets: list[tuple[int, int]], weights: dict[str, float], keywords: list[str]
) -> tuple[Floats, Ids]:
    """Return each token's weight, and the place in `keywords` of its word's weightiest term."""
    by_token = np.full(len(offsets), _STOP_WORD_WEIGHT, np.float32)
    places = np.full(len(offsets), -1)
    ends = [stop for _, stop in offsets]
    for word in _WORD.finditer(text):
        if known := [term for term in words.terms(word[0]) if term in weights]:
            term = max(known, key=weights.__getitem__)
            first, stop = bisect(ends, word.start()), bisect(ends, word.end())
            # A word cut into many pieces counts for more than one piece, but not for all of them.
            by_token[first:stop] = weights[term] / max(stop - first, 1) ** 0.5
            places[first:stop] = keywords.index(term) if term in keywords else -1
    return by_token, places


def _completed(text: str, catalog: Catalog, view: View) -> str:
    """Complete a last word that no memo holds to the commonest stored word that begins with it."""

    def frequency(word: str) -> int:
        return len(catalog.passages_with(word, view))

    last = re.search(r"(?<![^\W_])[^\W\d_]{2,30}$", text)
    if not last or (start := last[0].lower()) in words.STOP_WORDS or frequency(start):
        return text
    longer = catalog.index.vocabulary.starting_with(start, len(start), _LONGEST_COMPLETION)
    best = max(sorted(longer, key=len)[:_COMPLETIONS_TRIED], key=frequency, default=start)
    return text[: last.start()] + best if frequency(best) else text


def _corrected(text: str, catalog: Catalog, view: View, embedder: Embedder) -> str:
    """Correct each word that neither the store nor the model knows, if a stored word is near it."""

    def is_stored(word: str) -> bool:  # The journal keeps every typo, and may be out of view.
        return len(catalog.passages_with(word, view)) > 0

    def correct(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in words.STOP_WORDS or is_stored(word) or len(embedder.offsets(word)) == 1:
            return found[0]
        typos = 2 if len(word) >= _TWO_TYPOS_FROM else 1
        known = catalog.index.vocabulary.starting_with(
            word[0], len(word) - typos, len(word) + typos
        )
        near = process.extract(word, known, scorer=OSA.distance, score_cutoff=typos)
        return next((str(each) for each, *_ in near if is_stored(each)), found[0])

    return re.sub(rf"\b[A-Za-z][a-z]{{{_SHORTEST_TYPO - 1},30}}\b", correct, text)
