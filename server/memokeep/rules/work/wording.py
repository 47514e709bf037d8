"""What the English wording of a prompt or a reply says of the work: its terms, and how it stands.

These go by stock phrases, and miss other ways to say the same.
"""

import re
from functools import cache, lru_cache
from itertools import dropwhile

from memokeep.rules import word_lists
from memokeep.rules.english import sentences
from memokeep.rules.english.sentences import Form
from memokeep.rules.subjects import subject_of
from memokeep.text import excerpts

_WORDS = word_lists.load(__file__)
_CHORES = subject_of(" ".join(_WORDS["chores"]))
_HANDING_IN = subject_of("commit push")
_READ_CHARS = 4000
_LISTED_ITEMS = 6
_LONGEST_CONSTRAINT = 250  # Characters. A longer sentence is mostly pasted output.


def constraints_in(prompt: str) -> list[str]:
    """Return the sentences of a prompt that limit how its task may be done."""
    return [
        prompt[each.start : each.end]
        for each in sentences.split(prompt[:_READ_CHARS])
        if each.form in (Form.PROSE, Form.ITEM)
        and len(each.words) <= _LONGEST_CONSTRAINT
        and not each.words.endswith("?")
        and _is_constraint(each.words)
    ]


def opens_with_constraint(text: str) -> bool:
    """Tell whether a text begins as "don't touch" and "keep the" do."""
    opening = f" {' '.join(_after(_plain(text[:_LONGEST_CONSTRAINT]), 'before a clause'))} "
    return _opens_with(opening, "opens a constraint") and not _opens_with(opening, "no constraint")


@lru_cache(maxsize=256)
def what_is_left(reply: str) -> str:
    """Return the part of a reply that says what is left to do, with any list below it, or ""."""
    reply = reply[-_READ_CHARS:]
    parts = [each for each in sentences.split(reply) if each.form is not Form.FENCE]
    chosen: list[int] = []
    for at, part in enumerate(parts):
        is_listed = part.form is Form.ITEM and chosen[-1:] == [at - 1]
        if (is_listed and len(chosen) <= _LISTED_ITEMS) or _says_what_is_left(part.words):
            chosen.append(at)
    return " ".join(reply[parts[at].start : parts[at].end] for at in chosen)


def reports_the_end(reply: str) -> bool:
    """Tell whether a reply says that the work is over, as "Done." does."""
    return _has(_plain(reply), "the end")


def reports_a_result(reply: str) -> bool:
    """Tell whether a reply says that something was achieved, as "Fixed" and "It passes" do."""
    return reports_the_end(reply) or _has(_plain(reply), "a result")


def is_routine(prompt: str) -> bool:
    """Tell whether a prompt is filler or a chore, such as "go on" or "commit and push"."""
    return subject_of(excerpts.gist(prompt)) <= _CHORES


def hands_in(prompt: str) -> bool:
    """Tell whether a prompt only asks to commit or push."""
    return is_routine(prompt) and bool(subject_of(prompt) & _HANDING_IN)


def is_courtesy(prompt: str) -> bool:
    """Tell whether a prompt is no more than thanks or a greeting."""
    return is_routine(prompt) and _has(_plain(prompt), "courtesies")


@lru_cache(maxsize=256)
def only_asks(prompt: str) -> bool:
    """Tell whether a prompt is a short question, and no polite way to ask for work."""
    parts = sentences.split(prompt[:_READ_CHARS])
    if not 0 < len(parts) <= 2:
        return False
    words = _after(_plain(parts[-1].words), "before a question")
    if " ".join(words[:2]) in _WORDS["polite orders"]:
        return False
    return parts[-1].words.endswith(("?", "？")) or (
        bool(words) and words[0] in _WORDS["questions"]
    )


def asks_for_work(prompt: str) -> bool:
    """Tell whether a prompt gives an order, and does not only report or remark."""
    from memokeep.rules.english import speech_acts  # Late, since few handoffs get here.

    return any(speech_acts.is_task(each.words) for each in sentences.split(prompt[:_READ_CHARS]))


def _is_constraint(sentence: str) -> bool:
    clauses = re.split(r"[,;:(—]| - | but | and ", sentence)
    return any(map(opens_with_constraint, clauses)) or _has(_plain(sentence), "makes a constraint")


def _says_what_is_left(sentence: str) -> bool:
    plain = _plain(sentence)
    if sentence.endswith("?") or _has(plain, "nothing left"):
        return False
    return (
        "[ ]" in sentence
        or _has(plain, "says what is left")
        or _opens_with(plain, "opens what is left")
        or plain.endswith(_phrases("ends what is left"))
    )


def _plain(text: str) -> str:
    """Return a text's words in lower case, with a space on each side of each."""
    return " ".join(["", *re.findall(r"[^\W\d_]+", text.lower()), ""])


@cache
def _phrases(name: str) -> tuple[str, ...]:
    return tuple(f" {phrase} " for phrase in _WORDS[name])


def _has(plain: str, name: str) -> bool:
    return any(map(plain.__contains__, _phrases(name)))


def _opens_with(plain: str, name: str) -> bool:
    return plain.startswith(_phrases(name))


def _after(plain: str, name: str) -> list[str]:
    """Return a text's words from the first that is not in a list."""
    return list(dropwhile(_WORDS[name].__contains__, plain.split()))
