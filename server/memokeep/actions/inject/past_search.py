"""Searching past talk and commits for the one that a prompt plainly touches."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice
from math import sqrt
from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.actions.read.project_words import ProjectWords
from memokeep.memo import TURNS_AND_NOTES, Filter, Memo, MemoType
from memokeep.rules import subjects
from memokeep.rules.subjects import Subject, Weigh, conclusion, relevance, subject_of
from memokeep.rules.subjects.stretches import Stretch
from memokeep.search.query import Query
from memokeep.text import excerpts

_CONSULTED = 16
_STRETCHES_TRIED = 3
_LEAST_ASKED = 3.0  # The weight of a prompt's words. "Run the tests and push" has less.
_LEAST_CLOSENESS = 0.3
# Reading a stretch takes a while. Its score is seldom higher by this much than that of its matches.
_WORTH_READING = -0.3
_ENDING_CHARS, _LAST_TURNS = 300, 6


class Past(NamedTuple):
    """A stretch of talk, or a note, that a prompt touches."""

    stretch: Stretch
    matched: Memo
    ending: list[Memo]  # The stretch's turns, up to where it leaves the matter.
    asked: Subject  # The prompt's.
    earlier: Memo | None = None  # The end of a stretch whose subject this one took up again.

    @property
    def matter(self) -> Subject:
        """Return the terms of the exchange that matched, and of the last turns on the matter."""
        last = (subject_of(turn.content) for turn in self.ending[-_LAST_TURNS:])
        return self.stretch.exchange_of(self.matched).subject.union(*last)


class _Found(NamedTuple):
    """A turn or a note that a search returned."""

    memo: Memo
    closeness: float | None
    is_in_view: bool

    @property
    def place(self) -> str:
        """Return the id of a turn's conversation, or of a note."""
        return self.memo.conversation or self.memo.id


def find_past(caller: Caller, typed: str) -> Past | None:
    """Return the history that a prompt plainly touches. Of talk taken up again, the latest."""
    text = excerpts.gist(typed)
    if subjects.weight(subject_of(text)) < _LEAST_ASKED:
        return None
    search = _PastSearch(caller, subject_of(text))
    best = search.best(text)
    return search.latest_on_subject(best) if best else None


def is_in_view(caller: Caller, memo: Memo) -> bool:
    """Tell whether a turn or a fix is the present conversation's, since its last compaction."""
    own = caller.origin.conversation
    is_own = bool(own) and memo.metadata.get("sessionId") == own
    return is_own and memo.said_at > session_state.compacted_at(caller.home, own)


