"""Ranking memos for a place in the brief."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import occurrences
from memokeep.memo import READER, Filter, Memo, MemoType, holds_in
from memokeep.rules import lasting
from memokeep.text import restatement

# Reminders are ranked apart, before all of these.
TYPE_ORDER = (
    MemoType.PREFERENCE,
    MemoType.DECISION,
    MemoType.LESSON,
    MemoType.PROCEDURE,
    MemoType.FACT,
)


class Ranked(NamedTuple):
    """A memo that may get a line in the brief."""

    memo: Memo
    times: int  # How often the person said it. 0 for an agent's note or an import.
    restatements: tuple[Memo, ...] = ()  # Others that say the same, and so need no line.

    @property
    def all_memos(self) -> tuple[Memo, ...]:
        """Return every memo that this one's line stands for, itself first."""
        return (self.memo, *self.restatements)


def candidates(
    caller: Caller, filters: Filter, limit: int, types: Collection[MemoType]
) -> list[Memo]:
    """Fetch the pinned memos, the most repeated, and the most trusted of each of `types`."""
    store, now = caller.store, clock.now()
    memos = store.memos.most_trusted(filters, now, limit, pinned=True)
    memos += store.occurrences.most_repeated(filters, now, limit)
    # Twice a type's even share leaves the ranking a choice, and keeps a large store's start quick.
    per_type = min(limit, 2 * limit // max(len(types), 1))
    for memo_type in types:
        of_type = filters._replace(types=(memo_type,))
        memos += store.memos.most_trusted(of_type, now, per_type, pinned=False)
    return list({memo.id: memo for memo in memos if not memo.is_dropped}.values())


def rank(caller: Caller, memos: Sequence[Memo], max_notes: int) -> list[Ranked]:
    """Order memos: due reminders, what the person said, then the notes of agents and imports.

    The person's go by how often they were said, then how firmly, then how lately.
    """
    counts = occurrences.counts(caller.store, memos)
    by_trust = sorted(memos, key=lambda memo: (-memo.state.trust, -memo.said_at, memo.id))
    reminders = [Ranked(memo, 0) for memo in by_trust if memo.type is MemoType.REMINDER]
    interleaved = _interleave_types(by_trust)

    # Merging takes time, so it is spared the notes that could never fit.
    note_ids = [memo.id for memo in interleaved if not counts[memo.id]]
    first_note_ids = set(note_ids[:max_notes])
    contenders = [
        memo
        for memo in interleaved
        if counts[memo.id] or memo.state.pinned or memo.id in first_note_ids
    ]
    distinct = _merge_restatements(contenders, counts)

    by_person = [each for each in distinct if each.times]
    by_person.sort(key=lambda each: (-each.times, -_firmness(each.memo), -each.memo.said_at))
    notes = [each for each in distinct if not each.times]
    return [*reminders, *by_person, *notes]


def _interleave_types(memos: Sequence[Memo]) -> list[Memo]:
    """Take one memo of each type in turn, so that a hundred facts do not hide the one lesson."""
    by_type = [[memo for memo in memos if memo.type is memo_type] for memo_type in TYPE_ORDER]
    return [memo for row in zip_longest(*by_type) for memo in row if memo]


def _firmness(memo: Memo) -> int:
    """Add up the signs that the person meant it to last, the surer ones counting for more."""
    score = 0
    if occurrences.was_requested(memo):
        score += 5
    if memo.origin.door == READER and memo.metadata.get("firm"):
        score += 2
    if memo.type is not MemoType.FACT:
        score += 1
    if lasting.looks_lasting(memo.content):
        score += 1
    return score


def _merge_restatements(memos: Sequence[Memo], counts: Mapping[str, int]) -> list[Ranked]:
    """Merge each memo into another that says all it says, and add up their counts."""
    groups = _group_restatements(memos, counts)
    merged = []
    for memo in memos:
        if memo.id in groups:
            times = counts[memo.id] + sum(counts[other.id] for other in groups[memo.id])
            merged.append(Ranked(memo, times, tuple(groups[memo.id])))
    return merged


def _group_restatements(memos: Sequence[Memo], counts: Mapping[str, int]) -> dict[str, list[Memo]]:
    """Return, by the id of each memo that leads a group, the others that only restate it."""
    wordings = {memo.id: restatement.wording(memo.content) for memo in memos}
    groups: dict[str, list[Memo]] = {}
    leaders_by_word: dict[str, list[Memo]] = {}
    # The person's own words lead, and among them the fullest.
    for memo in sorted(memos, key=lambda m: (not counts[m.id], -len(wordings[m.id].words))):
        wording = wordings[memo.id]
        # Its leader must have all its words, so only those with its rarest word are compared.
        with_each_word = [leaders_by_word.get(word, []) for word in wording.distinct]
        for leader in min(with_each_word, key=len, default=[]):
            if restatement.covers(wordings[leader.id], wording) and _may_stand_for(leader, memo):
                groups[leader.id].append(memo)
                break
        else:
            groups[memo.id] = []
            for word in wording.distinct:
                leaders_by_word.setdefault(word, []).append(memo)
    return groups


def _may_stand_for(leader: Memo, memo: Memo) -> bool:
    """Tell whether one line may serve both. A pin keeps its own, and a leader must not expire."""
    is_same_speaker = leader.metadata.get("speaker") == memo.metadata.get("speaker")
    is_alike = is_same_speaker and holds_in(leader.package, memo.package)
    return is_alike and not memo.state.pinned and leader.state.valid_to is None
