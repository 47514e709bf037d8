"""Periods of time, and arithmetic with days, weeks, months and years on the local calendar."""

from datetime import datetime, timedelta
from typing import NamedTuple

from memokeep import clock

# How long each unit is where no calendar applies, as in a time to live.
SECONDS = {
    "second": 1,
    "day": 86_400,
    "week": 7 * 86_400,
    "month": 30 * 86_400,
    "year": 365 * 86_400,
}


class Period(NamedTuple):
    """The first and last microsecond of a period. An exact time is a period of no length."""

    first: int
    last: int


def exactly(at: int) -> Period:
    """Return the period of no length at a moment."""
    return Period(at, at)


def whole(unit: str, when: datetime) -> Period:
    """Return the day, week, month or year in which `when` falls."""
    start = start_of(unit, when)
    return Period(clock.moment(start), clock.moment(shift(start, unit, 1)) - 1)


def start_of(unit: str, when: datetime) -> datetime:
    """Return the start of the day, week, month or year. A week starts on Monday."""
    day = datetime(when.year, when.month, when.day)
    if unit == "week":
        return day - timedelta(days=day.weekday())
    if unit == "month":
        return day.replace(day=1)
    if unit == "year":
        return day.replace(month=1, day=1)
    return day


def shift(when: datetime, unit: str, count: int) -> datetime:
    """Move by days, weeks, months or years. A month after 31 March is 30 April."""
    if unit in ("day", "week"):
        return when + timedelta(seconds=SECONDS[unit] * count)
    months = count * 12 if unit == "year" else count
    years, month = divmod(when.month - 1 + months, 12)
    first = when.replace(year=when.year + years, month=month + 1, day=1)
    length = ((first + timedelta(days=31)).replace(day=1) - first).days
    return first.replace(day=min(when.day, length))
