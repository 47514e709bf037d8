"""Finds the words that ask for something to be remembered."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from memokeep.rules.capture.phrases import (
    ASIDE,
    EVERY_PROJECT,
    FILLER,
    FOR_LATER,
    FROM_NOW_ON,
    PLEASE,
    THANKS,
    THIS_PROJECT,
    any_of,
)


class Force(Enum):
    """How much a cue proves, and so how much the words around it have to."""

    SAVE = auto()  # Names memory or the future.
    REMEMBER = auto()
    CAUTION = auto()  # As often about the task at hand.
    REMARK = auto()  # As often a turn of phrase.
    RULE = auto()  # Starts a rule, or else a change to the product.
    WISH = auto()  # Starts a rule, or else a daydream.


class Cue(NamedTuple):
    force: Force
    start: int
    end: int
    words: str  # With its lead-in and trimmings.
    link: str  # What joins it to the fact: "that", "to", punctuation or nothing.
    points: bool  # Says "this", "that" or "it" in place of the fact.
    asks: bool  # Opens with "can you", so a question mark is only manners.


# With its usual typos: letters swapped, doubled or dropped, and a neighbouring key for the "b".
_REMEMBER = r"\b(?:r(?:eme|emb|emm|mem)[embr]{2,6}|remem[vnd]?er)\b"
_IT = r"(?:(?:all (?:of )?)?(?:this|that|these|those)|it|the following|the above)"
_THING = any_of("""
    things?, points?, rules?, facts?, notes?, steps, conventions?, preferences?, gotchas?, one,
    (?:snippet|command|recipe|list|detail)s?$
