"""Searching past talk and commits, and following a matter to where it was last taken up."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read.project_words import ProjectWords
from memokeep.memo import TURNS_AND_NOTES, Filter, Memo, MemoType
from memokeep.rules import subjects
from memokeep.rules.subjects import Subject, conclusion, likeness, relevance, subject_of
from memokeep.rules.subjects.stretches import Stretch
from memokeep.search.query import Query
from memokeep.text import excerpts

_TURNS, _NOTES = 20, 8  # The matches that are consulted.
_NOTES_FIRST = 2  # These are read before any turn.
_STRETCHES_TRIED, _MOST_READ = 4, 8
# Past this much talk, one query reads only the stretches that it cannot do without. It is ten
# stretches of short turns, and one or two with long replies.
_CHARS_READ = 30_000
_LEAST_CLOSENESS = 0.3
_SOUGHT_CHARS = 1000  # Of a turn, to find the rare words that later talk is sought by.
_VERDICT_CHARS, _LAST_TURNS, _TERMS = 60, 6, 32


class Past(NamedTuple):
    """A stretch of talk, or a note, that a query touches."""

    stretch: Stretch
    matched: Memo
    ending: list[Memo]  # The stretch's turns, up to where it leaves the matter.
    earlier: Memo | None = None  # The end of a stretch whose subject this one took up again.
    perhaps_later: Memo | None = None  # The end of later talk that may have done so in turn.

    @property
    def verdicts(self) -> list[Memo]:
        """Return the last two turns that say more than "yes, leave it", apart from the opening."""
        telling = [turn for turn in self.ending[1:] if len(turn.content) >= _VERDICT_CHARS]
        return telling[-2:] or self.ending[-1:]

    @property
    def matter(self) -> Subject:
        """Return the terms of the exchange that matched, and of the last turns on the matter."""
        last = (subject_of(turn.content) for turn in self.ending[-_LAST_TURNS:])
        return self.stretch.exchange_of(self.matched).subject.union(*last)


class _Sequel(NamedTuple):
    """Later history that may take up the matter of earlier history."""

    past: Past
    likeness: float  # Of the two matters.
    verdict: Memo  # The turn that says how it ended.
    is_sure: bool


class Found(NamedTuple):
    """A turn or a note that a search returned."""

    memo: Memo
    passage: str  # The part of it that matched.
    closeness: float | None
    is_in_view: bool  # The agent that asks has it in its context.

    @property
    def place(self) -> str:
        """Return the id of a turn's conversation, or of a note."""
        return self.memo.conversation or self.memo.id


