"""Decides whether a request is plain enough to store without a model's judgement.

These tests look at where the cue stands and at the shape of the words beside it. A request that
fails one is handed to the agent as a hint.
"""

from collections.abc import Sequence

from memokeep.rules import word_lists
from memokeep.rules.capture import span
from memokeep.rules.capture.cues import Cue
from memokeep.rules.capture.patterns import RULES, Force
from memokeep.rules.english import speech_acts
from memokeep.rules.english.sentences import Form, Sentence

# In real talk, a cue after more typed characters than this was mostly part of an explanation.
_LONGEST_PREAMBLE = 200
_VERB_WITHIN_WORDS = 6
_POINTERS = frozenset(("this", "these", "those"))
_PRONOUNS = frozenset(("it", "they"))
_SUBJECTS = frozenset(("they", "we", "you", "i", "he", "she"))
_DETERMINERS = frozenset(("the", "our", "my", "their", "all", "each", "every", "a", "an"))
# The product's user, a choice that the agent offered, or something said earlier.
_OF_THE_TALK = (" the user ", " first option ", " second option ", " last option ", " i asked you ")
_LASTING_NOUNS = word_lists.load(__file__)["lasting nouns"]


def is_plain(cue: Cue, fact: Sequence[Sentence], prompt: Sequence[Sentence], back: bool) -> bool:
    """Return whether the fact is surely the words meant. With `back`, it stands before its cue."""
    earlier = [each for each in prompt if each.form is Form.PROSE and each.end <= fact[0].start]
    is_buried = sum(len(each.words) for each in earlier) > _LONGEST_PREAMBLE
    return not (
        (is_buried and cue.force is not Force.SAVE)
        or _needs_context(fact[0].words)
        or (not back and span.may_turn_to_task(fact[0].words))
        or _may_run_on(cue, fact, back, is_opening=not earlier)
        or (not back and not cue.link and _may_be_a_phrase(cue, fact[0].words))
    )


def _needs_context(sentence: str) -> bool:
    """Return whether the first clause points at something that only this conversation can see."""
    if sentence.endswith(":"):
        return False  # What it points at follows.
    words = sentence.replace(";", ",").partition(", ")[0].split() or [""]
    pointers = [at for at, word in enumerate(words) if word in _POINTERS]
    phrases = (" ".join(words[max(at - 2, 0) : at + 3]) for at in pointers)
    is_loose = any(not any(name in phrase for name in _LASTING_NOUNS) for phrase in phrases)
    clause = f" {' '.join(words).rstrip('.!')} "
    is_all_pronouns = " it " in clause and clause.endswith((" that ", " way "))
    is_of_the_talk = any(phrase in clause for phrase in _OF_THE_TALK)
    return is_loose or is_all_pronouns or is_of_the_talk or words[0] in _PRONOUNS


def _may_run_on(cue: Cue, fact: Sequence[Sentence], back: bool, *, is_opening: bool) -> bool:
    """Return whether later sentences were taken along though nothing announced them."""
    first, *rest = fact
    is_announced = cue.link == ":" or first.words.endswith(":") or first.form is not Form.PROSE
    if is_announced or not any(each.form is Form.PROSE for each in rest):
        return False
    if back:
        return cue.force in RULES  # "From now on" closes one sentence, and says nothing of more.
    return not is_opening and not all(span.is_condition(e.words, first.words) for e in rest)


def _may_be_a_phrase(cue: Cue, sentence: str) -> bool:
    """Return whether words that no "that" or colon introduces may be the object of the cue."""
    if cue.force in RULES or sentence.endswith(":"):
        return False
    if cue.points:
        return not speech_acts.is_statement(sentence)
    first, *others = sentence.split()[:_VERB_WITHIN_WORDS] or [""]
    is_clause = speech_acts.is_statement(" ".join([first, *others])) and _SUBJECTS.isdisjoint(
        others[:3]
    )
    return first in _DETERMINERS and not is_clause
