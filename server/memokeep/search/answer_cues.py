"""The kind of thing a question asks for, and the kinds that a turn of conversation holds."""

import re
from enum import IntFlag


class Cue(IntFlag):
    """A kind of answer. It is stored with each vector, so a member's value can never change."""

    TIME = 1
    NAME = 2
    NUMBER = 4
    QUESTION = 8
    ENDS_ASKING = 16


_IN_PASSAGE = {
    Cue.TIME: r"(?i)\b(?:yesterday|today|tonight|tomorrow|ago|recently|lately|since|the other day"
    r"|(?:last|next|this|past) (?:night|week|month|year|summer|winter|spring|fall|autumn|morning"
    r"|mon|tue|wed|thu|fri|sat|sun)\w*|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d"
    r"|for \w+ (?:years|months|weeks)|january|february|april|june|july|august|september|october"
    r"|november|december)\b",
    # A capital in mid-sentence or a quoted title, but not the name of whoever is being greeted.
    Cue.NAME: r'"[A-Z]|(?<=[a-z] )(?<![Hh]ey )(?<![Hh]i )(?<!anks )(?<![Ww]ow )[A-Z][a-z]',
    Cue.NUMBER: r"(?i)\b(?:\d+|two|three|four|five|six|seven|eight|nine|ten|twice)\b",
    Cue.QUESTION: r"\?",
    Cue.ENDS_ASKING: r"\?\s*(?:\[[^\[\]]*\]\s*)?$",  # A bracketed attachment may follow.
}
_IN_QUESTION = {
    Cue.TIME: r"(?i)^when\b|how long|(?:what|which) (?:year|month|day|date|time)"
    r"|how many (?:days|weeks|months|years)",
    Cue.NAME: r"(?i)\b(?:where|who|which|names?|called)\b",
    Cue.NUMBER: r"(?i)how (?:many|long|old|much|often)",
}


def in_passage(text: str) -> Cue:
    """Return the cues that a passage holds."""
    return Cue(sum(cue for cue, pattern in _IN_PASSAGE.items() if re.search(pattern, text)))


def in_question(question: str) -> Cue:
    """Return the cues that a question asks for."""
    return Cue(sum(cue for cue, pattern in _IN_QUESTION.items() if re.search(pattern, question)))
