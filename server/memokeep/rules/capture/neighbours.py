"""Tells what a sentence beside a fact is to it: a condition, a remark, or the next task."""

import re
from functools import lru_cache

from memokeep.rules.english import speech_acts
from memokeep.rules.english.phrases import AUXILIARY, PLEASE, any_of

_PERMITS = re.compile(
    any_of("""
        (?:you|u) (?:may|can|could), allowed, feel free, (?:ok|okay|fine|safe|free) to, permission,
        (?:is|are) (?:ok|okay|fine|safe), (?:can|may) be \\w+ed, no need to
    """)
)
_LIMITS = re.compile(
    "^"
    + any_of("but, only, except, unless, not(?! sure), provided, as long as")
    + "|"
    + any_of("though, tho, however")
)
_SEQUENCE = re.compile(any_of("(?<!^)first, before(?:hand)?, afterwards?, only, unless, except"))
_CONSULTS = re.compile(
    any_of("""
        (?:(?:check|confirm)(?: in)? with|ask|tell|warn|ping) (?:\\w+ ){1,2}(?:first|before\\w*),
        (?:ask|check|confirm) first, (?:ok|approval|go-ahead|know) (?:first|before\\w*)
    """)
)
_NEW_WORK = re.compile(
    any_of("fix, implement, refactor, rewrite, add, write, create, let'?s, now, anyways?, for now")
)
_APOLOGY = re.compile(any_of("sorry, apologies, apologi[sz]e, my bad, excuse, forgive, pardon"))
# What the two of them did or how it felt, where a fact says how things are.
_ANECDOTE = re.compile(
    any_of("""
        (?:i|you|that|this|it) (?:was|were|wasn'?t|took|got|had|forgot|meant|thought|missed),
        (?:i|you)(?: should have| should'?ve| couldn'?t| wouldn'?t|'ve been| have been),
        (?:i'?m )?(?:back|glad|happy), hope, morning, long day, no (?:worries|problem)
    """)
)
_LEANS_BACK = re.compile(
    any_of("it, its, they, that, those, otherwise, because, so, which, but, then, if, same, both")
)
_DETAIL = re.compile(r"[\d_/:=]|" + any_of("only, no, not, for, in, on, about"))
_SHORT = 3
_LEAD_IN = re.compile(r"([^,:;—–]{1,60}?)(?:[,:;]| ?[—–]| -{1,2}) ++(?!\w++(?:,| and | or ))")
_ABOUT_THE_TALK = re.compile(any_of("that, you"))
# After one of these, an order says what to do each time: "if it hangs, restart the worker".
_OCCASION = re.compile(
    r"(?![^,]*\b(?:chance|moment|a minute|a sec|have time|ready|done|at it|now|mind)\b"
    r"|\w++ (?:that|this),)"
    + any_of("""
        if, when, whenever, before, after, to, for, in, on, once, every, unless, otherwise, instead,
        then, locally, there, during
    """)
)
_PLEASE = re.compile(rf"{PLEASE}|\b(?:can|could) (?:you|u)\b")
# No table holds every verb, but little else stands between the start of a sentence and "the".
_UNLISTED_ORDER = re.compile(
    "(?!"
    + any_of("""
        \\w+(?:[^s]s|ing|ly|ed), in, on, at, for, from, to, of, by, with(?:out)?, inside, under,
        after, before, during, if, when(?:ever)?, unless, until, once, since, because, while,
        otherwise, and, but, so, or, also, then, only, all, both, not, just, even, hence, always,
        never, use, prefer, avoid, keep, ask, assume, treat, ignore, leave, follow, except, is, has
    """)
    + rf")[a-z]++ (?:up |out |down )?(?:the|this|these|my)\b(?!.*{AUXILIARY})"
)


def is_condition(words: str, fact: str) -> bool:
    """Narrows the fact, which would be wrong without it: "check with me first though"."""
    if _CONSULTS.search(words):
        return True
    if speech_acts.is_question(words) or speech_acts.is_chat(words):
        return False
    if _permits(fact):
        narrows = _LIMITS.search(words) or _SEQUENCE.search(words)
        return bool(narrows) and not _NEW_WORK.match(speech_acts.after_openers(words))
    return bool(_LIMITS.search(words)) and not (is_next_task(words) or speech_acts.is_news(words))


@lru_cache(maxsize=1)  # Every line after a fact asks about that fact.
def _permits(fact: str) -> bool:
    return bool(_PERMITS.search(fact))


def is_remark(words: str, following: str) -> bool:
    """Small talk on the way to the fact in `following`."""
    if _APOLOGY.search(words):
        return True
    if _LEANS_BACK.match(following) or words.endswith(":"):
        return False
    rest = speech_acts.after_openers(words)
    says_nothing = not (
        speech_acts.is_statement(rest) or speech_acts.is_order(rest) or _DETAIL.search(rest)
    )
    return bool(_ANECDOTE.match(rest)) or (says_nothing and len(rest.split()) <= _SHORT)


def stands_apart(words: str) -> bool:
    """Cannot be the rest of the line above it."""
    return is_next_task(words) or bool(_ANECDOTE.match(words))


def is_next_task(words: str) -> bool:
    """Asks for work now, whatever its verb and whatever leads up to it."""
    if speech_acts.is_advice(words):
        return False
    if speech_acts.is_task(words):
        return True
    if speech_acts.is_habit(words):
        return False
    if _OCCASION.match(words):
        return False
    lead_in = _LEAD_IN.match(words)
    if lead_in and _is_aside(lead_in[1]) and _orders_work(words[lead_in.end() :]):
        return True
    if please := _PLEASE.search(words):
        return not speech_acts.is_rule(words[please.end() :].lstrip(" ,.!") or words)
    return _orders_work(words)


def _is_aside(clause: str) -> bool:
    """In "the cache is sticky, clear it by hand", the first clause is more of the fact."""
    is_claim = speech_acts.is_statement(clause) and not _ABOUT_THE_TALK.search(clause)
    return not (is_claim or speech_acts.is_order(clause))


def _orders_work(words: str) -> bool:
    is_order = speech_acts.is_task(words) or _UNLISTED_ORDER.match(speech_acts.after_openers(words))
    return bool(is_order) and not speech_acts.is_advice(words)
