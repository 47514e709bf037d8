"""Finding what may say the same as a memo in other words, which erasing the memo would leave.

A passage that is near in meaning is mostly just on the same subject. So a long one is judged by its
likeliest sentence alone.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.memo import STANDING, TURNS_AND_NOTES, Filter, Memo, Source
from memokeep.search import keyword
from memokeep.search.query import Finder, Query
from memokeep.settings import load_settings
from memokeep.store import sensitive
from memokeep.store.sensitive import Sensitive
from memokeep.text import overlap

# Chosen by reading the lists for 75 rules and facts from real prompts. docs/erasing.md has figures.
_CLOSE_REMARK, _CLOSE_SENTENCE = 0.57, 0.73  # In meaning.
_LIKE_REMARK, _LIKE_SENTENCE = 0.5, 0.7  # In words, where there is no model.
_REMARK_CHARS = 260  # Anything longer says more than one thing.
_SEARCHED, _SENTENCES_TRIED, _VERSIONS_TRIED, _MOST_LISTED = 40, 12, 3, 10
_QUERY_CHARS = 1000


class _Candidate(NamedTuple):
    """A memo, with the part of it that is compared."""

    memo: Memo
    part: str
    closeness: float | None  # Of the passage that the part is in.
    is_whole: bool  # The part is all of that passage.


def find(caller: Caller, memos: Sequence[Memo], going: Container[str]) -> list[Memo]:
    """List the near paraphrases of some memos, in any project and status, the nearest first.

    Each has only the part that is near as its text. `going` has the ids to leave out.
    """
    held_back = _held_back(caller)
    found: dict[str, tuple[float, Memo]] = {}
    for memo in memos:
        for version in caller.store.memos.lineage(memo.id)[-_VERSIONS_TRIED:]:
            for nearness, other in _near(caller, version, going, held_back):
                found.setdefault(other.id, (nearness, other))
    # Standing memos come first, since an agent is told of them unasked.
    ranked = sorted(found.values(), key=lambda each: (each[1].type not in STANDING, -each[0]))
    return [memo for _, memo in ranked[:_MOST_LISTED]]


def _held_back(caller: Caller) -> Sensitive:
    """Return what must not be the query of a search by meaning, since an endpoint would see it."""
    # These two keep the endpoint that they started with, whatever the settings say by now.
    may_be_outdated = caller.origin.door in ("api", "http")
    if may_be_outdated or load_settings({"MEMOKEEP_HOME": caller.home}).choices.embedding_url:
        return sensitive.find(caller.store)
    return Sensitive(frozenset(), frozenset())


def _near(
    caller: Caller, memo: Memo, going: Container[str], held_back: Sensitive
) -> Iterator[tuple[float, Memo]]:
    """Yield the paraphrases of one version, each after how near it is."""

    def may_be_sent(each: Memo) -> bool:
        return not (held_back.ids and held_back.covers(each))

    text = memo.content[:_QUERY_CHARS]
    finder = caller.find if may_be_sent(memo) else keyword.find
    candidates = [each for each in _candidates(caller, finder, text) if each.memo.id not in going]
    candidates.sort(key=lambda each: -overlap.likeness(each.part, text))
    sentences_left = _SENTENCES_TRIED
    for other, part, closeness, is_whole in candidates:
        if closeness is not None and not is_whole:
            closeness = None
            if sentences_left and may_be_sent(other):
                closeness, sentences_left = _closeness(caller, part, memo), sentences_left - 1
        if _is_near(part, text, closeness, is_remark=is_whole and len(part) <= _REMARK_CHARS):
            yield closeness or overlap.likeness(part, text), _showing(other, part)


def _candidates(caller: Caller, finder: Finder, text: str) -> Iterator[_Candidate]:
    """Search for a text among memos and among history apart, or history would take every place."""
    # An agent is shown nothing of a project that is switched off.
    anywhere = Filter.everything(caller.namespace)._replace(
        switched_off=caller.origin.source is Source.USER
    )
    for types in (STANDING, TURNS_AND_NOTES):
        query = Query(text, anywhere._replace(types=types), _SEARCHED)
        matches = finder(caller.store, query).matches
        memos = caller.store.memos.get([match.span.memo for match in matches])
        for match in matches:
            if memo := memos.get(match.span.memo):
                passage = memo.content[match.span.start : match.span.stop]
                parts = [passage]
                if not overlap.is_most_of(passage, text):
                    parts = overlap.split_sentences(passage)
                part = max(parts, key=lambda each: overlap.likeness(each, text))
                yield _Candidate(memo, part, match.closeness, is_whole=part == passage)


def _closeness(caller: Caller, sentence: str, memo: Memo) -> float | None:
    """Measure how close a sentence is to a memo, by a search that little else can pass."""
    then = Filter.everything(memo.namespace)._replace(
        types=(memo.type,), since=memo.said_at, until=memo.said_at
    )
    matches = caller.find(caller.store, Query(sentence, then, _SEARCHED)).matches
    return next((match.closeness for match in matches if match.span.memo == memo.id), None)


def _is_near(part: str, text: str, closeness: float | None, *, is_remark: bool) -> bool:
    """Judge by meaning where that is known, and else by words. Having every word is enough."""
    if overlap.shared_words(part, text) == overlap.shared_words(text, text) > 0:
        return True
    if closeness is not None:
        return closeness >= (_CLOSE_REMARK if is_remark else _CLOSE_SENTENCE)
    return overlap.likeness(part, text) >= (_LIKE_REMARK if is_remark else _LIKE_SENTENCE)


def _showing(memo: Memo, part: str) -> Memo:
    """Return a memo with only a part of its text, marked where there is more."""
    before, _, after = memo.content.partition(part)
    return memo._replace(content=f"{'… ' * bool(before.strip())}{part}{' …' * bool(after.strip())}")
