"""Names known by their capitals. Where a sentence begins, a capital needs a second reason."""

import re

from memokeep.rules.entities import people
from memokeep.rules.entities.entity import Entity, Kind, entity, table
from memokeep.rules.entities.ordinary import is_date, is_ordinary
from memokeep.rules.entities.tokens import TITLES, UNSPACED, Token, after, before
from memokeep.rules.entities.tools import tool
from memokeep.text.words import STOP_WORDS

_COMPANIES = table("corp corporation inc ltd llc gmbh labs bank")
_PLACES = table("street road avenue square park city")
_PARTICLES = table("van von der den de da del di la bin al")
# Beside these words a capital marks a label on a screen or in a request.
_BEFORE_LABELS = table("click press tap select choose")
_AFTER_LABELS = table("header button tab menu field column dialog screen checkbox")
_LONGEST_NAME = 4
_SHORTEST_HEADING = 4
_UNSPACED_NAME = re.compile(f"[{UNSPACED}]{{2,6}}")
_UNSPACED_WORD = re.compile(f"[{UNSPACED}]")


def name_at(words: list[Token], at: int) -> tuple[Entity | None, int]:
    """The name that begins at this word, if any, and how many words to move on."""
    word = words[at]
    if _UNSPACED_NAME.fullmatch(word.text):
        return (entity(word.text, Kind.THING) if _is_foreign(words, at) else None), 1
    if word.quoted or not _is_capitalised(word.text) or is_date(word.lower):
        return None, 1
    if word.lower in STOP_WORDS or word.lower in TITLES:
        return None, 1
    last = _last_word(words, at)
    run = words[at : last + 1]
    found = entity(" ".join(part.text for part in run), _kind(words, at, last))
    if found.kind is Kind.PERSON or (len(run) > 1 and run[-1].lower in _COMPANIES):
        verb_first = word.opening and len(run) > 2 and not people.is_given_name(word.text)
        return (None, 1) if is_ordinary(word.lower) or verb_first else (found, len(run))
    if word.opening:
        return None, 1
    if before(words, at).lower in _BEFORE_LABELS or after(words, last).lower in _AFTER_LABELS:
        return None, len(run)
    plain = all(is_ordinary(part.lower) for part in run)
    return (None if plain or len(found.key) < 3 else found), len(run)


def headings(words: list[Token]) -> set[int]:
    """The places of words in sentences that give every word a capital."""
    starts = [at for at, word in enumerate(words) if word.opening]
    found: set[int] = set()
    for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
        telling = [word for word in words[start:end] if word.lower not in STOP_WORDS]
        spaced = all(word.joined for word in words[start + 1 : end])
        capitals = not any(word.text[:1].islower() for word in telling)
        if spaced and capitals and len(telling) >= _SHORTEST_HEADING:
            found.update(range(start, end))
    return found


def _is_capitalised(text: str) -> bool:
    if not text[:1].isupper():
        return False
    parts = re.sub("^(?:Mc|[OD]['’])|[\u0300-\u036f]", "", text).split("-")
    return all(part.isalpha() and part[0].isupper() and part[1:].islower() for part in parts)


def _last_word(words: list[Token], at: int) -> int:
    last = at
    while last - at + 1 < _LONGEST_NAME:
        step = last
        while after(words, step).text in _PARTICLES and step < last + 2:
            step += 1
        word = after(words, step)
        ends = word.lower in STOP_WORDS or is_date(word.lower) or tool(word.text)
        if word.lower not in ("llc", "gmbh") and (ends or not _is_capitalised(word.text)):
            break
        last = step + 1
    return last


def _kind(words: list[Token], at: int, last: int) -> Kind:
    word = words[at]
    if words[last].lower in _COMPANIES | _PLACES or before(words, at).lower in ("the", "a", "an"):
        return Kind.THING
    if people.is_given_name(word.text) or people.is_approached(words, at):
        return Kind.PERSON
    abstract = word.opening and word.lower.endswith(("ing", "ly", "ion", "ment", "ity", "ed", "s"))
    return Kind.PERSON if people.acts(words, last) and not abstract else Kind.THING


def _is_foreign(words: list[Token], at: int) -> bool:
    """A script without capitals shows a name only by standing alone among English words."""
    near = [before(words, at), after(words, at)]
    english = any(word.lower in STOP_WORDS or is_ordinary(word.lower) for word in near)
    around = words[max(at - 2, 0) : at] + words[at + 1 : at + 3]
    return english and not any(_UNSPACED_WORD.match(word.text) for word in around)
