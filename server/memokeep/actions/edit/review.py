"""Reviewing what needs a decision: conflicts, stale memos, and those in quarantine."""

from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.read import caveats
from memokeep.actions.read.caveats import Caveats
from memokeep.errors import Refused
from memokeep.git.worktree import UNHURRIED_SECONDS
from memokeep.memo import Action, Memo, Source, Status, holds_in
from memokeep.text import display


class Review(NamedTuple):
    """Everything in a project that waits for the person's decision."""

    conflicts: list[tuple[Memo, Memo]]  # Newer, then older.
    stale: list[tuple[Memo, Caveats]]
    quarantined: list[Memo]
    unchecked: list[tuple[Memo, Caveats]]  # These may be stale too.


def review(caller: Caller) -> Review:
    """Collect the conflicts, the stale memos and the quarantined ones."""
    store, here, now = caller.store, caller.here, clock.now()
    with store.reading():
        pairs = conflicts(caller)
        anchored = list(store.memos.get(store.triggers.anchored(here, now)).values())
        quarantined = store.memos.newest(
            here._replace(status=Status.QUARANTINED), now, limits.RESULTS
        )
    warnings = caveats.for_memos(caller, anchored, here, UNHURRIED_SECONDS)
    stale = [(memo, warnings[memo.id]) for memo in anchored if warnings[memo.id].is_stale]
    unchecked = [(memo, warnings[memo.id]) for memo in anchored if warnings[memo.id].needs_checking]
    return Review(pairs, stale, quarantined, unchecked)


def conflicts(caller: Caller) -> list[tuple[Memo, Memo]]:
    """List the pairs of current memos that are in conflict, the newer of each first."""
    caller.require_enabled()
    with caller.store.reading():
        pairs = caller.store.conflicts.pairs(None, caller.here, clock.now())
        seen = set(pairs)
        open_pairs = [pair for pair in pairs if pair[::-1] in seen and pair[0] < pair[1]]
        memos = caller.store.memos.get([memo_id for pair in open_pairs for memo_id in pair])
    both = ((memos[one], memos[other]) for one, other in open_pairs)
    return [(one, other) if one.said_at > other.said_at else (other, one) for one, other in both]


def prefer(caller: Caller, memo_id: str, other_id: str) -> Memo:
    """Settle a conflict by letting one memo replace the other and take its pin."""
    with caller.store.writing():
        kept, other, now = caller.current(memo_id), caller.current(other_id), clock.now()
        caller.require_may_alter(other)
        anywhere = caller.here._replace(project=None)
        if (kept.id, other.id) not in caller.store.conflicts.pairs([kept.id], anywhere, now):
            raise Refused(f"{kept.id} and {other.id} are in no conflict. Review again.")
        if cause := why_not_preferred(kept, other):
            raise Refused(cause)
        # However late this is settled, the loser stopped being true when the winner was said.
        retired = other._replace(state=other.state.replaced(kept.id, kept.state.valid_from))
        # Entered in its history too, this outlasts an earlier, opposite choice on another machine.
        state = kept.state._replace(pinned=kept.state.pinned or other.state.pinned)
        caller.record(caller.change(Action.REPLACE), [(other.id, retired.state), (kept.id, state)])
        return retired


def why_not_preferred(kept: Memo, other: Memo) -> str:
    """Return why a memo cannot replace another, which holds more widely, or "" if it can."""
    if kept.state.project not in (None, other.state.project):
        is_teams = kept.origin.source is Source.TEAM
        step = f"forget {other.id}" if is_teams else f"first make {kept.id} global"
        return (
            f"{other.id} holds in every project, and {kept.id} only in one. Keep both, or {step}."
        )
    if not holds_in(kept.package, other.package):
        return (
            f"{kept.id} holds only in {display.one_line(kept.package, 100)}, and {other.id} "
            f"holds outside it. Keep both, or forget {other.id}."
        )
    return ""


def reopen_conflict(caller: Caller, memo_id: str, other_id: str) -> None:
    """Undo `keep_both` for two memos."""
    with caller.store.writing():
        caller.store.conflicts.add(caller.memo(memo_id).id, caller.memo(other_id).id)
        caller.audit("reopen", memo_id)


def keep_both(caller: Caller, memo_id: str, other_id: str = "") -> None:
    """Settle a memo's conflict with one other memo, or with all, by saying that both are true."""
    with caller.store.writing():
        memo = caller.memo(memo_id)
        if not caller.store.conflicts.pairs(
            [memo.id], caller.here._replace(project=None), clock.now()
        ):
            raise Refused(f"{memo.id} is in no conflict. A review lists those that are.")
        if other_id:
            caller.store.conflicts.settle_pair(memo.id, caller.memo(other_id).id)
        else:
            caller.store.conflicts.settle(memo.id)
        caller.audit("keep both", memo.id)
