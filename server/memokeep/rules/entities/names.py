"""Recognises people and other proper names by their capitals.

Where a sentence begins, a capital needs a second reason.
"""

import re

from memokeep.rules import word_lists
from memokeep.rules.entities.entity import Entity, Kind, entity, fold
from memokeep.rules.entities.tokens import TITLES, UNSPACED, Token, after, before
from memokeep.rules.entities.tools import tool
from memokeep.text.words import STOP_WORDS

_WORDS = word_lists.load(__file__)

_COMPANIES = _WORDS["companies"]
_PLACES = _WORDS["places"]
_PARTICLES = _WORDS["particles"]
_BEFORE_LABELS = _WORDS["before labels"]
_AFTER_LABELS = _WORDS["after labels"]
_LONGEST_NAME = 4
_SHORTEST_HEADING = 4
_UNSPACED_NAME = re.compile(f"[{UNSPACED}]{{2,6}}")
_UNSPACED_WORD = re.compile(f"[{UNSPACED}]")

_GIVEN_NAMES = _WORDS["given names"]
_PERSON_VERBS = _WORDS["person verbs"]
_BEFORE_PEOPLE = _WORDS["before people"]
_HANDLE = re.compile(r"@[^\W\d_][\w.-]+")
_NOT_HANDLES = _WORDS["not handles"]

_CALENDAR = _WORDS["calendar"]
_ORDINARY = STOP_WORDS.union(
    _CALENDAR, _WORDS["languages"], _WORDS["subjects"], _WORDS["openers"], _WORDS["work words"]
)


def name_at(words: list[Token], at: int) -> tuple[Entity | None, int]:
    """Return the name that begins at this word, if any, and how many words to move on."""
    word = words[at]
    if _UNSPACED_NAME.fullmatch(word.text):
        return (entity(word.text, Kind.THING) if _is_foreign(words, at) else None), 1
    if word.quoted or not _is_capitalised(word.text) or word.lower in _CALENDAR:
        return None, 1
    if word.lower in STOP_WORDS or word.lower in TITLES:
        return None, 1
    last = _last_word(words, at)
    run = words[at : last + 1]
    found = entity(" ".join(part.text for part in run), _kind(words, at, last))
    if found.kind is Kind.PERSON or (len(run) > 1 and run[-1].lower in _COMPANIES):
        verb_first = word.opening and len(run) > 2 and not is_given_name(word.text)
        return (None, 1) if is_ordinary(word.lower) or verb_first else (found, len(run))
    if word.opening:
        return None, 1
    if before(words, at).lower in _BEFORE_LABELS or after(words, last).lower in _AFTER_LABELS:
        return None, len(run)
    plain = all(is_ordinary(part.lower) for part in run)
    return (None if plain or len(found.key) < 3 else found), len(run)


def headings(words: list[Token]) -> set[int]:
    """Return the positions of the words in sentences that give every word a capital."""
    starts = [at for at, word in enumerate(words) if word.opening]
    found: set[int] = set()
    for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
        content = [word for word in words[start:end] if word.lower not in STOP_WORDS]
        spaced = all(word.joined for word in words[start + 1 : end])
        capitals = not any(word.text[:1].islower() for word in content)
        if spaced and capitals and len(content) >= _SHORTEST_HEADING:
            found.update(range(start, end))
    return found


def handle(word: Token) -> Entity | None:
    """Return the person that an @handle names, unless it is a decorator or calls a whole room."""
    if word.quoted or word.called or not _HANDLE.fullmatch(word.text):
        return None
    first = re.split(r"[.-]", word.lower[1:])[0]
    return None if first in _NOT_HANDLES or tool(first) else entity(word.text, Kind.PERSON)


def is_given_name(word: str) -> bool:
    """Return whether the word is a common given name."""
    return fold(word.partition("-")[0]) in _GIVEN_NAMES


def is_ordinary(lower: str) -> bool:
    """Return whether a word, given in lower case, often carries a capital and names nothing."""
    return lower in _ORDINARY or (len(lower) > 4 and lower.removesuffix("s") in _ORDINARY)


def _is_capitalised(text: str) -> bool:
    if not text[:1].isupper():
        return False
    parts = re.sub("^(?:Mc|[OD]['’])|[\u0300-\u036f]", "", text).split("-")
    return all(part.isalpha() and part[0].isupper() and part[1:].islower() for part in parts)


def _last_word(words: list[Token], at: int) -> int:
    """Return the position of the last word of the name that begins at `at`."""
    last = at
    while last - at + 1 < _LONGEST_NAME:
        step = last
        while after(words, step).text in _PARTICLES and step < last + 2:
            step += 1
        word = after(words, step)
        ends = word.lower in STOP_WORDS or word.lower in _CALENDAR or tool(word.text)
        if word.lower not in ("llc", "gmbh") and (ends or not _is_capitalised(word.text)):
            break
        last = step + 1
    return last


def _kind(words: list[Token], at: int, last: int) -> Kind:
    word = words[at]
    if words[last].lower in _COMPANIES | _PLACES or before(words, at).lower in ("the", "a", "an"):
        return Kind.THING
    if is_given_name(word.text) or before(words, at).lower in _BEFORE_PEOPLE:
        return Kind.PERSON
    abstract = word.opening and word.lower.endswith(("ing", "ly", "ion", "ment", "ity", "ed", "s"))
    return Kind.PERSON if _has_person_verb(words, last) and not abstract else Kind.THING


def _is_foreign(words: list[Token], at: int) -> bool:
    """Return whether a word in a script without capitals stands alone among English words."""
    near = [before(words, at), after(words, at)]
    english = any(word.lower in STOP_WORDS or is_ordinary(word.lower) for word in near)
    around = words[max(at - 2, 0) : at] + words[at + 1 : at + 3]
    return english and not any(_UNSPACED_WORD.match(word.text) for word in around)


def _has_person_verb(words: list[Token], last: int) -> bool:
    """Return whether what follows the name is something that people do."""
    verb = after(words, last)
    if verb.lower not in _PERSON_VERBS:
        return False
    # In "Quarterly reviews are" and "Refunds approved by", the verb is not the subject's.
    return after(words, last + 1).lower not in ("are", "were", "by", "must", "should", "to")
