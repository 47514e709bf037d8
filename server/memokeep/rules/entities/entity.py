"""What an entity is, and the folding that gives its spellings one key."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from memokeep.text.words import terms

_SIGNS = (("++", "plusplus"), ("#", "sharp"))


class Kind(StrEnum):
    """What sort of thing an entity is."""

    FILE = "file"
    SYMBOL = "symbol"
    SERVICE = "service"
    PERSON = "person"
    TOOL = "tool"
    THING = "thing"


class Entity(NamedTuple):
    """Something that a text names, with its name as it was written.

    Equal keys are the same entity, whatever the kind.
    """

    key: str
    name: str
    kind: Kind


def entity(name: str, kind: Kind) -> Entity:
    """Return the entity whose key is its folded name."""
    return Entity(fold(name), name, kind)


def fold(name: str) -> str:
    """Return the name without case, accents or separators."""
    sign = next((word for mark, word in _SIGNS if name.endswith(mark)), "")
    if name.isascii():
        return "".join(filter(str.isalnum, name)).lower() + sign
    return "".join(map(_plain, normalize("NFKC", name))) + sign


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    """Return the letter as search spells it. A whole word would come back as several terms."""
    return "".join(terms(letter)[:1]).casefold()
