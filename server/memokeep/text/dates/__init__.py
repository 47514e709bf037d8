"""Reads every time that Memokeep is given in words. A day is a day on the local clock.

| The text is                         | Call                                            |
|-------------------------------------|-------------------------------------------------|
| an argument that someone typed      | `typed_period`, `due_time` or `validity_period` |
| a field of a file or of metadata    | `period`                                        |
| a phrase cut from a prompt          | `upcoming`                                      |
| a sentence, such as a search query  | `period_in` or `split_period`                   |
| a length of time                    | `duration`                                      |

All share the forms in `grammar` and the numbers in `amounts`. Only a sum, such as "2 weeks and 3
days", needs dateparser, in `fallback`.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from memokeep import clock
from memokeep.errors import Refused
from memokeep.text.dates import amounts, fallback, grammar
from memokeep.text.dates.grammar import Form, Tense, is_daily_time
from memokeep.text.dates.periods import SECONDS, Period, exactly
from memokeep.text.dates.vocabulary import MONTHS, WEEKDAYS

__all__ = [
    "MAX_CHARS",
    "MONTHS",
    "WEEKDAYS",
    "Period",
    "due_time",
    "duration",
    "is_ambiguous",
    "is_daily_time",
    "period",
    "period_in",
    "split_period",
    "typed_period",
    "upcoming",
    "validity_period",
]

MAX_CHARS = 100
_MAX_DURATION_SECONDS = 100 * SECONDS["year"]
_YEARS = range(1900, 3000)
# As seconds, a larger number is past the year 5000, so it counts milliseconds.
_MILLISECONDS_FROM = 1e11
_FORMS = grammar.FORMS + fallback.SUMS


def period(value: str | float, now: int) -> Period:
    """Return the time that a recorded value names, looking back. Raises Refused if it is none."""
    return _period(value, now, _without(Tense.FUTURE, _FORMS), ahead=False)


def is_ambiguous(text: str) -> bool:
    """Tell whether a date such as 01/03/2026 names another day if its day comes first."""
    found = re.search(r"(?<![\d/.:-])(\d\d?)([-/. ])(\d\d?)\2\d\d", text[:MAX_CHARS])
    numbers = {int(found[1]), int(found[3])} if found else set()
    return len(numbers) == 2 and all(1 <= number <= 12 for number in numbers)


def typed_period(text: str, now: int) -> Period:
    """Return the time that an argument such as `--since` names, looking back.

    Raises Refused if it is none.
    """
    return period(text, now)


def validity_period(text: str, now: int, *, is_end: bool) -> Period:
    """Return the past or coming time at which a memo begins or ceases to hold.

    "Friday" is the coming one for an end, and the last one for a start.
    """
    return _period(text, now, _FORMS, ahead=is_end)


def due_time(text: str, now: int) -> int:
    """Return the coming moment that an argument names. A date with its year may be past.

    Raises Refused if it names no day or moment.
    """
    due = upcoming(text, now)
    if due is None:
        raise Refused(
            f"{text[:MAX_CHARS]!r} is not a due time Memokeep can read. Write it like friday, "
            "'tomorrow 9am', 'next week', 'in 3 days', 3d, 'March 3' or 2027-01-15T14:30."
        )
    return due


def upcoming(phrase: str, now: int) -> int | None:
    """Return the coming moment that a phrase from a prompt names, or None.

    A day begins at midnight. A date with its year may be past.
    """
    text = " ".join(phrase.split())
    if len(text) > MAX_CHARS:
        return None
    forms = _without(Tense.PAST, _FORMS)
    found = _iso_time(text) or grammar.read_phrase(text, now, forms, ahead=True)
    # A whole month or year is nothing to be reminded on, and "call May" names no time at all.
    if found and clock.day(found.first) == clock.day(found.last):
        return found.first
    return None


def period_in(text: str, now: int) -> Period | None:
    """Return the past time that a sentence mentions, if it mentions one."""
    return split_period(text, now)[0]


def split_period(text: str, now: int) -> tuple[Period | None, str]:
    """Return the past time that a sentence mentions, and the rest of it in lower case."""
    text = text.lower()
    mention = grammar.search_sentence(text, now)
    if mention is None:
        return None, text
    mentioned, found = mention
    return mentioned, f"{text[: found.start()]} {text[found.end() :]}".strip()


def duration(value: str | float) -> int:
    """Return the microseconds in `12h`, `2 weeks` or `half an hour`. A number counts seconds."""
    text = " ".join(str(value).lower().split())[:MAX_CHARS]
    seconds = 0.0
    if re.fullmatch(r"\d+(?:\.\d+)?", text):
        seconds = float(text)
    elif re.fullmatch(amounts.SUM, text):
        seconds = sum(count * SECONDS[unit] for count, unit in amounts.counts(text))
    if not 1 / clock.SECOND <= seconds <= _MAX_DURATION_SECONDS:
        raise Refused(f"{text!r} is not a length of time. Give seconds, or write 12h, 7d or 2w.")
    return int(seconds * clock.SECOND)


def _without(tense: Tense, forms: Sequence[Form]) -> list[Form]:
    return [form for form in forms if form.tense is not tense]


def _period(value: str | float, now: int, forms: Sequence[Form], *, ahead: bool) -> Period:
    text = " ".join(str(value).split())
    if len(text) <= MAX_CHARS:
        with suppress(ValueError, ArithmeticError, OSError):
            found = (
                _epoch_time(text)
                or _iso_time(text)
                or grammar.read_phrase(text, now, forms, ahead=ahead)
                or fallback.read_timestamp(text, now)
            )
            if found and clock.local(found.first).year in _YEARS:
                return found
    raise Refused(
        f"{text[:MAX_CHARS]!r} is not a time Memokeep can read. "
        "Write it like 2026-03-01, 2026-03-01T14:30, yesterday or '3 days ago'."
    )


def _epoch_time(text: str) -> Period | None:
    if not re.fullmatch(r"\d{9,}(\.\d+)?", text):
        return None
    number = float(text)
    return exactly(int(number * (1000 if number > _MILLISECONDS_FROM else clock.SECOND)))


def _iso_time(text: str) -> Period | None:
    if re.match(r"(?i)\d{4}-\d\d-\d\d[t ]\d\d:\d\d", text):
        with suppress(ValueError, OverflowError, OSError):
            return exactly(clock.moment(datetime.fromisoformat(text.upper())))
    return None
