"""Decides whether a prompt plainly touches a piece of history.

Everything in a project resembles everything else, so closeness alone would speak at every other
prompt. The weights are a logistic regression on model-labelled pairs from real conversations.
"""

from math import log1p
from typing import NamedTuple


class Evidence(NamedTuple):
    """What is known of a prompt and one stretch of talk or one commit."""

    closeness: float | None  # Of its best passage. None without a model.
    own_closeness: float  # Of the best turn that the present conversation still has in view.
    shared: float  # The weight of the words in common, less for those that other matches have too.
    asked: float  # The weight of the prompt's words.
    size: float  # The weight of all the history's words. More of them share more by chance.
    prompts_so_far: int  # A task mostly opens early in a conversation.


def score(evidence: Evidence) -> float:
    """Return how sure it is that the history is worth showing. It is from 0 up."""
    closeness = 0.45 if evidence.closeness is None else evidence.closeness
    return (
        4.1 * closeness
        - 2.0 * max(evidence.own_closeness, 0.25)
        + 1.3 * log1p(evidence.shared)
        - 0.55 * log1p(evidence.asked)
        - 0.43 * log1p(evidence.size)
        - 0.36 * log1p(evidence.prompts_so_far)
        + 0.2
    )
