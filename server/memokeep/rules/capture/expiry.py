"""Reads when a fact ends from its own words, as in "until January 3" or "this week"."""

import re

from memokeep import clock
from memokeep.rules.english import speech_acts

_END = (
    r"\b(?:(?:until|till?|through) (?P<day>[^,;.!?]{3,40}?)"
    r"|(?:all |for |(?:for )?the rest of )?(?P<period>this (?:week|month))"
    r"|for (?:the next|another) (?P<length>[\w ]{3,20}?))(?=[.!]*$|[,;] | so | because )"
)
_PAST = r"\b(?:was|were|had|went|got|chose|began|left|quit|[a-z]{1,20}[^e]ed)\b"
_PRESENT = r"\b(?:is|are|am|don['’]?t|do not)\b|['’](?:m|re)\b"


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
    end = _moment(found, now)
    return end if end and end > now else None


def _moment(found: re.Match[str], now: int) -> int | None:
    from memokeep.text import dates  # Few facts name an end, so a hook seldom needs this.
    from memokeep.text.dates.periods import whole

    if found["period"]:
        return _last_minute(dates.period(found["period"], now).last)
    if length := found["length"]:
        phrase = f"in {length}" if " " in length else f"in a {length}"  # "For another week"
    elif dates.is_daily_time(found["day"]):
        return None  # "The shop is open until 9pm" is said of every day.
    else:
        phrase = found["day"]
    end = dates.upcoming(phrase, now)
    if end and clock.minute(end).endswith(" 00:00"):  # The day that is named is included.
        return _last_minute(whole("day", clock.local(end)).last)
    return end


def _last_minute(end_of_day: int) -> int:
    """Move to 23:59, so that the end is shown on the day that the person named."""
    return end_of_day + 1 - 60 * clock.SECOND
