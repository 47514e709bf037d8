"""Finding where the person has since said, in passing, that a memo may no longer hold."""

import re
from collections.abc import Iterable

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import outdated
from memokeep.memo import Memo, MemoType
from memokeep.rules import subjects, turns
from memokeep.rules.subjects.conclusion import Quote
from memokeep.text import overlap, words

_TERMS_SEARCHED = 8
_TURNS_COMPARED = 8
_LEAST_SHARED = 5.0  # The weight of about one rare word, and there must be two words.
_LONGEST = 300  # Characters. More is a paste, and no remark.
_VALUE = r"(?<![\w.-])(?=[\w.-]{0,40}\d)\w+(?:[.-]\w+)*"  # A word with a digit, such as "perf-03".


def later_mention(caller: Caller, memo: Memo) -> Quote | None:
    """Return the person's latest sentence that is about a memo's subject and goes against it."""
    terms = sorted(words.query_terms(memo.content), key=lambda t: -subjects.rarity(words.stem(t)))
    if not terms:
        return None
    filters = caller.here._replace(types=(MemoType.TURN,), since=memo.said_at + 1, injectable=True)
    index, now = caller.store.index, clock.now()
    matches = index.best_matches(terms[:_TERMS_SEARCHED], filters, now, _TURNS_COMPARED)
    found = caller.store.memos.get([each.span.memo for each in matches if len(each.matched) > 1])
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
    subject = subjects.subject_of(memo.content)
    for sentence in sentences:
        shared = subject & subjects.subject_of(sentence)
        is_about_it = len(shared) > 1 and subjects.weight(shared) >= _LEAST_SHARED
        if is_about_it and len(sentence) <= _LONGEST and _differs(memo.content, sentence):
            return sentence
    return ""


def _differs(memo: str, sentence: str) -> bool:
    """Tell whether a sentence has another value of the same shape, or reads as a correction."""
    from memokeep.rules import corrections  # Late, since most memos have no such sentence.

    old, new = (set(re.findall(_VALUE, text.lower())) for text in (memo, sentence))
    if _shapes(old) & _shapes(new - old):
        return True
    verdict = corrections.judge(memo, sentence)
    added = subjects.subject_of(sentence) - subjects.subject_of(memo)
    names_something = any(subjects.rarity(term) == subjects.HEAVIEST for term in added)
    return verdict is corrections.Verdict.REPLACES or (
        verdict is corrections.Verdict.CONFLICTS and names_something
    )


def _shapes(values: Iterable[str]) -> set[str]:
    return {re.sub(r"\d", "0", value) for value in values}
