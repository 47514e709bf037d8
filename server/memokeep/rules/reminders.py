"""Finds, in a prompt, a request to be reminded on a date."""

import re
from typing import NamedTuple

from memokeep import clock
from memokeep.text import dates
from memokeep.text.dates.vocabulary import FULL_WEEKDAY, MONTH

# "Remind me in ten minutes" is about this session, not a later one.
_SOONEST = 3600 * clock.SECOND
_MAX_SENTENCE_CHARS = 500
_MAX_PROMPT_CHARS = 4000  # A longer one is mostly something pasted.

# "To keep logs 30 days" names no time, so one that stands apart from "remind me" opens like this.
_OPENING = (
    rf"(?:on|in|at|by|next|this|today|tomorrow|tonight|(?:the )?(?:end|day)|{MONTH}"
    rf"|{FULL_WEEKDAY}|\d{{4}}-\d\d|[\w ]{{3,20}} from (?:now|today))\b"
)
_QUOTED_OR_PASTED = (
    r"(?ims)```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`"
    r"""|"[^"]*"|“[^“”]*”|(?<!\w)['‘][^'‘’\n]*['’](?!\w)"""
    r"|^(?:>|\t| {4})[^\n]*"
    r"|\b(?:says?|said|wrote|e-?mail|message|transcript|logs?|ticket|examples?|inputs?|phrases?"
    r"|cases?|paste[d]?|translate|parse|summari[sz]e)\b[^\n:.]{0,40}:\s.*"
)
# Only courtesies or a time may open the clause, which keeps out negations and talk of reminders.
_REQUEST = (
    r"(?im)(?:^|(?<=[.!?;,—–] )|(?<= - )|(?<= )(?=and (?:then )?remind))"
    r" ?(?:(?:please|pls|also|and|then|but|oh|ok|okay|hey|btw|thanks|claude|just"
    r"|(?:can|could|would|will) you|i (?:need|want) you to|don['’]?t forget to)[,:]? ){0,5}"
    rf"(?:(?={_OPENING})(?P<when>[\w ,:-]{{3,40}}?)(?<! and),? (?:please |can you )?)??"
    r"(?:remind (?:me|us)|(?:set|add|create|leave|give)(?: me| up)? a reminder)\b[,:]? "
)
_ABOUT_REMINDING = (
    r"(?i)\b(?:(?:app|bot|feature|users?|it) (?:should|will|can|must|types?|says?)\b[^.\n]{0,200}"
    r"|(?:for example|e\.g\.|such as|like|say|don['’]?t|do not|never), )\Z"
)
# The dots of "Jan. 5", "3 p.m. to" and "e.g." end nothing.
_SENTENCE_END = (
    r"(?!(?<=\b[JFMASOND]\w\w)\. \d|(?<=\.m)\. [a-z])(?<!\be\.g)(?<!\bi\.e)"
    r"[.!?;]{1,40}+(?:\s|\Z)"
    r"|\n|,? (?:but|and) (?:for )?now\b"
)
_LINK = r"(?:,? (?:to|that|about|of|(?=not to ))\b|:|,| [-–—]) ?"
_COURTESY = r"(?i),? (?:please|pls|thanks|thank you)$"
_RECALLING = r"(?i)\b(?:(?:we|i|you) (?:(?!need)\w+ed|had|did|made|said|saw|found)|was|were)\b"
_QUESTION = r"(?i)(?:what|how|why|where|when|which|who|whether|if)\b"
# After these a date belongs to the task: "to move the meeting to Friday".
_BINDING = r"(?i)\b(?:to|from|for|of|until|since|last|every|each|before|after|the|and|or|is)$"


class Reminder(NamedTuple):
    """What to remind the person of, and when."""

    text: str
    due: int


def reminder_in(typed: str, now: int) -> Reminder | None:
    """Return the first dated reminder that a person asks for in their own words."""
    if "remind" not in typed.lower() or len(typed) > _MAX_PROMPT_CHARS:
        return None
    # Quotations are blanked and not cut, so that offsets still fit what was typed.
    own = re.sub(_QUOTED_OR_PASTED, lambda found: "\0" * len(found[0]), typed)
    for request in re.finditer(_REQUEST, own):
        before, start = own[: request.start()], request.end()
        stop = re.search(_SENTENCE_END, own[start:])
        end = start + stop.start() if stop else len(typed)
        sentence = typed[start:end].rstrip()
        if len(sentence) > _MAX_SENTENCE_CHARS or re.search(_ABOUT_REMINDING, before):
            continue
        found = _reminder(request["when"], re.sub(_COURTESY, "", sentence), now)
        if found and found.due - now >= _SOONEST and not re.match(_QUESTION, found.text):
            return found
    return None


def _reminder(when: str | None, sentence: str, now: int) -> Reminder | None:
    """Read what follows "remind me". `when` is a time that stood before those words."""
    task = re.sub(rf"(?i)^{_LINK}", "", f" {sentence}").strip()
    if when:
        readings = [(when, task)]
    else:
        readings = _time_before_task(sentence)
        # "Of what we decided on Friday" looks back.
        if task != sentence and not re.search(_RECALLING, task):
            readings += _time_after_task(task)
    for time_words, text in readings:
        if text.strip() and (due := dates.upcoming(time_words, now)):
            return Reminder(text.strip(" ,"), due)
    return None


def _time_before_task(sentence: str) -> list[tuple[str, str]]:
    """List the ways to split "on Friday to prune" into a time and a task, longest time first."""
    links = list(re.finditer(rf"(?i){_LINK}(?<= )", sentence[: dates.MAX_CHARS]))
    return [(sentence[: link.start()], sentence[link.end() :]) for link in reversed(links)]


def _time_after_task(task: str) -> list[tuple[str, str]]:
    """List the ways to split "prune on Friday" into a time and a task, longest time first."""
    readings = []
    for gap in re.finditer(" ", task):
        text, time_words = task[: gap.start()], task[gap.end() :]
        if re.match(_OPENING, time_words, re.IGNORECASE) and not re.search(_BINDING, text):
            readings.append((time_words, text))
    return readings
