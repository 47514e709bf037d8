"""What the detector sees of a sentence. After a change here or to `words.txt`, fit it again."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from memokeep.rules import word_lists

_START = "^"
_FIRST_IDEOGRAPH = "\u2e80"  # From here on each character is a token, as few spaces part words.
_LONGEST_LENGTH_CLASS = 6


def tokens(sentence: str) -> list[str]:
    """Split a sentence into lower-case words, without apostrophes, digits or signs."""
    text = sentence.lower().replace("'", "").replace("’", "")
    if not text.isascii():
        text = "".join(f" {char} " if char >= _FIRST_IDEOGRAPH else char for char in text)
    return re.findall(r"[^\W\d_]+", text)


def features(sentence: str, words: Sequence[str]) -> set[str]:
    """Name the sentence's words, their classes, the pairs of both, its length and its mood."""
    classes = _classes()
    general = [classes.get(word, word) for word in words]
    found = {*words, *general, f"(length {min(len(words).bit_length(), _LONGEST_LENGTH_CLASS)})"}
    for sequence in (words, general):
        found.update(map(" ".join, pairwise([_START, *sequence])))
    if sentence.rstrip().endswith(("?", "？")):
        found.add("(question)")
    return found


def asks_to_keep(words: Sequence[str]) -> bool:
    """Return whether the words hold a phrase by which people ask to have something kept."""
    text = f" {' '.join(words)} "
    if not any(phrase in text for phrase in _phrases("requests")):
        return False
    return not any(phrase in text for phrase in _phrases("not requests"))


@cache
def _classes() -> dict[str, str]:
    lists = word_lists.load(__file__)
    return {word: name for name, listed in lists.items() if name.isupper() for word in listed}


@cache
def _phrases(name: str) -> list[str]:
    return [f" {phrase} " for phrase in word_lists.load(__file__)[name]]
