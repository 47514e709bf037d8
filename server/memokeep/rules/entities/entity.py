"""What an entity is, and the folding that gives its spellings one key."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from memokeep.text.words import terms

_SIGNS = (("++", "plusplus"), ("#", "sharp"))


class Kind(StrEnum):
    FILE = "file"
    SYMBOL = "symbol"
    SERVICE = "service"
    PERSON = "person"
    TOOL = "tool"
    THING = "thing"


class Entity(NamedTuple):
    """Equal keys are the same entity, whatever the kind. The name is as it was written."""

    key: str
    name: str
    kind: Kind


def entity(name: str, kind: Kind) -> Entity:
    return Entity(fold(name), name, kind)


def fold(name: str) -> str:
    """The name without case, accents or separators."""
    sign = next((word for mark, word in _SIGNS if name.endswith(mark)), "")
    if name.isascii():
        return "".join(filter(str.isalnum, name)).lower() + sign
    return "".join(map(_plain, normalize("NFKC", name))) + sign


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    """Accents go as they do in search. A whole word would come back as several terms."""
    return "".join(terms(letter)[:1]).casefold()


def table(words: str) -> frozenset[str]:
    return frozenset(words.split())
