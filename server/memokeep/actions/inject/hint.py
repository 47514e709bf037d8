"""Hinting to the agent that a prompt may hold something lasting. The agent judges and stores."""

from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import CORRECTABLE, Memo, MemoType
from memokeep.rules import lasting, turns
from memokeep.search import relevance
from memokeep.search.query import Query
from memokeep.templates import notices
from memokeep.text import display, restatement, words

_MIN_TERMS = 4  # People give shorter orders, such as "commit and push", every day.
_TERMS_SEARCHED = 6
_TURNS_COMPARED = 8
_REJECTED_COMPARED = 50
_QUERY_CHARS = 600
_MEMO_CHARS = 160


class Hint(NamedTuple):
    """What the agent is told beside the advice to consider storing a prompt."""

    said_before: int | None  # When the person said much the same in another conversation.
    related: Memo | None  # A memo that the prompt may repeat or change.


def find_hint(caller: Caller | None, typed: str, *, is_request: bool) -> Hint | None:
    """Return a hint if a prompt looks lasting, or looks somewhat so and was said before.

    There is no caller while nothing has been stored. `is_request` is for a request to remember
    whose words the rules were unsure of.
    """
    sentences = lasting.sentences(typed)
    score = lasting.combined(sentences)
    is_likely = is_request or score >= lasting.HINT_BAR
    if not (caller and sentences):
        return Hint(None, None) if is_likely else None
    if not is_likely and score < lasting.REPEAT_BAR:
        return None
    sentence = sentences[0].text[:_QUERY_CHARS].encode(errors="replace").decode()
    said_before = _last_said_at(caller, sentence)
    if not (is_likely or said_before):
        return None
    if not is_request and _was_rejected(caller, sentence):
        return None
    return Hint(said_before, _related_memo(caller, sentence))


def format_hint(hint: Hint, wording: notices.HintWording) -> str:
    """Format a hint as one line, with the names that a client has for the tools."""
    parts = [wording.store]
    if hint.said_before:
        parts.append(notices.SAID_BEFORE.format(day=clock.day(hint.said_before)))
    if memo := hint.related:
        text = display.one_line(memo.content, _MEMO_CHARS).replace('"', "'")
        parts.append(wording.related.format(id=memo.id, text=display.inert(text)))
    return " ".join(parts)


def _last_said_at(caller: Caller, sentence: str) -> int | None:
    """Return when the person last said much the same in another conversation, if ever."""
    terms = words.query_terms(sentence)
    if len(terms) < _MIN_TERMS:
        return None
    # Longer words are rarer, and a search for rare words stays quick in a large journal.
    longest = sorted(terms, key=len)[-_TERMS_SEARCHED:]
    filters = caller.here._replace(types=(MemoType.TURN,))
    query = Query(" ".join(longest), filters, _TURNS_COMPARED, is_by_keyword=True)
    matches = caller.find(caller.store, query).matches
    close_ids = [match.span.memo for match in matches if match.shared >= len(longest) - 1]
    if not close_ids:
        return None
    from memokeep.text import overlap  # Late, since most prompts end above.

    times = [
        turn.said_at
        for turn in caller.store.memos.get(close_ids).values()
        if turn.metadata.get("speaker") == turns.PERSON
        and turn.conversation != caller.origin.conversation
        and overlap.repeats(turn.content, sentence)
    ]
    return max(times, default=None)


def _was_rejected(caller: Caller, sentence: str) -> bool:
    """Tell whether the sentence restates a memo that the person forgot or reverted."""
    rejected = caller.store.memos.forgotten(caller.here, clock.now(), _REJECTED_COMPARED)
    wording = restatement.wording(sentence)
    return any(
        restatement.overlaps(wording, restatement.wording(memo.content)) for memo in rejected
    )


def _related_memo(caller: Caller, sentence: str) -> Memo | None:
    filters = caller.here._replace(types=CORRECTABLE, injectable=True)
    matches = caller.find(caller.store, Query(sentence, filters, 1)).matches
    ids = [match.span.memo for match in matches if relevance.worth_hinting(match)]
    return next(iter(caller.store.memos.get(ids).values()), None)
