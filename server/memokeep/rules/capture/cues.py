"""Finds the words that ask for something to be remembered."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memokeep.rules.capture.phrases import FROM_NOW_ON, THANKS, any_of
from memokeep.rules.capture.wording import (
    ADVICE,
    ASK,
    CUES,
    GLOSS,
    IT,
    LEAD_IN,
    OBJECT,
    REMEMBER,
    TRIMMING,
    Force,
)


class Cue(NamedTuple):
    force: Force
    start: int
    end: int
    words: str  # With its lead-in and trimmings.
    link: str  # What joins it to the fact: "that", "to", punctuation or nothing.
    points: bool  # Says "this", "that" or "it" in place of the fact.
    asks: bool  # Opens with "can you", so a question mark is only manners.


_LINK = (
    r"(?:\*\*)?(?P<link>,? that\b[:,]?| to\b"
    r"| ?(?:[:,;]|[—–]|(?:-+>?|=>)(?!\S)|\.{3}|…)(?:\*\*| that\b)?|)"
)
_CUE = re.compile(
    rf"[(*^📌📝💡 ]*+{LEAD_IN}(?:"
    + "|".join(f"(?P<cue{number}>{source})" for number, (_, source) in enumerate(CUES))
    + rf")\b(?!['/(]| ?(?:=(?!> )|{{)|[.-]\w){TRIMMING}{_LINK} *+"
)
# "Remember this repo uses tabs" and "remember that we use tabs" point at nothing.
_TRAILING_PRONOUN = re.compile(rf" {OBJECT}$")
_POINTER = re.compile(rf"\b{IT}\b")
_NO_VERB = re.compile(any_of("for, from, in, going, moving"))
_ASKS = re.compile(ASK)
_ADVISES = re.compile(ADVICE)
_GLOSS = re.compile(GLOSS)
_CLAUSE_BREAK = re.compile(
    r"[,;] ++| (?:[—–]|<?-{1,2}) |[—–]| (?=(?:and|so|but|please|pls|btw) |\()"
)
_CLOSING_CUE = re.compile(
    rf",? (?:(?P<rule>{FROM_NOW_ON}|in (?:all )?future (?:sessions|chats)"
    rf"|in future(?=,? please))|for future reference|{REMEMBER} (?:that|this)"
    r"|make a note of (?:that|this))"
    rf"{TRIMMING}"
    rf"(?:,? (?:{THANKS}|ok|okay))?(?=[.!?)]*+$|[,;] | (?:instead|not|rather|because|unless)\b)"
)
# After one of these words, "remember that" is no order: "you shouldn't remember that".
_GOVERNS_VERB = re.compile(
    any_of("""
        \\w+n't, (?:do|did|wo|ca|should|need)nt, cannot, not, never, to, i, we, you, u, they,
        \\w+'(?:ll|d), will, would, can, could, should, might, must, do, even, ever, really,
        vaguely, still, bother, always, just, probably, maybe, gotta, better, also
    """)
    + "$"
)


def find(words: str) -> Iterator[Cue]:
    """Every cue that opens the sentence or one of its clauses, from the left."""
    for start in (0, *(found.end() for found in _CLAUSE_BREAK.finditer(words))):
        if match := _CUE.match(words, start):
            yield _cue(match)


def find_closing(words: str) -> Cue | None:
    """A cue with no pause before it, as in "use tabs from now on"."""
    match = _CLOSING_CUE.search(words)
    if not match or (not match["rule"] and _GOVERNS_VERB.search(words, 0, match.start())):
        return None
    force = Force.RULE if match["rule"] else Force.REMARK
    return Cue(force, *match.span(), match[0], "", True, bool(_ASKS.search(words)))


def _cue(match: re.Match[str]) -> Cue:
    number = next(number for number in range(len(CUES)) if match[f"cue{number}"])
    core, link, end = match[f"cue{number}"], match["link"].strip(), match.end()
    points = bool(_POINTER.search(core))
    if (
        points
        and link in ("", ",")
        and not core.endswith("that")
        and _GLOSS.match(match.string, end)
    ):
        link = ":"
    rest = match.string[end : end + 4]
    runs_on = not link and rest[:1] not in ("", ".", "!", "?", ")") and rest != "and "
    pronoun = _TRAILING_PRONOUN.search(core)
    if pronoun and (runs_on or link == "to") and match.end(f"cue{number}") == match.start("link"):
        end = match.start(f"cue{number}") + pronoun.start() + 1
        link, points = "", False
        if pronoun[0].startswith(" that"):
            link, end = "that", end + len("that ")
    if link.endswith("that") and link != "that" and (link[0] != "," or _NO_VERB.match(core)):
        # In "for future reference, that error is harmless", the word belongs to the fact.
        link, end = link[0], match.end("link") - len("that")
    elif "that" in link:
        link = "that"
    words = match.string[match.start() : end]
    force = CUES[number][0]
    if force is Force.REMEMBER and _ADVISES.search(words):
        force = Force.CAUTION
    return Cue(force, match.start(), end, words, link, points, bool(_ASKS.search(words)))
