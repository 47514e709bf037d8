"""Fixes one typo in a cue, so that the patterns need only the right spellings.

Every prompt passes through here, so nothing in this module compiles a regex.
"""

from collections.abc import Iterator
from typing import NamedTuple

from memokeep.rules import word_lists

# Short words come with their neighbours, because one typo turns them into other words.
_SPELLINGS = (
    *("remember", "forget", "future", "reference", "memory", "please", "don't forget"),
    *("from now on", "going forward", "moving forward", "keep in mind", "make a note"),
    *("for future", "note for"),
)
_NOT_TYPOS = word_lists.load(__file__)["not typos"]
# Text-speak, and the words that must follow for a digit to be one of them.
_SHORTHAND = {
    "u": ("you", ("",)),
    "ur": ("your", ("",)),
    "ya": ("you", ("",)),
    "n": ("and", ("remember", "from now", "keep in")),
    "4": ("for", ("the future", "future", "next time", "later", "me ")),
    "2": ("to", ("remember", "memory", "your memory", "ur memory", "self ", "keep in mind")),
}
_STOPS = "\n\r\t.,:!?()*-—–"
# No character changes its place, which `str.lower` would not promise.
_FOLD = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ’" + _STOPS, "abcdefghijklmnopqrstuvwxyz'" + " " * len(_STOPS)
)
_BY_INITIAL = {
    initial: [each for each in _SPELLINGS if initial in each[:2]]
    for initial in {char for each in _SPELLINGS for char in each[:2]}
}


class Typo(NamedTuple):
    """A span of the text, and what was meant there."""

    start: int
    end: int
    spelling: str


def find(text: str) -> Iterator[Typo]:
    """Yield every misspelt cue word, from the left."""
    folded = text.translate(_FOLD) + " "
    start = taken = 0
    for word in folded.split(" "):
        typo = _typo_at(folded, start) if start >= taken and word[:1] in _BY_INITIAL else None
        # "Keep going.Forward the request" is two sentences, and no typo.
        if typo and set(_STOPS).isdisjoint(text[start : typo.end]):
            taken = typo.end
            yield typo
        start += len(word) + 1


def shorthand(text: str, taken: list[Typo]) -> Iterator[Typo]:
    """Yield text-speak such as "u" and "4", outside the typos already `taken`.

    It is too common to suggest a cue, so `find` leaves it out.
    """
    blanks = [typo._replace(spelling="_" * (typo.end - typo.start)) for typo in taken]
    folded = fix(text, blanks).translate(_FOLD) + " "
    start = 0
    for word in folded.split(" "):
        end = start + len(word)
        spelling, followers = _SHORTHAND.get(word, ("", ()))
        if folded.startswith(followers, end + 1) and not text[start - 1 : start].strip():
            yield Typo(start, end, spelling)
        start = end + 1


def fix(text: str, typos: list[Typo]) -> str:
    """Return the text with the typos, which must be in order, spelt right."""
    pieces, position = [], 0
    for start, end, spelling in typos:
        pieces += [text[position:start], spelling]
        position = end
    return "".join(pieces) + text[position:]


def typed_position(position: int, typos: list[Typo]) -> int:
    """Return where a position in the fixed text is in the text as typed."""
    for start, end, spelling in typos:
        if position > start:
            position += end - start - len(spelling)
    return position


def _typo_at(folded: str, start: int) -> Typo | None:
    for spelling in _BY_INITIAL[folded[start]]:
        if folded.startswith(spelling + " ", start):
            continue
        exact = start + len(spelling)
        for end in (exact, exact - 1, exact + 1):
            if folded[end : end + 1] == " " and folded[end - 1] != " ":
                typed = folded[start:end]
                if typed not in _NOT_TYPOS and _is_one_edit(typed, spelling):
                    return Typo(start, end, spelling)
    return None


def _is_one_edit(typed: str, spelling: str) -> bool:
    """Return whether one letter was changed, added or dropped, or two were swapped.

    Another first letter makes another word.
    """
    if typed[0] != spelling[0]:
        return typed in (spelling[1:], spelling[1::-1] + spelling[2:])
    while typed and typed[0] == spelling[:1]:
        typed, spelling = typed[1:], spelling[1:]
    swapped = typed[1::-1] + typed[2:]
    return spelling in (typed[1:], swapped) or spelling[1:] in (typed, typed[1:])
