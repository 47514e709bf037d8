"""Signs that two differently worded statements disagree. They raise a conflict and no more."""

import re

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.statement import Statement
from memokeep.rules.corrections.verdict import Verdict

_CHANGE = (
    r"(?i)\b(?:now|nowadays|these days|again|any ?more|no longer|instead|from (?:now|here|today)"
    r"|going forward|as of|yesterday|today|this (?:morning|week|month|year)|last (?:night|week|month)"
    r"|recently|finally|since|used to|gone|back (?:on|in|up|to)|quit|left|gave|got|went|took|sold"
    r"|bought|became|made|brought|let|cut|tore|put|came|grew|shut|switched|moved|changed|dropped|started|began|rose|fell|lost)\b"
    r"|(?<!is )(?<!are )(?<!be )\b\w{3,}ed (?:to|the|an?|it|us|me|up|over|our|my)\b"
    r"|(?:\b(?:has|have)|['’]ve)(?: just| now)? (?:been|\w+ed|taken|left|become)\b"
    r"|^(?:(?:i|we|they|he|she)(?:['’]ve| have)? )?(?:just )?\w{3,}ed\b"
)
_OPPOSING = r"(?i)\b(?:not|never|no|without|don['’]?t|stop|skip|just|only|go ahead|feel free|you (?:can|may)|leave)\b"
# With all-MiniLM-L6-v2, nine in ten reworded corrections of the test cases come this close.
_RELATED = 0.1
_SAME_MATTER = 0.35


def tells_of_change(text: str, new: Statement) -> bool:
    return new.corrects or bool(re.search(_CHANGE, text) or re.search(_OPPOSING, text))


def hinted(old: Statement, new: Statement, text: str, closeness: float) -> Verdict:
    shared = (old.content & set(new.all_words)) - lexicon.NEGATIONS - lexicon.ATTITUDES
    changed = new.corrects or re.search(_CHANGE, text)
    if not old.content or (_parallel(old, new) and not (changed and closeness > _SAME_MATTER)):
        return Verdict.COEXISTS
    much = len(shared) >= max(1, len(old.content) / 3)
    if changed:
        disagrees = much or closeness >= _RELATED
    else:
        opposed = bool(re.search(_OPPOSING, text)) != old.is_negative
        disagrees = opposed and ((much and len(shared) > 1) or closeness >= _SAME_MATTER)
    return Verdict.CONFLICTS if disagrees else Verdict.COEXISTS


def _parallel(old: Statement, new: Statement) -> bool:
    """The same thing said of another subject."""
    if old.verb_at is None or new.verb_at is None or not (old.subject and new.subject):
        return False
    same_verb = old.words[old.verb_at] == new.words[new.verb_at] != "is"
    return same_verb and bool(old.subject - new.content) and bool(new.subject - old.content)