""")
# Any noun will do when a colon shows that the thing itself follows: "this command: ...".
_NAMED = rf"th(?:is|ese|e following)(?: (?!for|device|browser)\w++){{1,2}}(?=(?: {FOR_LATER})?:)"
_OBJECT = rf"(?:{_NAMED}|{_IT}(?: (?:two |three |few )?{_THING})?)"
_MEMORY = r"(?:(?:your |the )?(?:long[ -]term |project |global |permanent )?memory|memokeep)"
_NOTE = r"(?:a |one |some |a few )?(?:quick |mental |permanent |small )?note"
_MAKE_A_NOTE = rf"(?:make|take) {_NOTE}(?: (?:to|for) yourself| somewhere)?"
_SOMETHING = (
    r"(?:here(?:'?s| is| are) )?(?:something|stuff|(?:(?:a|an|one|two|three|some|another|few|couple"
    rf"|of|more|last|other|important|key|quick) ){{0,4}}{_THING})(?: else)?"
    r"(?: for you| i (?:want|need) you)?"
)

_CUES = (
    (
        Force.SAVE,
        rf"(?:save|add|commit|write|put|store)(?: {_OBJECT}| {_NOTE})? (?:in)?to {_MEMORY}",
    ),
    (
        Force.SAVE,
        rf"(?:save|put|store|keep)(?: {_OBJECT})? in (?:(?=your|memok)|(?=memory:)){_MEMORY}",
    ),
    (Force.SAVE, rf"(?:save|store|keep|record|note) {_OBJECT}(?= {FOR_LATER})(?! for later(?!:))"),
    (Force.SAVE, rf"(?:save {_OBJECT} as a memory|update your memory|memori[sz]e(?: {_OBJECT})?)"),
    (
        Force.SAVE,
        r"for (?:your )?(?:future|later) (?:reference|ref|sessions?|conversations?|chats?)",
    ),
    (Force.SAVE, rf"(?:{_NOTE}s?|worth noting|{_SOMETHING}(?: to note)?)(?= {FOR_LATER})"),
    (Force.SAVE, r"note to (?:your )?future (?:self|you)|future (?:note|reference)(?=:)"),
    (Force.SAVE, r"for (?:the future|next time|your memory|future you)(?= ?[:,—–-])"),
    (Force.REMEMBER, rf"{_MAKE_A_NOTE}(?: of (?:the fact|{_OBJECT}))?"),
    (Force.REMEMBER, rf"(?:note|jot|write) {_OBJECT} down|(?:note|jot) down"),
    (
        Force.REMEMBER,
        rf"{_SOMETHING} to (?:always )?(?:{_REMEMBER}|(?:keep|bear) in mind)",
    ),
    (
        Force.REMEMBER,
        rf"(?:{_SOMETHING} |(?:that'?s|this is) )?worth (?:remembering|keeping in mind)",
    ),
    (Force.REMEMBER, rf"(?:always |do )?{_REMEMBER}(?: {_OBJECT})?|never forget(?: {_OBJECT})?"),
    (Force.REMEMBER, rf"(?:would|do) you mind remembering(?: {_OBJECT})?"),
    (Force.CAUTION, rf"(?:don'?t|do not|let'?s not)(?: ever| you)? forget(?: {_OBJECT})?"),
    (Force.CAUTION, rf"(?:always )?(?:keep|bear|bare)(?: {_OBJECT})? in mind(?: {_OBJECT})?"),
    (Force.REMARK, r"for the record|note to self"),
    (Force.RULE, rf"{FROM_NOW_ON}|standing (?:rule|instruction|order)(?=:)"),
    (Force.WISH, r"in (?:the |all )?future(?: sessions)?"),
)

_ASK = any_of("(?:can|could|would|will) (?:you|u)")
_URGE = any_of("""
    i(?: want| need|'?d like| would like) (?:you|u) to, (?:make|be) sure (?:to|you), try to,
    you (?:should|must|need to|have to), let'?s(?= (?:remember|make|note))
""")
_SCOPE = rf"(?:{EVERY_PROJECT}|{THIS_PROJECT}|globally|everywhere)"
_LEAD_IN = (
    rf"(?:(?:{ASIDE}|{FILLER}|{PLEASE}|{THANKS}|{_ASK}|{_URGE}|{_SCOPE}"
    rf"|(?:{FOR_LATER}|{FROM_NOW_ON})(?=,? (?:please )?(?:remember|keep in|bear in)))"
    r"[ ,:.!*—–-]++){0,6}"
)
_TRIMMING = (
    rf"(?:,? \(?(?:{FOR_LATER}|{FROM_NOW_ON}|{_SCOPE}|{PLEASE}|about (?:me|us)|for me|too|as well"
    r"|also|though|ok(?:ay)?(?=\?)|(?:it'?s|this is) (?:\w++ )?important"
    r"|(?:because|since|so)\b[^:.]{1,60}(?=: )|always(?= ?[:.]|$))\)?){0,4}"
)
_LINK = (
    r"(?:\*\*)?(?P<link>,? that\b[:,]?| to\b| ?(?:[:,;]|[—–]|-+>?(?!\S)|\.{3}|…)(?:\*\*| that\b)?|)"
)
_CUE = re.compile(
    rf"[(*]*+{_LEAD_IN}(?:"
    + "|".join(f"(?P<cue{number}>{source})" for number, (_, source) in enumerate(_CUES))
    + rf")\b(?!['/(]| ?[={{]|[.-]\w){_TRIMMING}{_LINK} *+"
)
# "Remember this repo uses tabs" and "remember that we use tabs" point at nothing.
_TRAILING_PRONOUN = re.compile(rf" {_OBJECT}$")
_POINTER = re.compile(rf"\b{_IT}\b")
_NO_VERB = re.compile(any_of("for, from, in, going, moving"))
_ASKS = re.compile(rf"{_ASK}|\byou mind\b")
_CLAUSE_BREAK = re.compile(r"[,;] ++| (?:[—–]|-{1,2}) |[—–]| (?=(?:and|so|but|please|pls|btw) |\()")
_CLOSING_CUE = re.compile(
    rf",? (?:(?P<rule>{FROM_NOW_ON})|for future reference|{_REMEMBER} (?:that|this)){_TRIMMING}"
    rf"(?:,? (?:{THANKS}|ok|okay))?(?=[.!?)]*+$|[,;] | (?:instead|not|rather|because|unless)\b)"
)
# After one of these words, "remember that" is no order: "you shouldn't remember that".
_GOVERNS_VERB = re.compile(
    any_of("""
        \\w+n't, (?:do|did|wo|ca|should|need)nt, cannot, not, never, to, i, we, you, u, they,
        \\w+'(?:ll|d), will, would, can, could, should, might, must, do, even, ever, really,
        vaguely, still, bother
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
    number = next(number for number in range(len(_CUES)) if match[f"cue{number}"])
    core, link, end = match[f"cue{number}"], match["link"].strip(), match.end()
    points = bool(_POINTER.search(core))
    runs_on = not link and match.string[end : end + 1] not in ("", ".", "!", "?", ")")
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
    return Cue(_CUES[number][0], match.start(), end, words, link, points, bool(_ASKS.search(words)))
