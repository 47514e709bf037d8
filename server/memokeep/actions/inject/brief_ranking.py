"""The order in which memos claim a place in the brief."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import occurrences
from memokeep.memo import READER, Filter, Memo, MemoType
from memokeep.rules import lasting
from memokeep.text import restatement

TYPE_ORDER = (
    *(MemoType.REMINDER, MemoType.PREFERENCE, MemoType.DECISION),
    *(MemoType.LESSON, MemoType.PROCEDURE, MemoType.FACT),
)


class Ranked(NamedTuple):
    memo: Memo
    times: int  # How often the person said it. 0 for an agent's note or an import.
    folded: tuple[Memo, ...] = ()  # Others that say the same, which its line stands for.


def candidates(
    caller: Caller, filters: Filter, most: int, types: Collection[MemoType]
) -> list[Memo]:
    """Fetch the pinned memos, the most repeated, and the foremost of each type that is in use."""
    store, now = caller.store, clock.now()
    found = store.memos.foremost(filters, now, most, pinned=True)
    found += store.occurrences.most_repeated(filters, now, most)
    # Twice a type's even share leaves the ranking a choice, and keeps a large store's start quick.
    each = min(most, 2 * most // max(len(types), 1))
    for kind in types:
        found += store.memos.foremost(filters._replace(types=(kind,)), now, each, pinned=False)
    return list({memo.id: memo for memo in found}.values())


def rank(caller: Caller, memos: Sequence[Memo], most_notes: int) -> list[Ranked]:
    """Order memos: due reminders, what the person said, then the notes of agents and imports.

    The person's go by how often they were said, then how firmly, then how lately.
    """
    counts = occurrences.counts(caller.store, memos)
    by_trust = sorted(memos, key=lambda memo: (-memo.state.trust, -memo.said_at, memo.id))
    reminders, *others = ([memo for memo in by_trust if memo.type is kind] for kind in TYPE_ORDER)
    # The types take turns, so that a hundred facts do not hide the one lesson.
    in_turn = [memo for row in zip_longest(*others) for memo in row if memo]
    # Folding takes time, so it is spared the notes that could never fit.
    first_notes = [memo for memo in in_turn if not counts[memo.id]][:most_notes]
    kept = {memo.id for memo in first_notes}
    distinct = _folded(
        [m for m in in_turn if counts[m.id] or m.state.pinned or m.id in kept], counts
    )
    said = [each for each in distinct if each.times]
    said.sort(key=lambda each: (-each.times, -_firmness(each.memo), -each.memo.said_at))
    notes = [each for each in distinct if not each.times]
    return [*(Ranked(memo, 0) for memo in reminders), *said, *notes]


def _firmness(memo: Memo) -> int:
    """Add up the signs that the person meant it to last, the surer ones counting for more."""
    is_insisted_on = memo.origin.door == READER and bool(memo.metadata.get("firm"))
    is_rule = memo.type is not MemoType.FACT
    sounds_lasting = lasting.looks_lasting(memo.content)
    return 5 * occurrences.was_requested(memo) + 2 * is_insisted_on + is_rule + sounds_lasting


def _folded(memos: Sequence[Memo], counts: Mapping[str, int]) -> list[Ranked]:
    """Fold each memo into another that says all it says, and add up their counts."""
    wordings = {memo.id: restatement.wording(memo.content) for memo in memos}
    leaders: dict[str, list[Memo]] = {}
    holding: dict[str, list[Memo]] = {}  # The leaders that have each word.
    # The person's own words lead, and among them the fullest.
    for memo in sorted(memos, key=lambda m: (not counts[m.id], -len(wordings[m.id].words))):
        said = wordings[memo.id]
        near = min((holding.get(word, []) for word in said.distinct), key=len, default=[])
        covering = (each for each in near if restatement.covers(wordings[each.id], said))
        leader = next((each for each in covering if _may_stand_for(each, memo)), None)
        if leader:
            leaders[leader.id].append(memo)
        else:
            leaders[memo.id] = []
            for word in said.distinct:
                holding.setdefault(word, []).append(memo)
    return [
        Ranked(memo, sum(counts[each.id] for each in (memo, *rest)), tuple(rest))
        for memo in memos
        if (rest := leaders.get(memo.id)) is not None
    ]


def _may_stand_for(leader: Memo, memo: Memo) -> bool:
    is_same_speaker = leader.metadata.get("speaker") == memo.metadata.get("speaker")
    return is_same_speaker and not memo.state.pinned and leader.state.valid_to is None
