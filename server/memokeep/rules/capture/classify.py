"""Reads a request's type and scope from its words."""

import re

from memokeep.memo import MemoType
from memokeep.rules.capture.cues import Cue
from memokeep.rules.capture.patterns import RULES
from memokeep.rules.english.phrases import EVERY_PROJECT, any_of

# The first that matches wins.
_TYPES = (
    (
        MemoType.DECISION,
        any_of("(?:we|i)(?:'ve| have)? (?:decided|chose|agreed|settled on), decision(?=:| is)"),
    ),
    (
        MemoType.LESSON,
        any_of("lessons? learn(?:ed|t), lesson(?=:| is), learn(?:ed|t) (?:that|the hard way)"),
    ),
    (
        MemoType.PROCEDURE,
        any_of("steps(?= to| for| are|:), procedure(?= to| for| is|:)")
        + r"|^(?:how )?to \w++[^.]{0,80}?[:,].{0,300}?(?:\bthen\b|\b2[.)] )",
    ),
    (
        MemoType.PREFERENCE,
        r"(?:^|[,;] )(?:always|never|don'?t|do not|use|prefer|avoid|no)\b|"
        + any_of("""
            (?:i|we)(?:'d| would| really| don'?t| do not)? (?:prefer|like|love|hate|want|rather),
            (?:i|we) dislike, (?:i|we|you|should|must) (?:always|never), my preferences?
        """),
    ),
)
_EVERY_PROJECT = re.compile(
    rf"(?<!not )(?<!n't ){EVERY_PROJECT}"
    r"(?! (?:in|of|under|inside) (?:this|the)\b| (?:folder|file|dir))"
    r"|(?:^|[,(] ?|\b(?:applies|apply this|goes|holds) )(?:globally|everywhere)(?=[,.:)!]|$)"
)
# In the fact itself, as in "never install packages globally", these words mean something else.
_GLOBAL_CUE = re.compile(r"(?<!not )\b(?:globally|everywhere|global memory)\b")
# A global memo would also reach the project that was left out.
_EXCEPTION = re.compile(
    any_of("except(?:ing)?, but(?: not)?, not, apart from, other than, besides, excluding, save")
    + r" (?:for |in )?(?:this\b|here\b|(?:[\w-]++ ){1,3}(?:project|repo))"
    + rf"|{EVERY_PROJECT}[ ,(]++(?:except|apart from|other than|excluding)\b"
)


def memo_type(cue: Cue, fact: str) -> MemoType:
    """Return the type of memo that the fact, or else its cue, suggests."""
    for kind, source in _TYPES:
        if re.search(source, fact) or (
            kind is not MemoType.PREFERENCE and re.search(source, cue.words)
        ):
            return kind
    is_rule = cue.force in RULES or cue.link == "to"
    return MemoType.PREFERENCE if is_rule or "from now on" in cue.words + fact else MemoType.FACT


def type_of(sentence: str) -> MemoType:
    """Return the type of a sentence that no cue introduces."""
    return next((kind for kind, source in _TYPES if re.search(source, sentence)), MemoType.FACT)


def is_everywhere(cue: Cue, fact: str) -> bool:
    """Return whether the request says that it holds in every project, with no exception."""
    in_cue = _GLOBAL_CUE.search(cue.words) or _EVERY_PROJECT.search(cue.words)
    has_exception = _EXCEPTION.search(f"{cue.words} {fact}")
    return bool(in_cue or _EVERY_PROJECT.search(fact)) and not has_exception
