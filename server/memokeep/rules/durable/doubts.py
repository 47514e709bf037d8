"""The reasons why a sentence of a lasting shape is still not worth proposing."""

import re

from memokeep.memo import MemoType
from memokeep.rules.capture import speech
from memokeep.rules.capture.phrases import any_of

_GUESS = any_of("""
    maybe, perhaps, might, may, could, would(?! rather), probably, possibly, likely, seems?,
    apparently, appears?, looks like, i (?:think|guess|believe|suspect|assume|hope|wonder|bet),
    not sure, unclear, unknown, iirc, afaik, supposedly, in theory, ideally, hopefully, or so,
    (?:is|are) supposed to, if (?:we|i) (?:were|had), whether, lol, haha
""")
_PLAN = any_of("""
    (?:i|we)(?:'ll| will), (?:is|are|am|'re|'m) (?:going|planning|hoping) to, gonna, plan to,
    next (?:week|month|sprint|quarter|year), soon, eventually, someday, later, let me
""")
_MOMENT = any_of("""
    yesterday, last night, currently, still, yet, again, suddenly, this (?:week|sprint|month),
    since (?:the|this|last|your|monday), no longer works?, lately, for a (?:bit|while|sec),
    until (?:\\w+day|noon|\\d+), (?:on|at) line \\d+, so far,
    (?:before|by|on) \\w+day, (?:at|until) \\d\\d?(?=\\W*$),
    (?:is|are|was) (?:due|late|done|ready|finished|fixed|resolved), before you finish,
    (?:too|(?<!use )here)(?=\\W*$)
""")
_REQUEST = (
    any_of("(?:can|could|would|will) (?:you|u|we), i need you to, help me, any idea")
    + r"|(?:[,;:—–-]| so| and now) (?:so )?(?:please |just |now )?"
    + any_of("""
        fix, add, write, update, check, look, change, implement, create, make (?:it|the|an?), find,
        remove, refactor, convert, rewrite, figure, tell, show, explain, port, set up, let'?s, go
    """)
)
_CONVERSATION = any_of("""
    above, below, attached, earlier, the following, as follows, your, you (?:said|wrote|did|made),
    (?:option|approach|plan) (?:\\d|[a-c]|one|two), the (?:former|latter|same|other|rest),
    the (?:first|second|third|last|new|old) (?:one|option|approach|version), says?, said,
    according to
""")
# Words for the few lines on the screen, or for a slip that is gone once it is mended.
_CLOSE_UP = any_of("""
    (?:the|a) (?:variable|result|return value|button|buffer|loop|call|argument|idea|value), typo,
    missing (?:comma|bracket|import|semicolon|paren\\w*|quote), (?<=_ )here, you'd
""")
_ANYWHERE = re.compile(
    "|".join((_GUESS, _PLAN, _MOMENT, _REQUEST, _CONVERSATION, _CLOSE_UP, r"\?|(?::|\.\.\.)$"))
)

# A lesson may well tell of a failure. In anything else, one is the news of the day.
_TROUBLE = re.compile(
    any_of("""
        down, broken, broke, failing, failed, fails, crash\\w*, hangs?, stuck, flaky, bugs?, wrong,
        (?:an?|some) (?:\\w+ )?(?:error|problem|issue|typo|question|leak)s?, missing, too \\w+,
        (?:does|do|is|wo)n'?t (?:work|start|load|build|compile|run|pass)\\w*, [45]\\d\\ds?, slow,
        frozen, dead, weird, strange, cancell?ed, but \\w+ (?:can'?t|won'?t),
        deadlock, empty, and (?:then|it), (?:after|when) (?:the|i|we)
    """)
)
_REASON = re.compile(r" (?:because|since|so|as|otherwise|or)\b|;| [—–-] ")
_NEXT_CLAUSE = re.compile(
    rf"{_REASON.pattern}|, | (?:and|but|when|before|after|unless|if|without) "
)
_PLACE = any_of("repo\\w*, project, codebase, team, company, machine, laptop, monorepo, org, app")
# After a noun or a verb of saying, "that" joins two clauses and points at nothing.
_POINTER = re.compile(
    rf"\b(?:it|its|they|them|he|she|him|her|those|these|this(?! {_PLACE})|there(?! is| are|'s)"
    r"|(?:the|that|which) one)\b"
    r"|(?:^|\b(?:do|use|like|love|hate|prefer|want|with|for|on|in|to|of|about|chose|run|touch) )"
    r"that\b|\bthat\W*$"
)


def rule_out(words: str, kind: MemoType) -> bool:
    if _ANYWHERE.search(words) or speech.is_question(words):
        return True
    if speech.is_for_this_task(words) or speech.is_passing(words):
        return True
    if kind is MemoType.FACT and _TROUBLE.search(_REASON.split(words, maxsplit=1)[0]):
        return True
    return _hangs_on_context(words)


def _hangs_on_context(words: str) -> bool:
    """Only a pronoun in a later clause can have its noun in the same sentence."""
    claim = re.sub(r"^it turn(?:s|ed) out,? (?:that )?|(?<=^i )(?:hate|like) it when", "", words)
    return bool(_POINTER.search(_NEXT_CLAUSE.split(claim, maxsplit=1)[0]))
