"""Reads when a fact ends from its own words, as in "until January 3" or "this week"."""

import re
from contextlib import suppress

from memokeep import clock
from memokeep.errors import Refused
from memokeep.rules.english import speech_acts

_END = (
    r"\b(?:(?:until|till?|through) (?P<day>[^,;.!?]{3,40}?)"
    r"|(?:all |for |(?:for )?the rest of )?(?P<period>this (?:week|month))"
    r"|for (?:the next|another) (?P<length>[\w ]{3,20}?))(?=[.!]*$|[,;] | so | because )"
)
_PAST = r"\b(?:was|were|had|went|got|chose|began|left|quit|[a-z]{1,20}[^e]ed)\b"
_PRESENT = r"\b(?:is|are|am|don['’]?t|do not)\b|['’](?:m|re)\b"
_TIME_OF_DAY_ALONE = r"(?:\d\d?(?::\d\d)? ?(?:[ap]m)?|noon|(?:the )?(?:morning|afternoon|evening))"


def end_of(fact: str, now: int) -> int | None:
    """Return the coming moment at which a one-sentence fact stops holding, if it names one."""
    words = fact.lower().strip()
    found = re.search(_END, words)
    # "Sprints run from Wednesday until Tuesday" comes round again, and is never over.
    if not found or speech_acts.is_habit(words) or re.search(r"\bfrom\b|[.!?] |\n", words):
        return None
    # "We switched to uv this week" says when something began, and not when it ends.
    if re.search(_PAST, words) and not re.search(_PRESENT, words[: found.start()]):
        return None
    with suppress(Refused):
        end = _moment(found, now)
        return end if end > now else None
    return None


def _moment(found: re.Match[str], now: int) -> int:
    from memokeep.rules import reminders
    from memokeep.text import dates

    if found["period"]:
        return _last_minute(dates.period(found["period"], now).last)
    if found["day"] and re.fullmatch(_TIME_OF_DAY_ALONE, found["day"]):
        return now  # "The shop is open until 9pm" is said of every day.
    length = found["length"] and f"in {'a ' * (' ' not in found['length'])}{found['length']}"
    start = reminders.due_time(found["day"] or length, now)
    is_whole_day = clock.minute(start).endswith(" 00:00")
    return _last_minute(dates.period(clock.day(start), now).last) if is_whole_day else start


def _last_minute(end_of_day: int) -> int:
    """Move to 23:59, so that the end is shown on the day that the person named."""
    return end_of_day + 1 - 60 * clock.SECOND
