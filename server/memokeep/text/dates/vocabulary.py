"""The English words for times, as tables and as parts of patterns. All are in lower case."""

from typing import NamedTuple

MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

DAYS_AGO = {
    "today": 0,
    "this morning": 0,
    "yesterday": 1,
    "last night": 1,
    "the day before yesterday": 2,
    "day before yesterday": 2,
}
# The morning has no hour: what is due then is due from the start of the day.
HOURS = {"noon": 12, "afternoon": 12, "evening": 18, "night": 18, "tonight": 18}


class Unit(NamedTuple):
    """A unit of time, as so many of a basic one."""

    base: str
    size: int = 1


UNITS = {
    **dict.fromkeys(("s", "sec", "second"), Unit("second")),
    **dict.fromkeys(("m", "min", "minute"), Unit("second", 60)),
    **dict.fromkeys(("h", "hr", "hour"), Unit("second", 3600)),
    **dict.fromkeys(("d", "day"), Unit("day")),
    **dict.fromkeys(("w", "wk", "week"), Unit("week")),
    "fortnight": Unit("day", 14),
    **dict.fromkeys(("mo", "month"), Unit("month")),
    "quarter": Unit("month", 3),
    **dict.fromkeys(("y", "yr", "year"), Unit("year")),
    "decade": Unit("year", 10),
}

MONTH = f"(?:{'|'.join(MONTHS)}|{'|'.join(name[:3] for name in MONTHS)}|sept)"
FULL_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
WEEKDAY = f"(?:{FULL_WEEKDAY}|{'|'.join(name[:3] for name in WEEKDAYS)}|tues|thurs?)"
UNIT = f"(?:{'|'.join(UNITS)})"
YEAR = r"(?:19|20)\d\d"
ORDINAL = "(?:st|nd|rd|th)"
CLOCK_TIME = r"(?:(?:at |around )?(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|noon)|at \d\d?(?![\d:]))"
PART_OF_DAY = "(?:(?:at |around )?tonight|(?:in the )?(?:morning|afternoon|evening|night))"


def month_number(name: str) -> int:
    """Return 1 for "january" or "jan", and so on."""
    return [month[:3] for month in MONTHS].index(name[:3]) + 1


def weekday_number(name: str) -> int:
    """Return 0 for "monday" or "mon", and so on."""
    return [day[:3] for day in WEEKDAYS].index(name[:3])
