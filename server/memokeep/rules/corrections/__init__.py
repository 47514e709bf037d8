"""Whether a new statement replaces an older one.

Retiring a true fact is the worst outcome, so only the shape of the two sentences can replace.
Likeness of meaning, which needs a model, can at most raise a conflict.
"""

import re

from memokeep.rules.corrections import (
    changes,
    clauses,
    flips,
    frames,
    hints,
    lexicon,
    moves,
    shapes,
)
from memokeep.rules.corrections.statement import Statement, parse
from memokeep.rules.corrections.verdict import Verdict

__all__ = ["LONGEST", "Verdict", "judge", "tells_of_change"]

# Characters. A longer memo says several things, and one of them changing does not retire it.
LONGEST = 240
# The first rule with a verdict decides.
_RULES = (
    flips.permitted,
    flips.reversed_order,
    flips.negated,
    changes.named,
    flips.denied,
    moves.moved,
    moves.adopted,
    shapes.refilled,
    frames.restated,
    frames.compared,
)
_UNSETTLED = re.compile(
    r"(?i)\?|(?:\bnever|\bnot|n['’]t) (?:yet|always|mov|switch|migrat|replac|drop|upgrad)"
    r"|\b(?:might|maybe|perhaps|could|would|will|if|but|almost|nearly|partly|for now|temporar\w+"
    r"|consider\w*|thinking|(?:plans?|want|going|hope) to|(?:are|is|re|m) planning|proposed?"
    r"|suggest\w*|tried|trying|cancell?ed|reverted|rolled back)\b"
)
_RECURRING = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)days\b")
_NARROWING = re.compile(r"(?i)(?:except|unless|only|just|when|in|on|for|at least|then)\b")


def tells_of_change(text: str) -> bool:
    """Whether the text may correct a memo with which it shares no word."""
    return len(text) <= LONGEST and hints.tells_of_change(text, parse(text))


def judge(old_text: str, new_text: str, closeness: float = 0.0) -> Verdict:
    if len(new_text) > LONGEST or len(old_text) > 4 * LONGEST:
        return Verdict.COEXISTS
    old, new = parse(old_text), parse(new_text)
    if (old.is_event and not new.corrects) or _in_other_settings(old, new):
        return Verdict.COEXISTS
    verdict = _ruled(old, new_text)
    for lead, claim in clauses.later_claims(new_text):
        if verdict is not Verdict.REPLACES and _ruled(old, claim) is Verdict.REPLACES:
            is_elsewhere = _names_a_setting(old, parse(lead)) or _in_other_settings(
                old, parse(claim)
            )
            verdict = Verdict.CONFLICTS if is_elsewhere else Verdict.REPLACES
    if verdict:
        return verdict
    if shapes.rivalled(old, new):
        return Verdict.CONFLICTS
    return hints.hinted(old, new, new_text, closeness)


def _ruled(old: Statement, new_text: str) -> Verdict | None:
    new = parse(new_text)
    for rule in _RULES:
        if verdict := rule(old, new):
            is_doubted = verdict is Verdict.REPLACES and _leaves_doubt(old, new)
            return Verdict.CONFLICTS if is_doubted else verdict
    return None


def _names_a_setting(old: Statement, lead: Statement) -> bool:
    """As in "staging was slow, so the timeout is now 9s"."""
    return any(group.intersection(lead.all_words) - old.content for group in lexicon.SETTINGS)


def _in_other_settings(old: Statement, new: Statement) -> bool:
    """Staging and production, say, unless one is the value that changed: "the branch is main"."""
    if old.words[:-1] == new.words[:-1] and old.words[-2:-1] == ("is",):
        return False
    settings = ((group & old.content, group & new.content) for group in lexicon.SETTINGS)
    return any(its - ours and ours - its for its, ours in settings)


def _leaves_doubt(old: Statement, new: Statement) -> bool:
    """A plan, a trial or an exception retires nothing, nor does a change to part of a memo."""
    hedges = {found.lower() for found in _UNSETTLED.findall(new.said)}
    is_unsettled = any(hedge not in old.text.lower() for hedge in hedges)
    is_narrower = bool(_NARROWING.match(new.remark))
    return is_unsettled or is_narrower or _adds_a_day(old, new) or _says_more(old, new)


def _adds_a_day(old: Statement, new: Statement) -> bool:
    """Mondays leave room for Thursdays, unless the text tells of a change."""
    before, after = (set(_RECURRING.findall(each.text.lower())) for each in (old, new))
    return bool(before and after and before != after) and not hints.tells_of_change(new.text, new)


def _says_more(old: Statement, new: Statement) -> bool:
    """Whether the old memo goes on to say something that the new one does not restate."""
    return len(set(old.all_words) - set(old.words) - set(new.all_words) - lexicon.EMPTY) > 1
