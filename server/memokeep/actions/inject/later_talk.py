"""Finding where the person has since said, in passing, that a memo may no longer hold."""

import re
from collections.abc import Iterable

from memokeep.actions.caller import Caller
from memokeep.actions.read import outdated
from memokeep.memo import Memo, MemoType
from memokeep.rules import subjects, turns
from memokeep.rules.subjects.conclusion import Quote
from memokeep.search.query import Query
from memokeep.text import overlap

_TERMS_SEARCHED = 8
_TURNS_COMPARED = 8
_LEAST_SHARE = 0.5  # Of the weight of the memo's words, apart from its values.
_LONGEST = 300  # Characters. More is a paste, and no remark.
_VALUE = r"(?<![\w.-])(?=[\w.-]{0,40}\d)\w+(?:[.-]\w+)*"  # A word with a digit, such as "perf-03".


def later_mention(caller: Caller, memo: Memo) -> Quote | None:
    """Return the person's latest sentence that is about a memo's subject and goes against it."""
    terms = subjects.rarest_terms(memo.content, _TERMS_SEARCHED)
    if not terms:
        return None
    filters = caller.here._replace(types=(MemoType.TURN,), since=memo.said_at + 1, injectable=True)
    query = Query(" ".join(terms), filters, _TURNS_COMPARED, is_by_keyword=True)
    matches = caller.find(caller.store, query).matches
    found = caller.store.memos.get([each.span.memo for each in matches if each.shared > 1])
    prompts = [
        turn
        for turn in found.values()
        if turn.metadata.get("speaker") == turns.PERSON and not turn.origin.is_tool_call
    ]
    for turn in sorted(prompts, key=lambda each: -each.said_at):
        if overlap.repeats(turn.content, memo.content):  # They have said it again since.
            return None
        if sentence := _going_against(memo, overlap.split_sentences(turn.content)):
            # If it became a memo, that is either offered by itself or was taken back.
            memos = outdated.memos_near(caller, [turn])
            if not (memos.brings_back(sentence) or memos.covers(sentence)):
                return Quote(turn, sentence.strip())
    return None


def _going_against(memo: Memo, sentences: Iterable[str]) -> str:
    """Return the first sentence that gives a memo another value, or reads as its correction."""
    subject = subjects.subject_of(memo.content)
    for sentence in sentences:
        if len(sentence) > _LONGEST or len(subject & subjects.subject_of(sentence)) < 2:
            continue
        if _has_other_value(memo.content, sentence) or _corrects(memo.content, sentence):
            return sentence
    return ""


def _corrects(memo: str, sentence: str) -> bool:
    """Tell whether a sentence would replace a memo.

    A mere conflict does not count, since real talk on a memo's subject is full of them.
    """
    from memokeep.rules import corrections  # Late, since most memos have no such sentence.

    return corrections.judge(memo, sentence) is corrections.Verdict.REPLACES


def _has_other_value(memo: str, sentence: str) -> bool:
    """Tell whether a sentence has many of a memo's words, and a new value in an old one's shape."""
    subject = subjects.subject_of(re.sub(_VALUE, "", memo))
    shared = subject & subjects.subject_of(sentence)
    old, new = (set(re.findall(_VALUE, text.lower())) for text in (memo, sentence))
    is_about_it = subjects.weight(shared) >= _LEAST_SHARE * subjects.weight(subject)
    return is_about_it and bool(_shapes(old - new) & _shapes(new - old))


def _shapes(values: Iterable[str]) -> set[str]:
    return {re.sub(r"\d", "0", value) for value in values}
