"""Signs that two differently worded statements disagree. They raise a conflict and no more."""

import re

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.statement import Statement, Verdict

_CHANGE = re.compile(
    r"(?i)\b(?:now|nowadays|these days|again|any ?more|no longer|from (?:now|here|today)|as of"
    r"|going forward|yesterday|today|this (?:morning|week|month|year)|last (?:night|week|month)"
    r"|recently|finally|used to|for good|switched|moved|migrated|replace[sd]|instead)\b"
)
# A past tense tells of a change only in a short remark. In a longer memo it tells a story.
_HAPPENED = re.compile(
    r"(?i)\b(?:since|gone|back (?:on|in|up|to)|quit|left|gave|got|went|took|sold|bought|became"
    r"|made|brought|let|cut|tore|put|came|grew|shut|changed|dropped|started|began|rose|fell|lost)\b"
    r"|(?<!is )(?<!are )(?<!be )(?<!-)\b\w{3,}ed"
    r"(?:,|$| (?:to|the|an?|it|us|me|up|on|off|over|our|my)\b)"
    r"|\b(?:was|were) \w+ed\b|^(?:after|following|because)\b|!$|\b(?:is|are) (?:out|over|back)\b"
    r"|\band \w{3,}ed (?:off|up|out)\b"
    r"|(?:\b(?:has|have)|['’]ve)(?: just| now)? (?:been|\w+ed|taken|left|become)\b"
    r"|^(?:(?:i|we|they|he|she)(?:['’]ve| have)? )?(?:just )?\w{3,}ed\b(?<!interested)"
)
# Most decisions are the first on their matter, though they are told in the past tense.
_DECIDED = re.compile(r"(?i)(?:(?:i|we)(?:['’]ve| have)? )?(?:decided|agreed|settled|opted)\b")
_OPPOSING = re.compile(
    r"(?i)\b(?:not|never|no|without|don['’]?t|stop|skip|just|only|go ahead|feel free"
    r"|you (?:can|may)|leave|drop|enough|less|fewer|forget)\b"
)
_ANY_TOPIC = lexicon.stems("move switch change run go make take keep set start work chose pick")
_REMARK = 90  # Characters. The longest correction of 216 measured has 68.
# With all-MiniLM-L6-v2, all of 48 reworded corrections came within 0.1 of what they corrected,
# and 35 within 0.35.
_RELATED = 0.1
_SAME_MATTER = 0.35


def tells_of_change(text: str, new: Statement) -> bool:
    """Return whether the text reports a change, or is a short remark against something."""
    return _is_news(text, new) or (_is_remark(text) and bool(_OPPOSING.search(text)))


def judge(old: Statement, new: Statement, text: str, closeness: float) -> Verdict:
    """Return a conflict if the statements are on one matter and the new one opposes the old.

    `closeness` is how near they are in meaning, or 0 if no model has compared them.
    """
    is_news = _is_news(text, new)
    if not old.content or (
        _is_of_another_subject(old, new) and not (is_news and closeness > _SAME_MATTER)
    ):
        return Verdict.COEXISTS
    shared = (
        old.content.intersection(new.all_words) - lexicon.NEGATIONS - lexicon.ATTITUDES - _ANY_TOPIC
    )
    shares_much = len(shared) >= max(1, len(old.content) / 3)
    if is_news:
        is_outright = _is_remark(text) and bool(_CHANGE.search(text) or not _DECIDED.match(text))
        disagrees = shares_much or closeness >= (_RELATED if is_outright else _SAME_MATTER)
    else:
        is_close = (shares_much and len(shared) > 1) or closeness >= _SAME_MATTER
        disagrees = is_close and bool(_OPPOSING.search(text)) != old.is_negative
    return Verdict.CONFLICTS if disagrees else Verdict.COEXISTS


def _is_remark(text: str) -> bool:
    return len(text) <= _REMARK


def _is_news(text: str, new: Statement) -> bool:
    if new.corrects or _CHANGE.search(text):
        return True
    is_logged = new.is_dated and re.search(r"\d", text)
    return _is_remark(text) and not is_logged and bool(_HAPPENED.search(text))


def _is_of_another_subject(old: Statement, new: Statement) -> bool:
    """Return whether the new statement says the same thing of another subject."""
    if old.verb_at is None or new.verb_at is None or not (old.subject and new.subject):
        return False
    same_verb = old.words[old.verb_at] == new.words[new.verb_at] != "is"
    return same_verb and bool(old.subject - new.content) and bool(new.subject - old.content)