class PastSearch:
    """The searches of history for one query."""

    def __init__(self, caller: Caller, asked: Subject, filters: Filter, in_view_after: int) -> None:
        """Set up the searches. The caller's conversation is history only up to `in_view_after`."""
        self._caller, self._filters, self._in_view_after = caller, filters, in_view_after
        self.asked = asked
        self._chars_read = 0
        self.weigh = ProjectWords(caller).weight

    @property
    def has_read_enough(self) -> bool:
        """Tell whether reading more stretches would keep the person waiting for little."""
        return self._chars_read >= _CHARS_READ

    def find(self, text: str) -> list[Found]:
        """Return the best matches that are turns, commits or fixes, and not plainly unrelated."""
        return self._find(Query(text, self._filters, _TURNS))

    def read(self, memo: Memo) -> Past:
        """Read the stretch that a match is in, and find where it leaves the matter."""
        from memokeep.actions.read.stretches import stretch_of  # Late, as most prompts end early.

        filters = self._filters
        if self._is_own(memo) and not self.is_in_view(memo):
            filters = filters._replace(until=self._in_view_after)
        stretch = stretch_of(self._caller, memo, filters)
        self._chars_read += sum(len(turn.content) for turn in stretch.turns)
        return Past(stretch, memo, conclusion.last_turns(stretch, memo, self.asked, self.weigh))

    def read_best(self, found: Sequence[Found]) -> Iterator[Past]:
        """Yield the first few stretches that matches are in, if they say more than the query."""
        seen: set[str] = set()
        unseen = (each.memo for each in found if not (each.is_in_view or each.memo.id in seen))
        count = 0
        for past in map(self.read, islice(unseen, _MOST_READ)):
            seen.update(turn.id for turn in past.stretch.turns)
            if _was_answered(past) and relevance.adds_to(past.matter, self.asked):
                yield past
                if (count := count + 1) == _STRETCHES_TRIED:
                    return
            if self.has_read_enough:
                return

    def latest_on_subject(self, past: Past) -> Past:
        """Return the latest stretch that takes up the matter of one, which may be that one."""
        sequels = self._sequels(past)
        same = [each.past for each in sequels if each.is_sure]
        latest = max([*same, past], key=lambda each: each.ending[-1].said_at)
        newer = [e.verdict for e in sequels if e.verdict.said_at > latest.ending[-1].said_at]
        return latest._replace(
            earlier=None if latest is past else past.ending[-1],
            perhaps_later=newer[-1] if newer else None,
        )

    def _sequels(self, past: Past) -> list[_Sequel]:
        """List later history that may be on the same matter, by rising likeness.

        An amendment seldom restates the problem, so it is sought by the rare words of the earlier
        talk. A search by keyword needs no embedding, and sends stored text nowhere.
        """
        text = " ".join(
            excerpts.both_ends(each.content, _SOUGHT_CHARS)
            for each in (past.matched, past.verdicts[-1])
        )
        rarest = subjects.rarest_terms(text, _TERMS)
        filters, matter = self._filters._replace(since=past.ending[-1].said_at), past.matter
        found = self._find(Query(" ".join(rarest), filters, _TURNS, is_by_keyword=True))
        found = [each for each in found if each.memo not in past.stretch.turns]
        found.sort(key=lambda each: -likeness(subject_of(each.passage), matter))
        sequels = filter(None, (self._as_sequel(each, past) for each in self.read_best(found)))
        return sorted(sequels, key=lambda each: each.likeness)

    def _as_sequel(self, later: Past, earlier: Past) -> _Sequel | None:
        """Return later history as a sequel of earlier history, if it may be one.

        Long stretches in one project are alike by chance, so their conclusions must be alike too.
        """
        alike = likeness(later.matter, earlier.matter, self.weigh)
        if alike < relevance.PERHAPS_SAME_SUBJECT or not self.holds_here(later):
            return None
        for turn, old in product(reversed(later.verdicts), earlier.verdicts):
            concluded = subject_of(turn.content), subject_of(old.content)
            if likeness(*concluded, self.weigh) >= relevance.SAME_CONCLUSION:
                return _Sequel(later, alike, turn, is_sure=alike >= relevance.SAME_SUBJECT)
        is_short = subjects.weight(later.matter) < relevance.SHORT_MATTER
        return _Sequel(later, alike, later.verdicts[-1], is_sure=False) if is_short else None

    def holds_here(self, past: Past) -> bool:
        """Tell whether history is talk, or else a commit that the checkout has."""
        from memokeep.actions.read import caveats

        return not caveats.is_on_other_branch(self._caller, past.matched)

    def is_in_view(self, memo: Memo) -> bool:
        """Tell whether a turn or a fix is the caller's conversation's, and still in its context."""
        return self._is_own(memo) and memo.said_at > self._in_view_after

    def _is_own(self, memo: Memo) -> bool:
        own = self._caller.origin.conversation
        return bool(own) and memo.metadata.get("sessionId") == own

    def _find(self, query: Query) -> list[Found]:
        """Search turns and notes apart, since one close turn lifts all the others over a note."""
        filters = query.filters
        of_turns, of_notes = (filters._replace(types=(kind,)) for kind in TURNS_AND_NOTES)
        turns: list[Found] = []
        notes: list[Found] = []
        if MemoType.TURN in filters.types:
            turns = self._turns(query._replace(filters=of_turns))
        any_note = self._caller.store.memos.most_trusted(of_notes, clock.now(), 1, pinned=False)
        if any_note and MemoType.NOTE in filters.types:
            notes = self._search(query._replace(filters=of_notes, limit=_NOTES))
        return [*notes[:_NOTES_FIRST], *turns, *notes[_NOTES_FIRST:]]

    def _turns(self, query: Query) -> list[Found]:
        """Search turns, past any conversations of one unanswered prompt that crowd the best."""
        found, has_several = self._search(query), self._caller.store.turns.has_several
        places = {each.place for each in found if not each.is_in_view}
        lone = {place for place in places if not has_several(place)}
        if len(lone) > _TURNS // 4 and query.limit == _TURNS:
            return self._turns(query._replace(limit=3 * _TURNS))[:_TURNS]
        return [each for each in found if each.place not in lone]

    def _search(self, query: Query) -> list[Found]:
        caller = self._caller
        matches = caller.find(caller.store, query).matches
        matches = [m for m in matches if m.closeness is None or m.closeness >= _LEAST_CLOSENESS]
        memos = caller.store.memos.get([match.span.memo for match in matches]) if matches else {}
        return [
            Found(
                memo,
                memo.content[match.span.start : match.span.stop],
                match.closeness,
                self.is_in_view(memo),
            )
            for match in matches
            if (memo := memos.get(match.span.memo))
            and (memo.conversation or memo.commit or (memo.is_fix and caller.project.journal))
        ]


def _was_answered(past: Past) -> bool:
    speakers = {str(turn.metadata.get("speaker")) for turn in past.ending}
    return len(speakers) > 1 or not past.matched.conversation
