"""Times that the grammar leaves to libraries, and the checks that keep those from guessing.

Both libraries are imported late: dateparser takes a fifth of a second, and a hook may run before
either is installed.
"""

import re
from collections import Counter
from datetime import datetime, timedelta

from memokeep import clock
from memokeep.text.dates import amounts
from memokeep.text.dates.grammar import AGO, FROM_NOW, Form, Reference, Tense
from memokeep.text.dates.periods import Period, exactly, start_of, whole
from memokeep.text.dates.vocabulary import YEAR

# dateparser skips what it does not understand: it reads "before yesterday" as yesterday, and
# "3-4 days ago" as four. So it is given nothing but amounts, as in "2 weeks and 3 days".
_SUM = f"{amounts.ABOUT}(?P<sum>{amounts.SUM})"
_YEAR_FIRST = r"(?<![\d/.:+-])\d{4}(?:[-/. ](\d\d?)[-/. ]\d|(\d\d)\d\d)"


def _distance(found: re.Match[str], reference: Reference) -> Period:
    """Read a distance in time with dateparser, to the precision that the grammar would give."""
    try:
        from dateparser.date import DateDataParser
    except ImportError as error:
        raise ValueError(found[0]) from error

    totals: Counter[str] = Counter()  # dateparser would drop one of two amounts in the same unit.
    for number, unit in amounts.read(found["sum"]):
        totals[unit] += number
    words = " ".join(f"{number} {unit}s" for unit, number in totals.items())
    base = clock.local(reference.now)
    parser = DateDataParser(
        languages=["en"],
        settings={
            "PARSERS": ["relative-time"],
            "RELATIVE_BASE": base,
            "RETURN_TIME_AS_PERIOD": True,
            "TIMEZONE": "UTC",  # Only a distance is wanted, so the local zone need not be found.
            "RETURN_AS_TIMEZONE_AWARE": False,
        },
    )
    parsed = parser.get_date_data(f"in {words}" if reference.ahead else f"{words} ago")
    if parsed.date_obj is None:
        raise ValueError(words)
    if "second" in totals:
        return exactly(reference.now + (parsed.date_obj - base) // timedelta(microseconds=1))
    return whole("day" if reference.ahead else parsed.period or "day", parsed.date_obj)


def _bare_distance(found: re.Match[str], reference: Reference) -> Period:
    if not reference.ahead:
        raise ValueError(found[0])
    return _distance(found, reference)


# Forms for a sum of amounts. They come after the grammar's, so one amount never needs dateparser.
SUMS = (
    Form(f"{_SUM}{AGO}", _distance, Tense.PAST),
    Form(f"(?:in|after) {_SUM}{FROM_NOW}?", _distance, Tense.FUTURE),
    Form(f"{_SUM}{FROM_NOW}", _distance, Tense.FUTURE),
    Form(_SUM, _bare_distance),
)


def read_timestamp(text: str, now: int) -> Period | None:
    """Read a date or time as some program writes it, such as "Tue, 03 Mar 2026 14:30:00 GMT".

    If either number could be the month, the first is. Raises ValueError for junk.
    """
    has_year = bool(re.search(YEAR, text))
    if not (has_year or ":" in text):
        return None  # dateutil would read a lone "5" as a day of this month.
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        if has_year and not _is_full_date(text):
            return None
        today = start_of("day", clock.local(now))
        when = _parse(text, today)
        _check_order(text, when)
    has_time = re.search(r"(?i):|\d ?[ap]m\b", text)
    return exactly(clock.moment(when)) if has_time else whole("day", when)


def _is_full_date(text: str) -> bool:
    """dateutil fills in what is missing, so "03/2026" would be whatever day it is today."""
    one, another = (_parse(text, datetime(2000 + number, number, number)) for number in (1, 3))
    return one.date() == another.date()


def _check_order(text: str, parsed: datetime) -> None:
    """Raise ValueError for a date like 2027-15-01, whose day and month dateutil would swap."""
    year_first = re.search(_YEAR_FIRST, text)
    if year_first and int(year_first[1] or year_first[2]) != parsed.month:
        raise ValueError(text)


def _parse(text: str, default: datetime) -> datetime:
    from dateutil import parser

    return parser.parse(text, default=default, tzinfos=_offset)


def _offset(_: str | None, seconds: int | None) -> int | None:
    """Take a zone's offset and ignore its abbreviation, which is ambiguous. dateutil would warn."""
    return seconds
