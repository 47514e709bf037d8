"""Decides whether a cue and the words it points at are meant to outlast the conversation."""

import re

from memokeep.rules.capture import speech
from memokeep.rules.capture.cues import Cue, Force
from memokeep.rules.capture.phrases import AUXILIARY, any_of

# "Remember that bug we fixed" and "remember how it used to look" call up a shared past.
_REMINISCES = re.compile(
    any_of("""
        how, what, why, where, who, which, whether, if, me, about, back, anything, everything, time,
        the time, last, earlier, yesterday, (?:i|you|we) (?:said|asked|told|mentioned|discussed)
    """)
    + r"(?! (?:zones?|name)\b)|when (?:we|i|you|the|it|that)\b(?!.*(?:, |always|never|must))"
)
_SHARED_THING = re.compile(
    rf"(?:(?!{AUXILIARY})[\w'-]++ ){{1,4}}"
    r"(?:(?:that |where )?(?:we|you|i) "
    r"(?:\w+ed|had|did|wrote|saw|made|were|found|hit|built|got|ran)\b"
    r"|from (?:yesterday|earlier|before|last|this morning|the other))"
)
_THIS_SUBJECT = re.compile(
    r"(?:this|these) (?:is|are|repo\w*|project|codebase|app|service|machine|laptop|team|monorepo"
    r"|package|library|server|box|company|client|api|site|cluster)\b"
)
_INTERFACE = re.compile(
    r"(?:[\w-]++ ){0,3}"
    + any_of("checkbox, toggle, button, option, feature, link, label, banner, hook, tooltip")
    + r" (?:is|isn'?t|does\w*|should|on|in)\b"
)
_FEATURE = re.compile(
    r"(?:the|this|that|it|users?|clicking|when (?:the|a) user)\b.{0,60}?"
    r"\b(?:should(?:n'?t)?|will|needs to|has to|must) (?:not |also |only )?"
    + any_of("""
        return, show, display, throw, redirect, render, open, accept, reject, see, remember, retry,
        be (?:disabled|hidden|shown|visible|able), send, log, default, save, call, raise, take, get
    """)
)
_OWN_PLANS = re.compile(
    r"i(?:'?ll| will|'?m going| promise| guess| think| hope| should)\b|"
    + r".*"
    + any_of("might, maybe, probably, hopefully, not sure, we'?ll see, should be (?:fine|ok|easy)")
)
_OPINION = re.compile(any_of("i(?! (?:use|prefer|always|work)), you, your, that, it, its, this"))
_STANDING_WISH = re.compile(
    any_of("i(?: want| prefer| need|'?d like|'?d prefer| would like), we, let'?s, you, all, every")
)
_CONDITION = re.compile(any_of("if, when, whenever, before, after, any, each"))
_NOTE_IN_A_FILE = re.compile(r"(?:in|on|at|of|about|under|above|below|next to|inside|for|with)\b")
_PAUSES = (":", ",", ";", "-", "—", "–", ".", "…")


def is_lasting(cue: Cue, fact: str, *, backwards: bool, after_task: bool) -> bool:
    """`fact` is the first sentence of what would be stored."""
    if speech.is_for_this_task(fact) or speech.is_for_this_task(cue.words):
        return False
    if speech.is_question(fact.rstrip("?") if cue.asks else fact):
        return False
    if cue.force in (Force.RULE, Force.WISH):
        return _is_rule(cue, fact)
    if not backwards and not _is_fact(cue, fact):
        return False
    if cue.force is Force.SAVE or speech.is_habit(cue.words):
        return True
    if cue.force is Force.REMARK and not backwards:
        return speech.is_statement(fact) and not (_OPINION.match(fact) or _is_fleeting(fact))
    if speech.is_habit(fact):
        return True
    if cue.link == "to" or _is_fleeting(fact):
        return False
    if cue.force is Force.CAUTION:
        return speech.is_ours(fact) or not (after_task or speech.is_order(fact))
    return not (cue.link == "," and speech.is_task(fact))


def _is_fleeting(fact: str) -> bool:
    return speech.is_passing(fact) or speech.is_news(fact)


def _is_fact(cue: Cue, fact: str) -> bool:
    """Whether what follows the cue is a claim, and not the object of the verb."""
    if cue.link.startswith(_PAUSES) or cue.link == "to" or cue.points:
        return not (cue.link == "," and _REMINISCES.match(fact) and not _CONDITION.match(fact))
    if cue.link == "that":
        if _SHARED_THING.match(fact) and not re.match(r"(?:the|when|if|in|on|last) ", fact):
            return False
        return speech.is_statement(fact) or not (
            cue.asks or (len(fact.split()) < 3 and fact.isascii())
        )
    if _REMINISCES.match(fact) or _SHARED_THING.match(fact) or _INTERFACE.match(fact):
        return False
    if _NOTE_IN_A_FILE.match(fact) and "remem" not in cue.words:
        return False
    if fact.startswith(("this ", "these ")):
        return bool(_THIS_SUBJECT.match(fact))
    return (
        speech.is_statement(fact)
        or (speech.is_habit(fact) and speech.is_order(fact))
        or (cue.force is Force.SAVE and speech.is_order(fact))
    )


def _is_rule(cue: Cue, fact: str) -> bool:
    if _OWN_PLANS.match(fact) or _FEATURE.match(fact):
        return False
    if speech.is_order(fact):
        return True
    if cue.force is Force.WISH:
        return bool(_CONDITION.match(fact))
    if _STANDING_WISH.match(fact) or _CONDITION.match(fact):
        return True
    # "Going forward in the history breaks the router" uses the words in their plain sense.
    if "forward" in cue.words and not cue.link:
        return False
    return speech.is_statement(fact) or not cue.points
