"""What needs a decision: memos that conflict, have gone stale, or are in quarantine."""

from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.read import caveats
from memokeep.actions.read.caveats import Caveats
from memokeep.errors import Refused
from memokeep.memo import Action, Memo, Source, Status

_SECONDS = 20


class Review(NamedTuple):
    conflicts: list[tuple[Memo, Memo]]  # Newer, then older.
    stale: list[tuple[Memo, Caveats]]
    quarantined: list[Memo]


def review(caller: Caller) -> Review:
    store, here, now = caller.store, caller.here, clock.now()
    with store.reading():
        pairs = conflicts(caller)
        anchored = list(store.memos.get(store.triggers.anchored(here, now)).values())
        held = store.memos.newest(here._replace(status=Status.QUARANTINED), now, limits.RESULTS)
    noted = caveats.for_memos(caller, anchored, here, _SECONDS)
    stale = [(memo, noted[memo.id]) for memo in anchored if noted[memo.id].is_stale]
    return Review(pairs, stale, held)


def conflicts(caller: Caller) -> list[tuple[Memo, Memo]]:
    caller.require_enabled()
    with caller.store.reading():
        pairs = caller.store.conflicts.pairs(None, caller.here, clock.now())
        seen = set(pairs)
        open_pairs = [pair for pair in pairs if pair[::-1] in seen and pair[0] < pair[1]]
        conflicts = caller.store.memos.get([memo_id for pair in open_pairs for memo_id in pair])
    both = ((conflicts[one], conflicts[other]) for one, other in open_pairs)
    return [(one, other) if one.said_at > other.said_at else (other, one) for one, other in both]


def prefer(caller: Caller, memo_id: str, other_id: str) -> Memo:
    """Settle a conflict: the rival becomes an earlier version of this memo, which takes its pin."""
    with caller.store.writing():
        kept, conflict, now = caller.current(memo_id), caller.current(other_id), clock.now()
        anywhere = caller.here._replace(project=None)
        if (kept.id, conflict.id) not in caller.store.conflicts.pairs([kept.id], anywhere, now):
            raise Refused(f"{kept.id} and {conflict.id} are in no conflict. Review again.")
        if kept.state.project not in (None, conflict.state.project):
            is_teams = kept.origin.source is Source.TEAM
            step = f"forget {conflict.id}" if is_teams else f"first make {kept.id} global"
            raise Refused(
                f"{conflict.id} holds in every project, and {kept.id} only in one. "
                f"Keep both, or {step}."
            )
        retired = conflict._replace(state=conflict.state.replaced(kept.id, now))
        # With a step of its own, it outlasts an earlier, opposite choice on another machine.
        state = kept.state._replace(pinned=kept.state.pinned or conflict.state.pinned)
        caller.record(
            caller.change(Action.REPLACE), [(conflict.id, retired.state), (kept.id, state)]
        )
        return retired


def keep_both(caller: Caller, memo_id: str, other_id: str = "") -> None:
    """Settle a memo's conflict with one rival, or with all, by saying that they are all true."""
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
