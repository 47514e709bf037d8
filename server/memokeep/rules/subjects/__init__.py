"""What a text is about, as its terms weighted by how rare they are in talk about software.

A young journal cannot tell that "tenacity" says more than "update", so the rarity of everyday words
comes from `rarity.txt`, which `bench/fit_rarity.py` counts. Any other word is taken to be rare.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import repeat
from math import sqrt

from memokeep.rules import word_lists
from memokeep.text import words

Subject = frozenset[str]
Weigh = Callable[[Iterable[str]], float]

# A weight is the negative logarithm of the share of exchanges that have the word, less 2.5. So a
# word that one exchange in twelve has weighs nothing, and one in 3,000 or fewer weighs the most.
EVERYDAY, HEAVIEST = 2.5, 5.5
_SHORT_NUMBER = 1.5  # The weight of a number under 100, which is mostly a count or a list's item.
_SMOOTHING = 5  # So that two short texts are not alike for one word.
_CHARS_AT_EACH_END, _WORTH_CUTTING = 1000, 20
# The folders of a long path say where a project is, and not what is being said of it.
_FOLDERS = r"(?<![^\s`'\"(@])(?:[^\s/\\`'\"(@]{0,60}+[/\\]){3,}+"


@lru_cache(maxsize=128)
def subject_of(text: str, end_chars: int = _CHARS_AT_EACH_END) -> Subject:
    """Return the stems of a text's content words. Of a long text, only the ends are read."""
    if len(text) > 2 * end_chars + _WORTH_CUTTING:
        text = f"{text[:end_chars]}\n{text[-end_chars:]}"
    return frozenset().union(*map(_stems_of, set(text.split())))


@lru_cache(maxsize=8192)  # The turns of a conversation use the same words over and over.
def _stems_of(word: str) -> list[str]:
    if "/" in word or "\\" in word:
        word = re.sub(_FOLDERS, "", word)
    terms = words.terms(word)
    return [words.stem(term) for term in terms if len(term) > 1 and term not in words.STOP_WORDS]


def rarity(term: str) -> float:
    """Return how much one stem says about a subject, from 0 to `HEAVIEST`."""
    return _everyday_words().get(term, HEAVIEST)


def rarest_terms(text: str, most: int) -> list[str]:
    """Return up to `most` of a text's search terms, the rarest first."""
    return sorted(words.query_terms(text), key=lambda term: -rarity(words.stem(term)))[:most]


def weight(terms: Iterable[str]) -> float:
    """Return how much some stems say together."""
    return sum(map(_everyday_words().get, terms, repeat(HEAVIEST)))  # Halves add up exactly.


def likeness(one: Subject, other: Subject, weigh: Weigh = weight) -> float:
    """Return how alike two subjects are, from 0 to nearly 1. `weigh` weighs what they share."""
    sizes = (weight(one) + _SMOOTHING) * (weight(other) + _SMOOTHING)
    return weigh(one & other) / sqrt(sizes)


@cache
def _everyday_words() -> dict[str, float]:
    table = dict.fromkeys(map(str, range(100)), _SHORT_NUMBER)
    for name, stems in word_lists.load(__file__, "rarity.txt").items():
        table |= dict.fromkeys(stems, float(name))
    return table
