"""The grammar of times in English, past and future: a table of forms, each with its reader.

A phrase is one form, perhaps with a time of day before or after it. Only the standard library is
used, because hooks read prompts with this before any package is installed.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from enum import Enum
from typing import NamedTuple

from memokeep import clock
from memokeep.text.dates import amounts, vocabulary
from memokeep.text.dates.amounts import ABOUT, AMOUNT, NUMBER
from memokeep.text.dates.periods import SECONDS, Period, exactly, shift, start_of, whole
from memokeep.text.dates.vocabulary import (
    CLOCK_TIME,
    DAYS_AGO,
    FULL_WEEKDAY,
    MONTH,
    ORDINAL,
    PART_OF_DAY,
    UNIT,
    WEEKDAY,
    YEAR,
)

_FRIDAY = 4
_MAX_STEPS = 9  # 29 February can be eight years away.
_FIRST_MORNING_HOUR = 7  # Nobody means "at 3" in the night.


class Tense(Enum):
    """Which way a form points. "Friday" and "3 May" point either way, and the caller decides."""

    PAST = "past"
    FUTURE = "future"
    EITHER = "either"


class Reference(NamedTuple):
    """What a form is read against."""

    now: int
    ahead: bool
    time_of_day: time = time()

    @property
    def today(self) -> datetime:
        """Return the start of the local day."""
        return start_of("day", clock.local(self.now))

    @property
    def nearest_day(self) -> datetime:
        """Return today, or tomorrow if looking ahead to a time of day that has passed."""
        has_passed = clock.moment(datetime.combine(self.today, self.time_of_day)) <= self.now
        return shift(self.today, "day", 1) if self.ahead and has_passed else self.today


class Form(NamedTuple):
    """One way to write a time. `read` raises ValueError for a time that does not exist."""

    pattern: str
    read: Callable[[re.Match[str], Reference], Period]
    tense: Tense = Tense.EITHER


def _calendar_date(found: re.Match[str], reference: Reference) -> Period:
    """Read "3 May 2026", "May" or "the 3rd". What is left out is the nearest that fits."""
    parts = found.groupdict()
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    if not (month or day):
        return whole("year", datetime(int(found["year"]), 1, 1))
    unit = "day" if day else "month"
    nearest = start_of(unit, reference.nearest_day)
    first = start_of("month", nearest)
    if month:
        first = first.replace(
            month=int(month) if month.isdigit() else vocabulary.month_number(month)
        )
    if year:
        return whole(unit, datetime(int(year), first.month, int(day or 1)))
    for step in range(_MAX_STEPS):
        candidate = shift(first, "year" if month else "month", step if reference.ahead else -step)
        with suppress(ValueError):  # That month has no such day.
            candidate = candidate.replace(day=int(day or 1))
            if candidate >= nearest if reference.ahead else candidate <= nearest:
                return whole(unit, candidate)
    raise ValueError(found[0])


def _first_of_month(found: re.Match[str], reference: Reference) -> Period:
    """Read "in May" as the coming first of May."""
    year = int(found["year"] or reference.nearest_day.year)
    first = datetime(year, vocabulary.month_number(found["month"]), 1)
    if not found["year"] and first < reference.nearest_day:
        first = shift(first, "year", 1)
    return whole("day", first)


def _now(_: re.Match[str], reference: Reference) -> Period:
    return exactly(reference.now)


def _nearest_day(_: re.Match[str], reference: Reference) -> Period:
    return whole("day", reference.nearest_day)


def _named_day(found: re.Match[str], reference: Reference) -> Period:
    return whole("day", shift(reference.today, "day", -DAYS_AGO[found[0]]))


def _tomorrow(found: re.Match[str], reference: Reference) -> Period:
    return whole("day", shift(reference.today, "day", 2 if found["after"] else 1))


def _weekday(found: re.Match[str], reference: Reference) -> Period:
    """Read a weekday as the last or the coming one. It is never today."""
    today = reference.today
    offset = vocabulary.weekday_number(found["weekday"]) - today.weekday()
    if "next week" in found[0]:
        days = offset + 7
    elif reference.ahead:
        days = offset % 7 or 7
    else:
        days = -(-offset % 7 or 7)
    return whole("day", shift(today, "day", days))


def _recent_unit(found: re.Match[str], reference: Reference) -> Period:
    """Read "this week" and "last month" on the calendar."""
    today, unit = reference.today, found["unit"]
    return whole(unit, shift(today, unit, -1) if found["which"] == "last" else today)


def _recent_span(found: re.Match[str], reference: Reference) -> Period:
    """Read "past 3 days" as ending with today, and "last two hours" as ending now."""
    ((count, unit),) = amounts.read(found["amount"] or f"a {found['unit']}")
    length = count * SECONDS[unit] * clock.SECOND
    if unit == "second":
        return Period(reference.now - length, reference.now)
    return Period(clock.moment(reference.today) - length, whole("day", reference.today).last)


def _start_of_next_unit(found: re.Match[str], reference: Reference) -> Period:
    return whole("day", start_of(found["unit"], shift(reference.today, found["unit"], 1)))


def _end_of_unit(found: re.Match[str], reference: Reference) -> Period:
    """Read "end of next month". A week ends with the working week, on Friday."""
    day, unit = reference.today, found["unit"]
    if found["next"]:
        day = start_of(unit, shift(day, unit, 1))
    if unit == "week":
        return whole("day", day + timedelta(days=(_FRIDAY - day.weekday()) % 7))
    return whole("day", shift(start_of(unit, day), unit, 1) - timedelta(days=1))


def _distance(found: re.Match[str], reference: Reference) -> Period:
    """Read "in 2 weeks" as a day, and "2 weeks ago" as a whole week.

    Hours and smaller units are elapsed time, so they alone ignore daylight saving.
    """
    ((count, unit),) = amounts.read(found["amount"])
    if not reference.ahead:
        count = -count
    if unit == "second":
        return exactly(reference.now + count * clock.SECOND)
    return whole("day" if reference.ahead else unit, shift(reference.today, unit, count))


def _mentioned_distance(found: re.Match[str], reference: Reference) -> Period:
    """Read "an hour ago" in a sentence as that day, since nobody means the very moment."""
    if found["unclear"] or re.search("few|several", found["amount"]):
        raise ValueError(found[0])
    period = _distance(found, reference)
    return whole("day", clock.local(period.first)) if period.first == period.last else period


def _bare_distance(found: re.Match[str], reference: Reference) -> Period:
    """Read "3d", which is a time only where nothing but the future can be meant."""
    if not reference.ahead:
        raise ValueError(found[0])
    return _distance(found, reference)


_DAY = rf"(?P<day>\d\d?){ORDINAL}?"
_AND_YEAR = rf"(?:,? ?(?P<year>{YEAR}))?"
_CALENDAR_UNIT = "(?P<unit>day|week|month|year)s?"
_LONG_UNIT = "(?P<unit>week|month|year)"
_AMOUNT = f"{ABOUT}(?P<amount>{AMOUNT})"
AGO = " (?:ago|back|earlier)"
FROM_NOW = "(?: later| from (?:now|today)|['’]?s? time)"
# What makes an amount only the end of a range or a sum, as in "3-4 days" or "a week and two days".
_UNCLEAR = f"(?:{NUMBER}(?:[-–] ?|[,/]|or |to |thousand (?:and )?|{UNIT}s?,? ?(?:and )?))"
_TIME_OF_DAY = f"(?:{CLOCK_TIME}|{PART_OF_DAY})"

# The next two tables hold the forms that are plain enough to be picked out of a sentence.
# The most precise comes first.
_DATES = (
    Form(rf"\b(?P<year>{YEAR})-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b", _calendar_date),
    Form(rf"\b{_DAY} (?:of )?(?P<month>{MONTH})\b{_AND_YEAR}", _calendar_date),
    Form(rf"\b(?P<month>{MONTH})\.? {_DAY}\b{_AND_YEAR}", _calendar_date),
    Form(rf"\b(?P<month>{MONTH}),? (?:of )?(?P<year>{YEAR})\b", _calendar_date),
    # "May" and "march" are also verbs, so a bare month needs a word that introduces a time.
    Form(
        rf"(?:^(?=\w+$)|\b(?:in|during|last|of|early|late|mid) )(?P<month>{MONTH})\b",
        _calendar_date,
    ),
    Form(rf"(?:^(?=....$)|\b(?:in|during|of) )(?P<year>{YEAR})\b", _calendar_date),
)
_RECENT = (
    Form(rf"\b(?:{'|'.join(DAYS_AGO)})\b", _named_day, Tense.PAST),
    Form(rf"\b(?:last|on) (?P<weekday>{FULL_WEEKDAY})\b", _weekday, Tense.PAST),
    # Things can also "last a week", and a "last minute" change has no time.
    Form(
        rf"\b(?:(?:last|past) (?!an? )(?P<amount>{AMOUNT})"
        r"|(?:past|last(?= hour)) (?P<unit>hour|day|week|month|year)s?)\b",
        _recent_span,
        Tense.PAST,
    ),
    Form(rf"\b(?P<which>this|last) {_CALENDAR_UNIT}\b", _recent_unit, Tense.PAST),
)
# Only in a sentence, which is read with more doubt than a phrase.
_MENTIONED_DISTANCE = Form(
    rf"\b(?P<unclear>{_UNCLEAR})??(?P<amount>{AMOUNT}) ago\b", _mentioned_distance, Tense.PAST
)
# Every form that a whole phrase may have. The first that fits is taken.
FORMS = (
    Form("now", _now, Tense.PAST),
    Form("today", _named_day),
    Form("(?P<after>day after )?tomorrow", _tomorrow, Tense.FUTURE),
    Form(f"(?P<weekday>{WEEKDAY})", _weekday),
    Form(f"last (?P<month>{MONTH})", _calendar_date, Tense.PAST),
    Form(f"in (?P<month>{MONTH})(?: (?P<year>{YEAR}))?", _first_of_month, Tense.FUTURE),
    *_DATES,
    *_RECENT,
    Form(rf"(?P<month>{MONTH})\.? the {_DAY}{_AND_YEAR}", _calendar_date),
    Form(rf"(?P<day>\d\d?){ORDINAL}", _calendar_date),
    Form(r"(?P<year>2\d{3})-(?P<month>\d\d)-(?P<day>\d\d)", _calendar_date, Tense.FUTURE),
    Form(f"{_AMOUNT}{AGO}", _distance, Tense.PAST),
    Form(f"(?:in |after ){_AMOUNT}{FROM_NOW}?", _distance, Tense.FUTURE),
    Form(f"{_AMOUNT}{FROM_NOW}", _distance, Tense.FUTURE),
    Form(_AMOUNT, _bare_distance),
    Form(
        f"(?:next week,? (?:on )?)?(?:next |this (?:coming )?)?(?P<weekday>{WEEKDAY})"
        "(?: (?:of )?next week)?",
        _weekday,
        Tense.FUTURE,
    ),
    Form(f"(?:(?:start|beginning) of )?next {_LONG_UNIT}", _start_of_next_unit, Tense.FUTURE),
    Form(f"end of (?:the |this )?(?P<next>next )?{_LONG_UNIT}", _end_of_unit, Tense.FUTURE),
)
_TIME_ALONE = Form("", _nearest_day)


def read_phrase(phrase: str, now: int, forms: Sequence[Form], *, ahead: bool) -> Period | None:
    """Return the time that a whole phrase names in one of `forms`, or None.

    `ahead` says whether a form that points either way means the coming time or the last one.
    """
    phrase = " ".join(re.sub(r"([ap])\.m\.?", r"\1m", phrase.lower()).split())
    phrase = re.sub(r"\bthis (?=afternoon|evening)", "today ", phrase)
    for day_words, time_words in _split_time_of_day(phrase):
        is_time_alone = time_words and not day_words
        if matched := _match_form(day_words, [_TIME_ALONE] if is_time_alone else forms):
            form, found = matched
            if form.tense is not Tense.EITHER:
                ahead = form.tense is Tense.FUTURE
            try:
                return _read(form, found, time_words, Reference(now, ahead))
            except (ValueError, OverflowError, OSError):  # 31 February, 25:00
                return None
    return None


def search_sentence(sentence: str, now: int) -> tuple[Period, re.Match[str]] | None:
    """Return the past time that a lower-cased sentence mentions, and where it does.

    A date is preferred to a relative time, and among relative times the first is taken.
    """
    for forms in [[form] for form in _DATES] + [[*_RECENT, _MENTIONED_DISTANCE]]:
        mentions = [(found, form) for form in forms if (found := re.search(form.pattern, sentence))]
        if mentions:
            found, form = min(mentions, key=lambda mention: mention[0].start())
            try:
                return form.read(found, Reference(now, ahead=False)), found
            except (ValueError, OverflowError, OSError):  # 31 February
                return None
    return None


def is_daily_time(words: str) -> bool:
    """Return whether the words name a time that comes every day, such as "9pm"."""
    return "tonight" not in words and bool(re.fullmatch(_TIME_OF_DAY, words))


def _split_time_of_day(phrase: str) -> Iterator[tuple[str, str]]:
    """Yield each way to take the phrase as words for a day and words for a time of day."""
    splits = [(phrase, "")]
    if leading := re.fullmatch(rf"({_TIME_OF_DAY})\b(?:,? ?(.+))?", phrase):
        splits.append((leading[2] or "", leading[1]))
    for day_words, time_words in splits:
        yield day_words, time_words
        if trailing := re.fullmatch(rf"(.+?),? ({_TIME_OF_DAY})", day_words):
            yield trailing[1], trailing[2]


def _match_form(words: str, forms: Sequence[Form]) -> tuple[Form, re.Match[str]] | None:
    # The "on" of "turn it on tomorrow" is no part of the time.
    words = re.sub(r"^(?:(?:on(?! to)|by|at|for) )?(?:the )?", "", words)
    without_weekday = re.sub(rf"^{WEEKDAY},? ", "", words)
    for form in forms:
        # The weekday in "Friday, 3 May" adds nothing to the date.
        is_full_date = "<day>" in form.pattern and "<month>" in form.pattern
        if found := re.fullmatch(form.pattern, without_weekday if is_full_date else words):
            return form, found
    return None


def _read(form: Form, found: re.Match[str], time_words: str, reference: Reference) -> Period:
    if not time_words:
        return form.read(found, reference)
    if not (reference.ahead or re.fullmatch(CLOCK_TIME, time_words)):
        raise ValueError(time_words)  # "Yesterday evening" has no first and last moment.
    time_of_day = _time_of_day(time_words)
    period = form.read(found, reference._replace(time_of_day=time_of_day or time()))
    # "Until Friday 12am" may mean either midnight, so it takes in the whole day.
    is_vague = time_of_day == time() and "am" in time_words and reference.ahead
    if time_of_day is None or is_vague or period.first == period.last:
        return period
    if clock.day(period.first) != clock.day(period.last):
        raise ValueError(time_words)  # "Last week at 5pm" names no day.
    return exactly(clock.moment(datetime.combine(clock.local(period.first), time_of_day)))


def _time_of_day(words: str) -> time | None:
    """Return the time on the clock, or None for the morning."""
    found = re.search(r"(\d+)(?::(\d\d))? ?([ap]m)?", words)
    if not found:
        named = vocabulary.HOURS.get(words.split()[-1])
        return None if named is None else time(named)
    hour, minute, half = int(found[1]), found[2], found[3]
    if half == "am" and hour > 12:
        raise ValueError(words)
    is_bare_afternoon = not (half or minute) and 0 < hour < _FIRST_MORNING_HOUR
    if half == "am":
        hour %= 12
    elif (half == "pm" and hour < 12) or is_bare_afternoon:
        hour += 12
    return time(hour, int(minute or 0))
