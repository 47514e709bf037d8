"""Sentences that say what changed: "switched from X to Y", "Y instead of X", "S moved to Y"."""

import re

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.statement import Kind, Statement, kind_of, telling
from memokeep.rules.corrections.verdict import Verdict

# These match stems.
_MOVE = r"(?:mov|switch|chang|migrat|relocat|renam|reschedul|bump|upgrad|shift|swap|rais|lower|push|increas|reduc|updat|port|downgrad)"
_NAMING = (
    rf"(?P<about>.*?)\b(?:{_MOVE}|go|went)\b(?P<more>.*?)\b(?:from|off) (?P<old>.+?) (?:to|onto) .+",
    rf"(?P<about>.*?)\b{_MOVE}\b(?P<more>.*?)\bto .+ from (?P<old>.+)",
    r"(?P<about>.*?)\b(?:replac|swap|drop|ditch)(?: out)? (?P<old>(?!by|with).+?) (?:with|for|in favou?r of) .+",
    r"(?P<about>.*?)\b(?:drop|ditch|retir|abandon|dump) (?P<old>\S+(?: \S+)??)(?: (?:\| |and )\S+ .+|$)",
    r"\S+(?: \S+)? (?:have )?replac (?P<old>(?!by |with ).+?)(?P<more>| (?:for|in|as) .+)",
    r"(?P<old>.+?) (?:is |have is |get |got )replac (?:by|with) .+?(?P<more>| (?:for|in|as) .+)",
    r"(?:instead of|rather than) (?P<old>.+?) \| (?P<claim>.+)",
    r"(?P<claim>.+?) (?:instead of|rather than|(?<!is )(?<!do )(?<!does )(?<!can )not) (?P<old>.+?)(?P<more>| (?:for|in|on|when|as|to) .+)",
)
_MOVED = rf"(?P<about>.*?)\b(?P<verb>{_MOVE})\b(?P<more>.*?) ?\b(?:to|into|onto) (?P<value>.+)"
_LONGEST_NAME = 3
_HELPING = frozenset(("got", "mak", "upstair", "downstair", "back", "out", "forward", "earlier"))
_HOMES = frozenset(map(lexicon.stem, ("live", "based", "reside")))
_PLACING = lexicon.ONE_IF_EXACT | set(map(lexicon.stem, ("is", "install", "build", "deploy")))


def named(old: Statement, new: Statement) -> Verdict | None:
    """The new statement names the value that it puts out of use."""
    said = " ".join(new.words)
    found = next(filter(None, (re.fullmatch(pattern, said) for pattern in _NAMING)), None)
    if not found:
        return None
    about, more, claim, gone = (
        telling(tuple((found.groupdict().get(name) or "").split())) - _HELPING
        for name in ("about", "more", "claim", "old")
    )
    if not gone or not gone <= old.content or len(gone) > _LONGEST_NAME:
        return None
    rest = old.content - gone - old.verbs
    if old.is_negative or "instead" in old.words or gone & old.subject:
        return None  # The old memo was against it too, or is about the thing itself.
    if claim:
        # All that the old memo is about must be restated, or the new may be about something else.
        fits = rest <= claim | more and not _settings(claim | more) - old.content
        return (
            Verdict.REPLACES
            if fits and rest
            else Verdict.CONFLICTS
            if rest & claim or not rest
            else None
        )
    if (about | more) - lexicon.VERBS <= old.content:
        return Verdict.REPLACES
    is_of_another = about - old.content and old.subject - about
    return Verdict.CONFLICTS if not (about and is_of_another) else Verdict.COEXISTS


def moved(old: Statement, new: Statement) -> Verdict | None:
    """The new statement names a subject and where it is now."""
    found = re.fullmatch(_MOVED, " ".join(new.words))
    if not found:
        return None
    subject = telling(tuple(f"{found['about']} {found['more']}".split())) - _HELPING
    named_value, _, purpose = found["value"].partition(" for ")
    value, subject = tuple(named_value.split()), subject | telling(tuple(purpose.split()))
    if not subject:
        # "I moved to Portland" against "Lives in Seattle".
        is_home = bool(_HOMES & set(old.words[:3])) and not telling(old.words[:1]) - _HOMES
        if is_home and found["verb"] in ("mov", "relocat") and set(value[:1]) <= new.names:
            return Verdict.REPLACES
        return None
    if not subject <= old.content:
        return (
            Verdict.COEXISTS
            if found["about"] and not subject & old.content and old.subject
            else None
        )
    if telling(value) <= old.content:
        return Verdict.COEXISTS
    last = max(
        (at for at, word in enumerate(old.words) if word in lexicon.PREPOSITIONS | {"is", "use"}),
        default=0,
    )
    held, placing = old.words[last + 1 :], old.words[: last + 1]
    if old.words[last] == "for" and "use" in placing:  # "We use Jest for unit tests"
        held, placing = old.words[old.words.index("use") + 1 : last], held
    unexplained = telling(placing) - subject - _PLACING
    if old.words[last] != "to" and len(unexplained) == 1 and old.words[last - 1] in unexplained:
        unexplained &= lexicon.SIDELINES | lexicon.MANY  # Any other verb says where it is.
    kind = kind_of(value)
    is_place = old.words[last] != "is" or kind is not Kind.WORD
    fits = bool(held) and is_place and not subject & set(held) and kind_of(held) is kind
    return (
        Verdict.REPLACES if fits and not unexplained and not old.is_negative else Verdict.CONFLICTS
    )


def _settings(words: frozenset[str]) -> frozenset[str]:
    return words & frozenset().union(*lexicon.SETTINGS)
