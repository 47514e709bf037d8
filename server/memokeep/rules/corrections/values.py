"""Tells what sort of value some words are. Only a value of the same sort can replace another."""

import re
from enum import Enum, auto

from memokeep.rules.corrections.lexicon import listed, stems

Words = tuple[str, ...]


class Kind(Enum):
    """A sort of value."""

    FREQUENCY = auto()
    DAY = auto()
    HOUR = auto()
    DURATION = auto()
    SIZE = auto()
    MONEY = auto()
    SHARE = auto()
    NUMBER = auto()  # A port, a version, a count.
    PATH = auto()
    LANGUAGE = auto()  # "Is in French" and "runs on Node" do not say where a thing is.
    WORD = auto()


NAMES = frozenset((Kind.LANGUAGE, Kind.WORD))
AMOUNTS = frozenset((Kind.DURATION, Kind.SIZE, Kind.MONEY, Kind.SHARE))
TIMES = frozenset((Kind.DAY, Kind.HOUR))
_NUMERALS = listed("numerals")
_NUMBER = re.compile(r"(?:[$€£v~]|c\+\+)?\d[\d.,:/+x-]*(?:%|[a-zµ]{1,3})?(?:/[a-z]+)?")
_PATH = re.compile(r"[a-z_~.][/\\]|[/\\][a-z_.]|[a-z]\.[a-z]{2}|^[#@.][a-z]|[a-z]:\d")
_RECURRING = listed("recurring")
_DAYS = listed("days")
MONTHS = listed("months")
# The words that go with each sort of value, and how it looks when written as one word.
_UNITS = {
    Kind.HOUR: (stems("pm utc cet est pst morning afternoon evening night noon midnight"),
                r"\d+:\d\d.*|[\d.]+[ap]m"),
    Kind.DURATION: (stems("ms s sec second min minute h hr hour day week month year"),
                    r"[\d.]+(?:ms|s|sec|m|min|h|hr|d|w)"),
    Kind.SIZE: (stems("byte kb mb gb tb kib mib gib"), r"[\d.]+[kmgt](?:b|i|ib)"),
    Kind.MONEY: (stems("dollar euro pound usd eur"), r"[$€£].+"),
    Kind.SHARE: (stems("percent"), r".+%"),
}  # fmt: skip
_QUANTIFYING = _RECURRING.union(_DAYS, MONTHS, *(words for words, _ in _UNITS.values()))
_LANGUAGES = listed("languages")
_ROOMS = stems("room floor rack building")


def is_number(word: str) -> bool:
    """Return whether the word is a number, in digits or letters, with or without a unit."""
    return word in _NUMERALS or bool(_NUMBER.fullmatch(word))


def is_quantity(word: str) -> bool:
    """Return whether the word is a number, a unit or part of a date."""
    return is_number(word) or word in _QUANTIFYING


def labels(value: Words) -> Words:
    """Return the words that are no number or unit: "cores" of "4 cores", "Node" of "Node 20"."""
    return tuple(word for word in value if not is_quantity(word) and word != "tim")


def kind_of(value: Words, following: Words = ()) -> Kind:
    """Return the sort of the value. Its unit may be the first of the `following` words."""
    if _DAYS.intersection(value) or MONTHS.intersection(value):
        return Kind.DAY
    if _RECURRING.intersection(value):
        return Kind.FREQUENCY
    if any(map(is_number, value)) and not _ROOMS.intersection(value):
        return _measured(value + following[:1])
    if _UNITS[Kind.HOUR][0].intersection(value):
        return Kind.HOUR
    if any(map(_PATH.search, value)):
        return Kind.PATH
    return Kind.LANGUAGE if _LANGUAGES.issuperset(value) else Kind.WORD


def _measured(value: Words) -> Kind:
    for kind, (units, shape) in _UNITS.items():
        if any(word in units or re.fullmatch(shape, word) for word in value):
            return kind
    return Kind.NUMBER
