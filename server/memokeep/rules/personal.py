"""Finds what a person plainly says about themselves, in a few fixed forms.

The reader finds the rest.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memokeep.memo import MemoType
from memokeep.rules import prose
from memokeep.rules.entities import tools
from memokeep.text.words import FIRST_PERSON


class Said(NamedTuple):
    """Something that the person said about themselves."""

    text: str
    type: MemoType = MemoType.FACT
    key: str = ""  # For what a person has only one of, so that the next replaces it.


_MOST = 5
_NEWS = r"(?i)^(?:(?:big|good|some) news|guess what|update)[,:!] +"
_NEXT_CLAUSE = r",? and (?=(?:[Ii]|my)\b)"
_WORD = r"(?!I\b)[A-ZÀ-Þ][\w'’&-]{1,30}"
# In a message without capitals, only one word that ends it can be told to be a name.
_NAME = rf"(?P<name>{_WORD}(?:,? {_WORD}){{0,3}}|(?<=[a-z] )[a-z]{{3,20}}$)"
_I, _AM = r"[Ii](?:['’]ve| have)?(?: just| recently| finally| now| currently)?", "[Ii](?:['’]m| am)"
_LATELY = r"(?: now| these days| (?:last|this) (?:week|month|year)| yesterday| today| for work)?"
_FEW = r"(?:an?|one|two|three|four|five|\d)"
_KIN = "wife|husband|partner|son|daughter|mother|father|sister|brother|dog|cat"
# Each must match a whole clause, so "I moved to Paris in 2010" is none of them.
_SHAPES = (
    ("home", rf"{_I} (?:moved|relocated)(?: back)?(?: from [\w ]{{2,40}}?)? to {_NAME}{_LATELY}"),
    ("home", rf"(?:{_I} live|{_AM}(?: now)? based) in {_NAME}{_LATELY}"),
    (
        "employer",
        rf"{_I} (?:work (?:at|for)|got a (?:new )?job at) {_NAME}(?: as [\w ]{{3,40}})?{_LATELY}",
    ),
    ("name", rf"(?:[Mm]y name is|[Cc]all me) {_WORD}(?: {_WORD}){{0,2}}"),
    (
        "",
        rf"[Ii] (?:don['’]t|do not|no longer) (?:live in|work at|work for) {_NAME}(?: any ?more)?",
    ),
    ("", rf"{_AM} (?:a )?(?:vegetarian|vegan|left-handed|colou?r-?blind|diabetic)"),
    ("", rf"{_AM} allergic to [\w ,]{{3,40}}"),
    ("", rf"[Ii] have {_FEW} (?:kid|child|children|son|daughter|dog|cat)s?"),
    ("", rf"[Mm]y (?:{_KIN})(?:['’]s name is| is called| is named) {_WORD}"),
    ("", r"[Mm]y (?:favou?rite \w{3,20}|birthday) is [\w ]{2,40}"),
)
_PREFERENCE = r"[Ii] prefer (?!(?:the|this|that|it|your)\b)[\w ,'’-]{3,80}(?<! here)"
# One also moves to a tool, a department or the next part of a task.
_NO_PLACE = (
    r"(?i)(?:linux|windows|mac(?:os)?|ios|android|marketing|sales|engineering|finance|management"
    r"|product|design|support|step|section|chapter|task|phase|plan|fear|hope|denial|another)\b"
)


def statements(typed: str) -> list[Said]:
    """Find the clauses of a prompt that have one of the forms, in the person's own words."""
    return list(filter(None, map(shaped, _clauses(typed))))[:_MOST]


def _clauses(text: str) -> Iterator[str]:
    for sentence in prose.sentences(text):
        written = re.sub(_NEWS, "", text[sentence.start : sentence.end]).rstrip(".!")
        if re.match(FIRST_PERSON, written):
            yield from re.split(_NEXT_CLAUSE, written)
        else:
            yield written


def shaped(clause: str) -> Said | None:
    """Read a whole clause as one of the forms, if it is one."""
    if re.fullmatch(_PREFERENCE, clause):
        return Said(clause, MemoType.PREFERENCE)
    for key, shape in _SHAPES:
        if found := re.fullmatch(shape, clause):
            name = found["name"] if key == "home" else ""
            is_no_place = name and (tools.tool(name) or re.match(_NO_PLACE, name))
            if is_no_place:
                return None
            return Said(clause, key=f"person/{key}" if key else "")
    return None
