"""Pinning a memo, so that it comes first in every brief, and making one global."""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write.build import fingerprint
from memokeep.errors import Refused
from memokeep.memo import TURNS_AND_NOTES, Action, Memo, Source


def pin(caller: Caller, memo_id: str, *, pinned: bool) -> Memo:
    """Pin or unpin a current memo."""
    with caller.store.writing():
        memo = caller.current(memo_id)
        action = Action.PIN if pinned else Action.UNPIN
        return caller.set_state(memo, action, memo.state._replace(pinned=pinned))


def make_global(caller: Caller, memo_id: str) -> Memo:
    """Move a current memo from its project to every project."""
    with caller.store.writing():
        memo = caller.current(memo_id)
        if memo.type in TURNS_AND_NOTES or memo.origin.source is Source.TEAM:
            raise Refused(f"{memo.id} belongs to its project. Store its text as a global memo.")
        duplicates = caller.store.memos.duplicates(fingerprint(memo), caller.here, clock.now())
        if known := [duplicate.id for duplicate in duplicates if duplicate.state.project is None]:
            raise Refused(f"That holds in every project already, as {known[0]}.")
        return caller.set_state(memo, Action.MOVE, memo.state._replace(project=None))
