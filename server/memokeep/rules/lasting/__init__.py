"""A detector of sentences that state something lasting: a rule, a decision or a standing fact.

It is a logistic regression on words and word pairs. That is good enough to point at a prompt, and
not to write a memo. `bench/fit_lasting.py` fits `weights.txt`, and measures the bars below.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, log
from typing import NamedTuple

from memokeep.rules import word_lists
from memokeep.rules.english.sentences import Form, split
from memokeep.rules.lasting.features import asks_to_keep, features, tokens

# Scores are log odds. On real talk, these pass about 15%, 60% and 10% of prompts.
HINT_BAR = 0.2
REPEAT_BAR = -2.0
PROPOSAL_BAR = 0.5

BIAS = "(bias)"
# Requests are too rare in real talk for their words to earn a weight, so they are given one.
_REQUEST_BONUS = 3.0
# How far the best sentence outweighs the others in a prompt's score. 1 would add up their odds.
_SHARPNESS = 2
_ENDS_READ = 4000  # People type above and below a long paste.

Weights = Mapping[str, float]


class Sentence(NamedTuple):
    """A sentence of a prompt, with the log odds that it states something lasting."""

    text: str  # A slice of the prompt.
    score: float


def sentences(text: str, weights: Weights | None = None) -> list[Sentence]:
    """Score the sentences of a prompt, less its code and pasted output. The likeliest is first."""
    if len(text) > 2 * _ENDS_READ:
        text = f"{text[:_ENDS_READ]}\n\n{text[-_ENDS_READ:]}"
    scored = [
        Sentence(text[each.start : each.end], score(each.words, weights))
        for each in split(text)
        if each.form in (Form.PROSE, Form.ITEM)
    ]
    return sorted(scored, key=lambda each: -each.score)


def score(sentence: str, weights: Weights | None = None) -> float:
    """Score one sentence, with the shipped weights unless others are given."""
    table = weights or _shipped_weights()
    words = tokens(sentence)
    fitted = sum(table.get(name, 0) for name in features(sentence, words))
    bonus = _REQUEST_BONUS if asks_to_keep(words) else 0
    # Weights have two decimals. Unrounded, a score on a bar would depend on the order of a set.
    return round(table[BIAS] + fitted + bonus, 2)


def combined(scored: Sequence[Sentence]) -> float:
    """Score a whole prompt from its sentences, of which the likeliest comes first."""
    if not scored:
        return float("-inf")
    best = scored[0].score
    return best + log(sum(exp(_SHARPNESS * (each.score - best)) for each in scored)) / _SHARPNESS


def looks_lasting(text: str) -> bool:
    """Return whether the text scores high enough for a hint."""
    return combined(sentences(text)) >= HINT_BAR


@cache
def _shipped_weights() -> Weights:
    return word_lists.numbers(__file__, "weights.txt")
