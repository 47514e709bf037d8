"""Consolidating without loss: near-duplicates become one memo, and unused turns are archived."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import occurrences
from memokeep.errors import StoreUnavailable
from memokeep.memo import STANDING, TURNS_AND_NOTES, Action, Change, Memo, Source, State, Status
from memokeep.store import space

ARCHIVE_AFTER = 90 * clock.DAY
_COMPARED = 5000  # Each is compared with each, which takes about a second at this size.


class ConsolidationPlan(NamedTuple):
    """What a consolidation would do, or did."""

    merges: list[list[Memo]]  # The first of each is kept.
    archived: list[str]
    change: Change | None = None  # None in a preview.
    freed: int = 0  # The bytes by which the store shrank.


def plan(caller: Caller) -> ConsolidationPlan:
    """Work out what consolidating would merge and archive, without changing anything."""
    from memokeep.text import near_duplicates

    caller.require_enabled()
    store, now = caller.store, clock.now()
    memos = store.memos.newest(caller.here._replace(types=STANDING), now, _COMPARED)
    memos.sort(key=lambda memo: (not memo.state.pinned, -memo.state.trust, -memo.said_at))
    alike: dict[object, list[Memo]] = defaultdict(list)
    for memo in memos:
        alike[merge_key(memo)].append(memo)
    merges = [
        [among[at] for at in group]
        for among in alike.values()
        for group in near_duplicates.groups([memo.content for memo in among])
    ]
    archivable = caller.here._replace(types=TURNS_AND_NOTES)
    return ConsolidationPlan(merges, store.memos.unused(archivable, now, now - ARCHIVE_AFTER))


def consolidate(caller: Caller) -> ConsolidationPlan:
    """Merge and archive in one change, so that one revert undoes it all."""
    merges, archived, *_ = plan(caller)
    with caller.store.writing():
        change = caller.change(Action.CONSOLIDATE)
        stored = caller.store.memos.get(
            [*archived, *(memo.id for group in merges for memo in group)]
        )
        merges = [group for group in merges if all(stored.get(memo.id) == memo for memo in group)]
        archived = [key for key in archived if key in stored and stored[key].is_current(change.at)]
        states: list[tuple[str, State]] = [
            (memo.id, memo.state.replaced(kept.id, change.at))
            for kept, *others in merges
            for memo in others
        ]
        states += [(key, stored[key].state._replace(status=Status.ARCHIVED)) for key in archived]
        if states:
            caller.record(change, states)
        for kept, *others in merges:
            occurrences.carry_over(caller.store, others, kept)
    freed = 0
    with suppress(StoreUnavailable):  # The change is made, and new turns will use the space.
        freed = space.shrink(caller.store) if archived else 0
    return ConsolidationPlan(merges, archived, change if states else None, freed)


def merge_key(memo: Memo) -> object:
    """Return what memos must share to be merged: their scope, times, triggers and handling."""
    state, named = memo.state, tuple(each for each in memo.triggers if each.named or each.hold)
    return (
        state.project,
        memo.package,
        state.valid_to,
        state.due,
        memo.key,
        named,
        memo.is_sensitive,
        memo.origin.source is Source.TEAM,
        str(memo.metadata.get("speaker")),
    )
