"""Searching past talk and commits for the one that a prompt plainly touches."""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.memo import TURNS_AND_NOTES, Filter, Memo, MemoType
from memokeep.rules import subjects
from memokeep.rules.subjects import Subject, relevance
from memokeep.rules.subjects.stretches import Stretch
from memokeep.search.query import Match, Query
from memokeep.text import excerpts

_CONSULTED = 16
_STRETCHES_TRIED = 3
_LEAST_ASKED = 3.0  # The weight of a prompt's words. "Run the tests and push" has less.
_LEAST_CLOSENESS = 0.3
# A later stretch takes up an earlier one if it is this alike, and has this share of the weight
# that the earlier one has in common with the prompt.
_SAME_SUBJECT, _SAME_SHARE = 0.2, 0.35
_ENDING_CHARS = 600


class Past(NamedTuple):
    """A stretch of talk or a note, and the turn in it that matched."""

    stretch: Stretch
    matched: Memo
    closeness: float | None
    asked: Subject  # The prompt's.


class _Search:
    """One prompt's search of the history that its conversation does not have in view."""

    def __init__(self, caller: Caller, text: str) -> None:
        self._caller = caller
        self.asked = subjects.subject_of(text)
        types = TURNS_AND_NOTES if caller.project.keeps_journal else (MemoType.NOTE,)
        self.filters = caller.here._replace(types=types, injectable=True)
        self.compacted_at = session_state.compacted_at(caller.home, caller.origin.conversation)

    def find(self, text: str, filters: Filter) -> list[tuple[Match, Memo]]:
        """Return the best matches that are turns, commits or fixes, and not plainly unrelated."""
        caller = self._caller
        matches = caller.find(caller.store, Query(text, filters, _CONSULTED)).matches
        matches = [m for m in matches if m.closeness is None or m.closeness >= _LEAST_CLOSENESS]
        memos = caller.store.memos.get([match.span.memo for match in matches]) if matches else {}
        return [
            (match, memo)
            for match in matches
            if (memo := memos.get(match.span.memo))
            and (memo.conversation or memo.is_commit or memo.is_fix)
        ]

    def stretches(self, found: Sequence[tuple[Match, Memo]]) -> Iterator[Past]:
        """Yield the first few stretches that matches are in. An unanswered prompt is none."""
        from memokeep.actions.read.stretches import (
            stretch_of,  # Late, since most prompts end early.
        )

        seen: set[str] = set()
        count = 0
        for match, memo in found:
            if memo.id in seen or is_in_view(self._caller, memo):
                continue
            filters = self.filters
            if memo.conversation == self._caller.origin.conversation:
                filters = filters._replace(until=self.compacted_at)
            stretch = stretch_of(self._caller, memo, filters)
            ids = {turn.id for turn in stretch.turns}
            seen |= ids
            if memo.conversation and not _was_answered(stretch):
                continue
            closeness = [each.closeness or 0 for each, _ in found if each.span.memo in ids]
            yield Past(
                stretch, memo, None if match.closeness is None else max(closeness), self.asked
            )
            if (count := count + 1) == _STRETCHES_TRIED:
                return


def find_past(caller: Caller, typed: str) -> Past | None:
    """Return the history that a prompt plainly touches. Of talk taken up again, it is the latest."""
    text = excerpts.gist(typed)
    if subjects.weight(subjects.subject_of(text)) < _LEAST_ASKED:
        return None
    search = _Search(caller, text)
    found = search.find(text, search.filters)
    scored = [
        (relevance.score(_evidence(caller, search, past, found)), past)
        for past in search.stretches(found)
    ]
    score, best = max(scored, key=lambda each: each[0], default=(-1, None))
    return _latest_on_subject(search, best) if best and score >= 0 else None


def is_in_view(caller: Caller, memo: Memo) -> bool:
    """Tell whether a turn or a fix is the present conversation's, since its last compaction."""
    own = caller.origin.conversation
    is_own = bool(own) and memo.metadata.get("sessionId") == own
    return is_own and memo.said_at > session_state.compacted_at(caller.home, own)


def _evidence(
    caller: Caller, search: _Search, past: Past, found: Sequence[tuple[Match, Memo]]
) -> relevance.Evidence:
    subject, turns = past.stretch.subject, {turn.id for turn in past.stretch.turns}
    others = [memo for _, memo in found if memo.id not in turns]
    own = [match.closeness or 0 for match, memo in found if is_in_view(caller, memo)]
    turns_so_far = caller.store.turns.count_since(caller.origin.conversation, search.compacted_at)
    return relevance.Evidence(
        closeness=past.closeness,
        own_closeness=max(own, default=0),
        shared=_distinctive_weight(search.asked & subject, others),
        asked=subjects.weight(search.asked),
        size=subjects.weight(subject),
        prompts_so_far=turns_so_far // 2,
    )


def _distinctive_weight(terms: Subject, others: Iterable[Memo]) -> float:
    """Weigh some terms, and count each for less the more other conversations have it too."""
    places: dict[str, set[str]] = {term: set() for term in terms}
    for memo in others:
        for term in terms & subjects.subject_of(memo.content):
            places[term].add(memo.conversation or memo.id)
    return sum(subjects.rarity(term) / sqrt(1 + len(places[term])) for term in sorted(terms))


def _latest_on_subject(search: _Search, past: Past) -> Past:
    """Return the latest stretch that takes up the subject of one, which may be that one.

    An amendment seldom restates the problem, so it is sought by how the earlier talk ended.
    """
    turns, subject = past.stretch.turns, past.stretch.subject
    about = " ".join(turn.content[:_ENDING_CHARS] for turn in (past.matched, turns[-1]))
    found = search.find(about[:_ENDING_CHARS], search.filters._replace(since=turns[-1].said_at))
    needed = _SAME_SHARE * subjects.weight(search.asked & subject)
    later = [
        each
        for each in search.stretches([(match, memo) for match, memo in found if memo not in turns])
        if subjects.likeness(each.stretch.subject, subject) >= _SAME_SUBJECT
        and subjects.weight(search.asked & each.stretch.subject) >= needed
    ]
    return max([*later, past], key=lambda each: each.stretch.turns[-1].said_at)


def _was_answered(stretch: Stretch) -> bool:
    return len({str(turn.metadata.get("speaker")) for turn in stretch.turns}) > 1
