"""What needs a decision: memos that conflict, have gone stale, or are in quarantine."""

from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions import caveats
from memokeep.actions.caller import Caller
from memokeep.actions.caveats import Caveats
from memokeep.errors import Refused
from memokeep.memo import Memo, Status

_SECONDS = 20


class Review(NamedTuple):
    conflicts: list[tuple[Memo, Memo]]  # Newer, then older.
    stale: list[tuple[Memo, Caveats]]
    quarantined: list[Memo]


def review(caller: Caller) -> Review:
    caller.require_enabled()
    store, here, now = caller.store, caller.here, clock.now()
    with store.reading():
        pairs = store.ties.rivals(None, here, now)
        seen = set(pairs)
        open_pairs = [pair for pair in pairs if pair[::-1] in seen and pair[0] < pair[1]]
        rivals = store.memos.get([memo_id for pair in open_pairs for memo_id in pair])
        anchored = list(store.memos.get(store.ties.anchored(here, now)).values())
        held = store.memos.newest(here._replace(status=Status.QUARANTINED), now, limits.RESULTS)
    both = ((rivals[one], rivals[other]) for one, other in open_pairs)
    noted = caveats.of(caller, anchored, here, _SECONDS)
    return Review(
        [(one, other) if one.said_at > other.said_at else (other, one) for one, other in both],
        [(memo, noted[memo.id]) for memo in anchored if noted[memo.id].is_stale],
        held,
    )


def keep_both(caller: Caller, memo_id: str) -> None:
    """Settle a memo's conflicts by saying that it and its rivals are all true."""
    with caller.store.writing():
        memo = caller.memo(memo_id)
        if not caller.store.ties.rivals([memo.id], caller.here._replace(project=None), clock.now()):
            raise Refused(f"{memo.id} is in no conflict. A review lists those that are.")
        caller.store.ties.settle(memo.id)
