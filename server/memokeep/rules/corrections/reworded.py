"""Rules for news that may end a memo in other words: "is private", then "we open sourced it".

Only a model can connect the two, so this raises a conflict and no more.
"""

import re

from memokeep.rules.corrections import lexicon
from memokeep.rules.corrections.statement import Statement, Verdict

_CHANGE = re.compile(
    r"(?i)\b(?:(?<!for )(?<!right )now|nowadays|these days|any ?more|no longer|from (?:here|today)"
    r"|as of|going forward|yesterday|today|this (?:morning|week|month|year)|again$|since"
    r"|last (?:night|week|month|year)|recently|finally|used to|for good|instead|(?:is|are|re) back"
    r"|switched|moved|migrated|replaced|quit|left|gave|got|went|took|sold|bought|became)\b"
    r"|^(?:i|we)(?:['’]ve| have)? (?:just )?\w{3,}ed\b"
)
# Words that ask, wish or wonder. Such a sentence does not say how things are.
_TALK = re.compile(
    r"(?i)\?|\b(?:you|u|your|let['’]?s|please|should|would|could|might|maybe|if|think|thought"
    r"|(?:want|like|need|have|going) to|gonna)\b|['’](?:d|ll)\b"
)
_WORD = re.compile(r"\w+")
_REMARK = 90  # Characters. The longest correction of 216 measured has 68.
# With all-MiniLM-L6-v2, 19 of 36 reworded corrections came this close to what they corrected,
# and 2 of 40 pieces of other news on a memo's subject.
SAME_MATTER = 0.3


def tells_of_change(text: str, new: Statement) -> bool:
    """Return whether the text is a short report that something has changed."""
    return _is_plain_remark(text) and (new.corrects or bool(_CHANGE.search(text.rstrip(".!"))))


def news_in(text: str, old_text: str) -> str:
    """Return the text without the content words of the old one.

    Any two sentences on one subject are close in meaning. What is left is close to the old text
    only if it speaks to the same point.
    """
    known = {lexicon.stem(word) for word in _WORD.findall(old_text.lower())}
    known -= lexicon.FUNCTION_WORDS | lexicon.NEGATIONS
    return _WORD.sub(lambda word: "" if lexicon.stem(word[0].lower()) in known else word[0], text)


def judge(
    old_text: str, old: Statement, new_text: str, new: Statement, closeness: float
) -> Verdict:
    """Return a conflict if the old text says how things are, and the new has news on that point."""
    is_state = _is_plain_remark(old_text) and old.verb_at is not None
    disagrees = is_state and closeness >= SAME_MATTER and tells_of_change(new_text, new)
    return Verdict.CONFLICTS if disagrees else Verdict.COEXISTS


def _is_plain_remark(text: str) -> bool:
    return len(text) <= _REMARK and not _TALK.search(text)
