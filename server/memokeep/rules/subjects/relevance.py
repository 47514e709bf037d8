"""Decides whether a prompt plainly touches a piece of history.

Everything in a project resembles everything else, so closeness alone would speak at every other
prompt. The weights are rounded from a logistic regression on model-labelled pairs, most of them
from real conversations. That of a chore, and the constants, are set by hand. docs/benchmarks.md
says what they let through.
"""

import re
from math import log1p
from typing import NamedTuple

from memokeep.rules import word_lists
from memokeep.rules.subjects import Subject, rarity, weight

_LEAST_NEWS = 8.0  # The weight of two rare words, or of a short sentence.
_RARE = 4.5
_OTHER_SCRIPT = 1.3  # Bytes for each character.
_LEAST_SIZE = 40  # Otherwise a greeting would win for having so few words.
_USUAL_OWN_CLOSENESS = 0.25
# The likeness of later talk that surely, or perhaps, takes up the subject of earlier talk, and that
# of their conclusions. They are set on model-written decisions that were changed later, against
# real talk that only came later.
SAME_SUBJECT, PERHAPS_SAME_SUBJECT, SAME_CONCLUSION = 0.22, 0.125, 0.17
SHORT_MATTER = 100.0  # The weight of a few sentences.


class Evidence(NamedTuple):
    """What is known of a prompt and one stretch of talk or one note."""

    closeness: float | None  # Of its best passage. None without a model.
    own_closeness: float  # Of the best turn that the present conversation still has in view.
    shared: float  # The weight of the words in common, less for those that other matches have too.
    asked: float  # The weight of the prompt's words.
    size: float  # The weight of all the history's words. More of them share more by chance.
    prompts_so_far: int  # A task mostly opens early in a conversation.
    explains: bool  # It has a reason or a decision. A chore that was done before is no help.


def score(evidence: Evidence) -> float:
    """Return a score that is 0 or more if the history is worth showing."""
    closeness, own_closeness, shared, asked, size, prompts_so_far, gives_reason = evidence
    shared, asked, size = log1p(shared), log1p(asked), log1p(max(size, _LEAST_SIZE))
    lateness, is_chore = 0.55 * log1p(prompts_so_far), not gives_reason
    if closeness is None:
        return 2.1 * shared - 1.25 * asked - 0.55 * size - lateness - 1.3 * is_chore + 2.6
    meaning = 4 * closeness - 0.9 * max(own_closeness, _USUAL_OWN_CLOSENESS)
    return meaning + 1.45 * shared - 0.75 * asked - 0.7 * size - lateness - 1.8 * is_chore + 1.97


def names_a_subject(asked: Subject) -> bool:
    """Tell whether a prompt has a rare word or several others, unlike "address 2 and 10"."""
    words = [term for term in asked if not (term.isdecimal() and len(term) <= 2)]
    return weight(words) >= _LEAST_NEWS or any(rarity(term) >= _RARE for term in words)


def explains(text: str) -> bool:
    """Tell whether a text has a word that goes with a reason or a decision, or is not English."""
    if len(text.encode()) > _OTHER_SCRIPT * len(text):
        return True
    cues = word_lists.load(__file__, "reasons.txt")["explains"]
    return not cues.isdisjoint(re.findall(r"[a-z]+", text.lower()))


def adds_to(said: Subject, known: Subject) -> bool:
    """Tell whether talk says enough beyond what is known. "Use X?" and "Okay." do not."""
    return weight(said - known) >= _LEAST_NEWS
