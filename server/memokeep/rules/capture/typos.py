"""Mends one slip of the finger in a cue, so that the grammar needs only the right spellings.

Every prompt passes through here, so nothing in this module compiles a regex.
"""

from collections.abc import Iterator
from typing import NamedTuple

# Short words come with their neighbours, because one slip turns them into other words.
_SPELLINGS = (
    *("remember", "forget", "future", "reference", "memory", "please", "don't forget"),
    *("from now on", "going forward", "moving forward", "keep in mind", "make a note"),
    *("for future", "note for"),
)
# One slip away from a spelling, and meant as written.
_MEANT = frozenset((
    *("remembers", "forge", "forged", "forges", "forger", "forgot", "forgets", "futures"),
    *("references", "referenced", "pleased", "pleases", "don't forge"),
    *("from now in", "from now or", "from now no", "from row on", "from now", "keep in kind"),
    *("going forwards", "moving forwards", "make a node", "make a vote", "make a not"),
    *("make a nose", "make a none", "make a notes", "make a noted", "for futures", "far future"),
    *("not for", "node for", "none for", "notes for", "noted for", "note or", "note form"),
    *("lease", "or future"),
))  # fmt: skip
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


class Slip(NamedTuple):
    start: int
    end: int
    spelling: str


def find(text: str) -> Iterator[Slip]:
    """Every misspelt cue word, from the left."""
    folded = text.translate(_FOLD) + " "
    start = taken = 0
    for word in folded.split(" "):
        slip = _slip_at(folded, start) if start >= taken and word[:1] in _BY_INITIAL else None
        # "Keep going.Forward the request" is two sentences, and no slip.
        if slip and set(_STOPS).isdisjoint(text[start : slip.end]):
            taken = slip.end
            yield slip
        start += len(word) + 1


def shorthand(text: str, taken: list[Slip]) -> Iterator[Slip]:
    """Text-speak is too common to suggest a cue, so `find` leaves it out."""
    folded = mend(text, [Slip(a, b, "_" * (b - a)) for a, b, _ in taken]).translate(_FOLD) + " "
    start = 0
    for word in folded.split(" "):
        end = start + len(word)
        spelling, followers = _SHORTHAND.get(word, ("", ()))
        if folded.startswith(followers, end + 1) and not text[start - 1 : start].strip():
            yield Slip(start, end, spelling)
        start = end + 1


def mend(text: str, slips: list[Slip]) -> str:
    pieces, position = [], 0
    for start, end, spelling in slips:
        pieces += [text[position:start], spelling]
        position = end
    return "".join(pieces) + text[position:]


def typed_position(position: int, slips: list[Slip]) -> int:
    """Where a position in the mended text is in the text as typed."""
    for start, end, spelling in slips:
        if position > start:
            position += end - start - len(spelling)
    return position


def _slip_at(folded: str, start: int) -> Slip | None:
    for spelling in _BY_INITIAL[folded[start]]:
        if folded.startswith(spelling + " ", start):
            continue
        exact = start + len(spelling)
        for end in (exact, exact - 1, exact + 1):
            if folded[end : end + 1] == " " != folded[end - 1]:
                typed = folded[start:end]
                if typed not in _MEANT and _is_one_slip(typed, spelling):
                    return Slip(start, end, spelling)
    return None


def _is_one_slip(typed: str, spelling: str) -> bool:
    """A letter changed, added or dropped, or two swapped. A new first letter makes a new word."""
    if typed[0] != spelling[0]:
        return typed in (spelling[1:], spelling[1::-1] + spelling[2:])
    while typed and typed[0] == spelling[:1]:
        typed, spelling = typed[1:], spelling[1:]
    swapped = typed[1::-1] + typed[2:]
    return spelling in (typed[1:], swapped) or spelling[1:] in (typed, typed[1:])
