"""Finds the words that ask for something to be remembered."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memokeep.rules.capture.patterns import (
    ADVICE,
    ASK,
    CUES,
    GLOSS,
    IT,
    LEAD_IN,
    OBJECT,
    OPEN_GLOSS,
    OWN_WORD,
    REMEMBER,
    RULES,
    TRIMMING,
    Force,
)
from memokeep.rules.english import speech_acts
from memokeep.rules.english.phrases import AUXILIARY, COPY, FROM_NOW_ON, THANKS, any_of


class Cue(NamedTuple):
    """Words that ask for something to be remembered, with their span in the sentence."""

    force: Force
    start: int
    end: int
    words: str  # With its lead-in and trimmings.
    link: str  # What joins it to the fact: "that", "to", punctuation or nothing.
    points: bool  # Says "this", "that" or "it" in place of the fact.
    asks: bool  # Opens with "can you", so a question mark is only manners.


_LINK = (
    r"(?:\*\*)?(?P<link>(?:,| is)? that\b[:,]?| to\b"
    r"| ?(?:[:,;]|[—–→⇒]|(?:-+>?|=>)(?!\S)|\.{3}|…)(?:\*\*| that\b)?|)"
)
_CUE = re.compile(
    rf"[(*^📌📝💡 ]*+{LEAD_IN}(?:"
    + "|".join(f"(?P<cue{number}>{source})" for number, (_, source) in enumerate(CUES))
    + rf")\b(?!['/(]| ?(?:=(?!> )|{{)|[.-]\w){TRIMMING}{_LINK} *+"
)
# "Remember this repo uses tabs" and "remember that we use tabs" point at nothing.
_TRAILING_PRONOUN = re.compile(rf" {OBJECT}$")
# "This" cannot be the article of these words, so only the colon after it is missing.
_THIS_THEN_CLAUSE = re.compile(
    r"this (?=(?:the|an?|our|my|all|every|always|never|(?:we|i|you)(?! \w+ed\b))\b"
    r"|(?:\w++ ){1,2}(?:are|have)\b)"
)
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
# A few words of any kind may stand before a strong cue, unless they could be its subject.
_UNKNOWN_LEAD_IN = re.compile(
    rf"((?:[a-z']++ ){{0,2}}?[a-z']++)(?:\.\.\.|…)? "
    rf"(?=(?:{REMEMBER}|don'?t forget) (?:that \w|this:)"
    r"|from now on,? \w|for future reference)"
)
# A bare "remember" proves less, so it gets one word, and none that says how well: "dimly remember".
_ONE_WORD_LEAD_IN = re.compile(
    rf"(?!(?:\w+ly|\w+nna|kinda|sorta|half|def) )([a-z]++) "
    rf"(?={REMEMBER} (?:the|our) (?!password|login|device|user))"
)
_HAS_SUBJECT = re.compile(
    rf"{_GOVERNS_VERB.pattern}|{AUXILIARY}|{COPY}|[^s]s$|"
    + any_of("""
        i, we, you, u, they, he, she, it, people, \\w+(?:one|body), the, an?, and, or, not, say\\w*,
        wh\\w+, how, if, do, did, \\w+ould, may, might, lets?, helps?, makes?
    """)
)


def find(words: str) -> Iterator[Cue]:
    """Yield every cue that opens the sentence or one of its clauses, from the left."""
    starts = {0, *(found.end() for found in _CLAUSE_BREAK.finditer(words))}
    lead_in = _UNKNOWN_LEAD_IN.match(words) or _ONE_WORD_LEAD_IN.match(words)
    if lead_in and not (_HAS_SUBJECT.search(lead_in[1]) or speech_acts.is_order(lead_in[1])):
        starts.add(lead_in.end())
    for start in sorted(starts):
        if match := _CUE.match(words, start):
            yield _cue(match)


def find_closing(words: str) -> Cue | None:
    """Return a cue with no pause before it, as in "use tabs from now on"."""
    match = _CLOSING_CUE.search(words)
    if not match or (not match["rule"] and _GOVERNS_VERB.search(words, 0, match.start())):
        return None
    force = Force.RULE if match["rule"] else Force.REMARK
    return Cue(force, *match.span(), match[0], "", True, bool(_ASKS.search(words)))


def is_gloss(words: str) -> bool:
    """Return whether the words say what a thing is for, and are worthless without the thing."""
    return bool(re.match(OPEN_GLOSS, words))


def _cue(match: re.Match[str]) -> Cue:
    number = next(number for number in range(len(CUES)) if match[f"cue{number}"])
    link, end, points = _read_link(match, f"cue{number}")
    explains = link.startswith("is ")  # "One thing to remember is that"
    link = link.removeprefix("is ")
    has_verb = not _NO_VERB.match(match[f"cue{number}"]) or re.search(OWN_WORD, match[0])
    if link.endswith("that") and link != "that" and (link[0] != "," or not has_verb):
        # In "for future reference, that error is harmless", the word belongs to the fact.
        link, end = link[0], match.end("link") - len("that")
    elif "that" in link:
        link = "that"
    words = match.string[match.start() : end]
    force = CUES[number][0]
    if force is Force.REMEMBER and (explains or _ADVISES.search(words)):
        force = Force.CAUTION
    if force in RULES and re.search(FROM_NOW_ON, words):
        force = Force.RULE
    return Cue(force, match.start(), end, words, link, points, bool(_ASKS.search(words)))


def _read_link(match: re.Match[str], group: str) -> tuple[str, int, bool]:
    """Return a cue's link, where the cue ends, and whether it points at the fact with a pronoun.

    The pattern takes "this" and "that" as the cue's object. Where the sentence runs on after one,
    it opens the fact instead.
    """
    core, link, end = match[group], match["link"].strip(), match.end()
    points = bool(_POINTER.search(core))
    may_be_glossed = points and link in ("", ",") and not core.endswith("that")
    if may_be_glossed and _GLOSS.match(match.string, end):
        link = ":"
    rest = match.string[end : end + 4]
    runs_on = not link and rest[:1] not in ("", ".", "!", "?", ")") and rest != "and "
    pronoun = _TRAILING_PRONOUN.search(core)
    if not (pronoun and (runs_on or link == "to") and match.end(group) == match.start("link")):
        return link, end, points
    end = match.start(group) + pronoun.start() + 1
    if pronoun[0].startswith(" that"):
        return "that", end + len("that "), False
    unpunctuated = _THIS_THEN_CLAUSE.match(match.string, end)
    return "", unpunctuated.end() if unpunctuated else end, False
