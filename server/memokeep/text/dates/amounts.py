"""Amounts of time as people write them: "3d", "twenty-one days", "half an hour" and so on.

dateparser reads no fraction or vague number in words, and is too slow to import for a prompt.
"""

import re
from typing import NamedTuple

from memokeep.text.dates.periods import SECONDS
from memokeep.text.dates.vocabulary import UNIT, UNITS

_BELOW_TWENTY = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ADDED = {
    **{word: value for value, word in enumerate(_BELOW_TWENTY, 1)},
    **{word: value * 10 for value, word in enumerate(_TENS, 2)},
    "couple": 2,
    "few": 3,
    "several": 3,
}
_MULTIPLIED = {"dozen": 12, "hundred": 100, "half": 0.5, "quarter": 0.25, "quarters": 0.25}
# What a fraction of each unit is counted in.
_SMALLER = {
    "year": ("month", 12),
    "month": ("day", 30),
    "week": ("day", 7),
    "day": ("second", 86_400),
}
_MAX_YEARS = 999

_DIGIT = f"(?:{'|'.join(_BELOW_TWENTY[:9])})"
_BELOW_HUNDRED = f"(?:(?:{'|'.join(_TENS)})(?:[ -]{_DIGIT})?|{'|'.join(_BELOW_TWENTY)})"
_AND_A_HALF = " and a half"
_IN_WORDS = (
    f"(?:(?:a|{_DIGIT}) hundred(?:(?: and)? {_BELOW_HUNDRED})?|(?:a|half a|{_DIGIT}) dozen"
    "|(?:a )?half(?: of)?(?: an?)?|(?:a |one |three[ -])?quarters?(?: of)?(?: an?)?"
    f"|(?:a )?(?:couple(?: of)?|few)|several|{_BELOW_HUNDRED}|an?)"
)
NUMBER = rf"(?:\d{{1,9}}(?:\.\d{{1,6}})?(?:{_AND_A_HALF})? ?|{_IN_WORDS}(?:{_AND_A_HALF})?[ -])"
# One letter takes no plural, so that "5ms" is not five minutes.
_UNIT = rf"{UNIT}(?:(?<=[a-z]{{2}})s)?(?![a-z])"
AMOUNT = f"{NUMBER}{_UNIT}(?:{_AND_A_HALF})?"
SUM = f"{AMOUNT}(?:,? ?(?:and )?{AMOUNT}){{0,4}}"
ABOUT = "(?:(?:about|around|roughly|approximately|exactly) )?"


class Amount(NamedTuple):
    """A whole number of seconds, days, weeks, months or years."""

    number: int
    unit: str


def read(words: str) -> list[Amount]:
    """Return each amount in words that match `SUM`. Half a year is six months, and so on.

    Raises ValueError for an amount that would lead off the calendar.
    """
    return [_whole(count, unit) for count, unit in counts(words)]


def counts(words: str) -> list[tuple[float, str]]:
    """Return each amount in words that match `SUM`, as so many of a basic unit."""
    found = []
    for number, name, half in re.findall(f"({NUMBER})({_UNIT})({_AND_A_HALF})?", words):
        unit = UNITS.get(name) or UNITS[name.removesuffix("s")]
        found.append(((_value(number) + (0.5 if half else 0)) * unit.size, unit.base))
    return found


def _value(number: str) -> float:
    whole, half, _ = number.partition(_AND_A_HALF)
    value = 0.0
    for word in whole.replace("-", " ").split():
        if word in _MULTIPLIED:
            value = (value or 1) * _MULTIPLIED[word]
        else:
            value += float(word) if word[0].isdigit() else _ADDED.get(word, 0)
    is_article = not value and whole[0] == "a"
    return (1 if is_article else value) + (0.5 if half else 0)


def _whole(count: float, unit: str) -> Amount:
    if count * SECONDS[unit] > _MAX_YEARS * SECONDS["year"]:
        raise ValueError(count)
    while count % 1 and unit in _SMALLER:
        unit, size = _SMALLER[unit]
        count = round(count * size, 6)
    return Amount(round(count), unit)