class _PastSearch:
    """The searches of history for one prompt."""

    def __init__(self, caller: Caller, asked: Subject) -> None:
        self._caller, self._asked = caller, asked
        types = TURNS_AND_NOTES if caller.project.keeps_journal else (MemoType.NOTE,)
        self._filters = caller.here._replace(types=types, injectable=True)
        self._compacted_at = session_state.compacted_at(caller.home, caller.origin.conversation)
        self._weigh = ProjectWords(caller).weight

    def best(self, text: str) -> Past | None:
        """Return the history that scores best, if that is well enough."""
        if not (found := self._find(text, self._filters)):
            return None
        conversation, turns = self._caller.origin.conversation, self._caller.store.turns
        scorer = _Scorer(self._asked, found, turns.count_since(conversation, self._compacted_at))
        promising = [each for each in found if scorer.estimate(each) >= _WORTH_READING]
        scored = [(scorer.score(past, self._weigh), past) for past in self._read(promising)]
        score, best = max(scored, key=lambda each: each[0], default=(0, None))
        return best if score >= 0 else None

    def latest_on_subject(self, past: Past) -> Past:
        """Return the latest stretch that takes up the matter of one, which may be that one.

        An amendment seldom restates the problem, so it is sought by how the earlier talk ended too.
        """
        last = past.ending[-1]
        about = " ".join(turn.content[:_ENDING_CHARS] for turn in (past.matched, last))
        found = self._find(about, self._filters._replace(since=last.said_at))
        found = [each for each in found if each.memo not in past.stretch.turns]
        later = []
        for each in self._read(found):
            closeness = _closeness(found, {turn.id for turn in each.ending})
            if relevance.takes_up(each.matter, past.matter, self._asked, closeness, self._weigh):
                later.append(each._replace(earlier=last))
        return max([*later, past], key=lambda each: each.ending[-1].said_at)

    def _find(self, text: str, filters: Filter) -> list[_Found]:
        """Return the best matches that are turns, commits or fixes, and not plainly unrelated."""
        caller = self._caller
        matches = caller.find(caller.store, Query(text, filters, _CONSULTED)).matches
        matches = [m for m in matches if m.closeness is None or m.closeness >= _LEAST_CLOSENESS]
        memos = caller.store.memos.get([match.span.memo for match in matches]) if matches else {}
        keeps_fixes = caller.project.keeps_journal
        return [
            _Found(memo, match.closeness, is_in_view(caller, memo))
            for match in matches
            if (memo := memos.get(match.span.memo))
            and (memo.conversation or memo.is_commit or (memo.is_fix and keeps_fixes))
        ]

    def _read(self, found: Sequence[_Found]) -> Iterator[Past]:
        """Yield the first few stretches that matches are in. An unanswered prompt is none."""
        seen: set[str] = set()

        def read(memo: Memo) -> Past:
            from memokeep.actions.read.stretches import stretch_of  # Late: most prompts end early.

            is_own = memo.conversation == self._caller.origin.conversation
            filters = self._filters._replace(until=self._compacted_at if is_own else None)
            stretch = stretch_of(self._caller, memo, filters)
            seen.update(turn.id for turn in stretch.turns)
            ending = conclusion.last_turns(stretch, memo, self._asked, self._weigh)
            return Past(stretch, memo, ending, self._asked)

        pasts = (read(each.memo) for each in found if not (each.is_in_view or each.memo.id in seen))
        return islice(filter(_was_answered, pasts), _STRETCHES_TRIED)


class _Scorer:
    """Scores history for one prompt, against all that its search returned."""

    def __init__(self, asked: Subject, found: Sequence[_Found], turns_so_far: int) -> None:
        self._asked, self._found, self._prompts_so_far = asked, found, turns_so_far // 2
        self._own = max((each.closeness or 0 for each in found if each.is_in_view), default=0)
        self._shared = {each.memo.id: asked & subject_of(each.memo.content) for each in found}

    def estimate(self, match: _Found) -> float:
        """Score a match with the others of its conversation, and read nothing from the store."""
        ids = {each.memo.id for each in self._found if each.place == match.place}
        shared = frozenset().union(*(self._shared[memo_id] for memo_id in ids))
        return self._score(ids, shared, subject_of(match.memo.content), subjects.weight)

    def score(self, past: Past, weigh: Weigh) -> float:
        """Score the stretch that one of the matches is in."""
        ids, subject = {turn.id for turn in past.stretch.turns}, past.stretch.subject
        return self._score(ids, self._asked & subject, subject, weigh)

    def _score(self, ids: set[str], shared: Subject, subject: Subject, weigh: Weigh) -> float:
        outside = [each for each in self._found if each.memo.id not in ids]
        shared_weight = 0.0
        for term in sorted(shared):
            places = {each.place for each in outside if term in self._shared[each.memo.id]}
            shared_weight += weigh([term]) / sqrt(1 + len(places))
        return relevance.score(
            relevance.Evidence(
                closeness=_closeness(self._found, ids),
                own_closeness=self._own,
                shared=shared_weight,
                asked=subjects.weight(self._asked),
                size=subjects.weight(subject),
                prompts_so_far=self._prompts_so_far,
            )
        )


def _was_answered(past: Past) -> bool:
    speakers = {str(turn.metadata.get("speaker")) for turn in past.ending}
    return len(speakers) > 1 or not past.matched.conversation


def _closeness(found: Sequence[_Found], ids: Container[str]) -> float | None:
    """Return the best closeness among the matches that have these ids, if a model measured any."""
    measured = (each.closeness for each in found if each.memo.id in ids)
    return max((each for each in measured if each is not None), default=None)
