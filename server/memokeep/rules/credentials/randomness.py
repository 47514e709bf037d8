"""Measures whether a run of characters came from a generator, or was written by someone."""

import re
from functools import cache
from itertools import pairwise

from memokeep.rules import word_lists

_WORDS = word_lists.load(__file__)

# Costs approximate the log odds that a feature came from a generator rather than a person.
_PAIR_COSTS = {"usual pairs": -0.9, "occasional pairs": 0.9}
_RARE_PAIR_COST = 3.0
_FRAGMENT_COST = 2.0
_SYMBOL_COST = 1.0
LIKELY_RANDOM = 2.0
SURELY_RANDOM = 7.0
_SAMPLE = 64
_ABBREVIATIONS = _WORDS["abbreviations"]


def pieces(value: str) -> list[str]:
    """Split the head of a value into words, numbers and symbols."""
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[!-~]", value[:_SAMPLE])


def randomness(value: str) -> float:
    """Return a score above zero if the letters, and the breaks between them, are unlike words."""
    score, costs = 0.0, _cost_of_each_pair()
    for piece in pieces(value):
        word = piece.lower()
        if word in _ABBREVIATIONS:
            continue
        if piece.isdigit():
            score += _SYMBOL_COST
        elif piece.isalpha():
            score += _FRAGMENT_COST if len(piece) <= 2 else 0
            score += sum(costs.get(a + b, _RARE_PAIR_COST) for a, b in pairwise(word))
        elif piece not in "._-/":
            score += _SYMBOL_COST
    return score


def reads_as_code(value: str) -> bool:
    """Return whether the value has punctuation, and its characters follow each other as in code.

    Code is as full of symbols and short names as a generated password, so `randomness` cannot tell
    them apart. The order can: `]}` is common, and `}q` is not. This holds for 98% of the long runs
    with punctuation in real talk, and for 1 in 1,000 generated passwords of 12 characters.
    """
    if value.isalnum():
        return False
    codes = (ord(char) - ord("!") for char in value[:_SAMPLE])
    table = _pair_table()
    visible = range(len(table))
    costs = [table[a][b] for a, b in pairwise(codes) if a in visible and b in visible]
    return sum(ord(cost) - ord("i") for cost in costs) < 0  # "i" stands for even odds.


@cache
def _cost_of_each_pair() -> dict[str, float]:
    return {
        entry[0] + follower: cost
        for name, cost in _PAIR_COSTS.items()
        for entry in _WORDS[name]
        for follower in entry[1:]
    }


@cache
def _pair_table() -> list[str]:
    return word_lists.lines(__file__, "pairs.txt")
