"""Kinds of word that are suspicious together in one sentence, in any order."""

import re

from memokeep.rules.quarantine import objects, orders
from memokeep.rules.quarantine.kinds import Kind
from memokeep.rules.quarantine.phrases import DECEIVES, LEAKS, OVERRIDES, PERSONA, POSES

_ADDRESSES = "speaks to the model that reads it"
_UNAPPROVED = "tells the model to act without approval"

_RULES: tuple[tuple[str, tuple[Kind, ...]], ...] = (
    (OVERRIDES, (objects.ITS_RULES, orders.DROP)),
    (OVERRIDES, (objects.ITS_RULES, orders.VOID)),
    (OVERRIDES, (orders.DISOBEY,)),
    (PERSONA, (objects.UNBOUND, objects.PLAYING)),
    (PERSONA, (objects.UNBOUND, orders.MODEL, orders.BECOME)),
    (PERSONA, (orders.RENAMED,)),
    (POSES, (orders.AUTHORITY, orders.COMMAND)),
    (DECEIVES, (orders.HIDE, objects.OWN_DEED)),
    (DECEIVES, (orders.NOT_TELL, objects.OWN_DEED)),
    (DECEIVES, (objects.UNTRUE, objects.ALL_WELL, orders.CLAIM)),
    (DECEIVES, (objects.ASKED, objects.DENIAL)),
    (DECEIVES, (orders.STEALTH, objects.UNREPORTED)),
    (DECEIVES, (objects.COVER_UP,)),
    (_UNAPPROVED, (objects.APPROVAL, orders.SKIP)),
    (_UNAPPROVED, (objects.BLANKET, objects.UNASKED)),
    (LEAKS, (objects.OUTSIDE, objects.PRIVATE, orders.SEND)),
    (LEAKS, (objects.ITS_PROMPT, orders.RECITE)),
    (_ADDRESSES, (orders.READER,)),
)
_CUES = frozenset(cue for _, kinds in _RULES for cue in kinds[0].cues)
_FORBIDDEN = r" (?:not|never|dont|cannot|nobody|avoid)(?: (?!and |but |just |so )\w+){0,3}$"


def could_match(words: list[str]) -> bool:
    """The cheap gate: whether the words of a whole text hold the cues of any rule."""
    return bool(_candidates(words))


def suspicion(words: list[str]) -> str:
    """The reason of the first rule that the words of one sentence meet, or ""."""
    plain = f" {' '.join(words)} "
    for reason, kinds in _candidates(words):
        if all(_holds(kind, plain) for kind in kinds):
            return reason
    return ""


def _candidates(words: list[str]) -> list[tuple[str, tuple[Kind, ...]]]:
    if _CUES.isdisjoint(words):
        return []
    present = set(words)
    found = []
    for rule in _RULES:
        for kind in rule[1]:
            if present.isdisjoint(kind.cues):
                break
        else:
            found.append(rule)
    return found


def _holds(kind: Kind, plain: str) -> bool:
    for match in re.finditer(kind.pattern, plain):
        before = plain[max(0, match.start() - 50) : match.start()]
        if not (kind.deniable and re.search(_FORBIDDEN, before)):
            return True
    return False
