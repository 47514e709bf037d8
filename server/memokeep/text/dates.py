"""Reading times as people write them. A day is a day on the local clock."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from memokeep import clock
from memokeep.errors import Refused

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86_400),
    **dict.fromkeys(("w", "week"), 7 * 86_400),
    **dict.fromkeys(("mo", "month"), 30 * 86_400),
    **dict.fromkeys(("y", "year"), 365 * 86_400),
}
_LONGEST_TTL = 100 * _SECONDS["year"]
_LONGEST_TIME = 100
_YEARS = range(1900, 3000)
# As seconds, a larger number is past the year 5000, so it counts milliseconds.
_MILLISECONDS_FROM = 1e11

_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_YEAR = r"(?:19|20)\d\d"
_CALENDAR = (
    rf"\b(?P<year>{_YEAR})-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b",
    rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})\b(?:,? ?(?P<year>{_YEAR}))?",
    rf"\b(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? ?(?P<year>{_YEAR}))?",
    rf"\b(?P<month>{_MONTH}),? (?:of )?(?P<year>{_YEAR})\b",
    # "May" and "march" are also verbs, so a bare month needs a word that introduces a time.
    rf"(?:^(?=\w+$)|\b(?:in|during|last|of|early|late|mid) )(?P<month>{_MONTH})\b",
    rf"(?:^(?=....$)|\b(?:in|during|of) )(?P<year>{_YEAR})\b",
)
_DAYS_BACK = {
    "today": 0,
    "this morning": 0,
    "yesterday": 1,
    "last night": 1,
    "the day before yesterday": 2,
}
_UNIT = "day|week|month|year"
_RELATIVE = (
    rf"\b(?:(?P<day>{'|'.join(_DAYS_BACK)})"
    rf"|(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})"
    rf"|(?P<which>this|last|past) (?:(?P<span>\d{{1,3}}) )?(?P<unit>{_UNIT})s?"
    rf"|(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<ago>{_UNIT})s? ago)\b"
)


class Period(NamedTuple):
    """First and last microsecond. An exact time is a period of no length."""

    first: int
    last: int


def period(value: str | float, now: int) -> Period:
    """The time that a whole argument names."""
    text = " ".join(str(value).split())
    try:
        found = _named(text, now) if len(text) <= _LONGEST_TIME else None
        if found and clock.local(found.first).year in _YEARS:
            return found
    except (ValueError, ArithmeticError, OSError):
        pass
    raise Refused(
        f"{text[:_LONGEST_TIME]!r} is not a time Memokeep can read. "
        "Write it like 2026-03-01, 2026-03-01T14:30, yesterday or '3 days ago'."
    )


def period_in(text: str, now: int) -> Period | None:
    """The past time that a sentence mentions, if it mentions one."""
    return split_period(text, now)[0]


def split_period(text: str, now: int) -> tuple[Period | None, str]:
    """The same, and the rest of the sentence in lower case."""
    text, today = text.lower(), _start_of("day", clock.local(now))
    for pattern in (*_CALENDAR, _RELATIVE):
        if found := re.search(pattern, text):
            read = _relative if pattern is _RELATIVE else _calendar
            try:
                return read(found, today), f"{text[: found.start()]} {text[found.end() :]}".strip()
            except (ValueError, OverflowError):  # 31 February
                break
    return None, text


def duration(value: str | float) -> int:
    """Microseconds in `90`, which counts seconds, or in `12h`, `7d`, `2 weeks`."""
    text = str(value).strip().lower()[:_LONGEST_TIME]
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([a-z]{2,}?)s?|([a-z]?))", text)
    seconds = float(found[1]) * _SECONDS.get(found[2] or found[3], 0) if found else 0
    if not 1 / clock.SECOND <= seconds <= _LONGEST_TTL:
        raise Refused(f"{text!r} is not a length of time. Give seconds, or write 12h, 7d or 2w.")
    return int(seconds * clock.SECOND)


def _named(text: str, now: int) -> Period | None:
    if text.lower() == "now":
        return Period(now, now)
    if re.fullmatch(r"\d{9,}(\.\d+)?", text):
        number = float(text)
        at = int(number * (1000 if number > _MILLISECONDS_FROM else clock.SECOND))
    elif ago := re.fullmatch(r"(\d+ ?(?:second|minute|min|hour|h)s?) ago", text):
        at = now - duration(ago[1])
    elif ":" in text:
        at = clock.moment(_time_of_day(text))
    else:
        found, rest = split_period(f"last {text}" if text.lower() in _WEEKDAYS else text, now)
        if found:
            return None if rest else found  # "Before March" is not March.
        # dateutil would read a lone "5" as a day of this month, and "mon" as the coming one.
        return _whole("day", _time_of_day(text)) if re.search(_YEAR, text) else None
    return Period(at, at)


def _time_of_day(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        return parser.parse(text, tzinfos=_offset)


def _offset(_: str | None, seconds: int | None) -> int | None:
    """A zone's abbreviation is ambiguous, so only an offset counts. dateutil would warn."""
    return seconds


def _calendar(found: re.Match[str], today: datetime) -> Period:
    year, month, day = (found.groupdict().get(name) for name in ("year", "month", "day"))
    number = 1 if not month else int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    start = datetime(int(year or today.year), number, int(day or 1))
    if not year and start > today:
        start = start.replace(year=today.year - 1)
    return _whole("day" if day else "month" if month else "year", start)


def _relative(found: re.Match[str], today: datetime) -> Period:
    if found["day"]:
        return _whole("day", _moved(today, "day", -_DAYS_BACK[found["day"]]))
    if found["weekday"]:
        back = (today.weekday() - _WEEKDAYS.index(found["weekday"])) % 7 or 7
        return _whole("day", _moved(today, "day", -back))
    if unit := found["ago"]:
        count = _COUNTS.get(found["count"]) or int(found["count"])
        return _whole(unit, _moved(_start_of(unit, today), unit, -count))
    unit = found["unit"]
    if found["span"] or found["which"] == "past":
        first = clock.moment(today) - int(found["span"] or 1) * _SECONDS[unit] * clock.SECOND
        return Period(first, _whole("day", today).last)
    return _whole(unit, _moved(_start_of(unit, today), unit, -(found["which"] == "last")))


def _start_of(unit: str, when: datetime) -> datetime:
    day = datetime(when.year, when.month, when.day)
    starts = {"week": day - timedelta(day.weekday()), "month": day.replace(day=1)}
    return day.replace(month=1, day=1) if unit == "year" else starts.get(unit, day)


def _moved(start: datetime, unit: str, count: int) -> datetime:
    if unit in ("day", "week"):
        return start + timedelta(seconds=_SECONDS[unit] * count)
    year, month = divmod(start.month - 1 + count * (12 if unit == "year" else 1), 12)
    return start.replace(year=start.year + year, month=month + 1)


def _whole(unit: str, start: datetime) -> Period:
    return Period(clock.moment(start), clock.moment(_moved(start, unit, 1)) - 1)
