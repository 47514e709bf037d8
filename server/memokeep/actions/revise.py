"""Changing a memo's state without new text: pinning, and reverting the last change."""

from typing import NamedTuple

from memokeep import clock
from memokeep.actions import reference
from memokeep.actions.caller import Caller
from memokeep.actions.reference import Meant
from memokeep.actions.remember import fingerprint
from memokeep.errors import Refused
from memokeep.memo import Action, Change, Memo, State, Status, Step, as_id

_CHANGES_LOOKED_BACK = 200


class Reversal(NamedTuple):
    """A change, and each memo it touched as it is before and after the revert."""

    target: str
    undone: Change
    moves: list[tuple[Memo, Memo]]


def pin(caller: Caller, memo_id: str, *, pinned: bool) -> Memo:
    with caller.store.writing():
        memo = caller.memo(memo_id)
        change = caller.change(Action.PIN if pinned else Action.UNPIN)
        if not memo.is_current(change.at):
            raise Refused(
                f"{memo.id} is {memo.status_at(change.at)}. Only current memos have pins."
            )
        state = memo.state._replace(pinned=pinned)
        if state != memo.state:
            caller.record(change, [(memo.id, state)])
    return memo._replace(state=state)


def candidates(caller: Caller, what: str) -> tuple[list[Reversal], bool]:
    """What reverting by an id, a description or "that" might do, and whether just one fits."""
    meant, found = _revertible(caller, what), []
    for memo in meant.memos:
        try:
            found.append(_plan(caller, memo.id, clock.now()))
        except Refused:
            if not found and memo is meant.memos[-1]:
                raise
    return found, meant.sure


def _revertible(caller: Caller, what: str) -> Meant:
    """The memos whose last change might be meant. Versions of one memo count as one."""
    memos = caller.store.memos
    if reference.means_latest(what):
        return Meant([_last_changed(caller)], sure=True)
    meant = reference.resolve(caller, what, retired=True)
    if as_id(what):
        return meant
    heads: dict[str, Memo] = {}
    for memo in meant.memos:
        lineage = memos.lineage(memo.id)
        last = {each.id: _to_undo(memos.steps(each.id)) for each in lineage}
        head = max(reversed(lineage), key=lambda each: _precedence(last[each.id]))
        heads.setdefault(head.id, head)
    return Meant(list(heads.values()), meant.sure or (len(heads) == 1 < len(meant.memos)))


def _plan(caller: Caller, memo_id: str, now: int) -> Reversal:
    """What reverting the memo's last change would do."""
    memos = caller.store.memos
    change = _to_undo(memos.steps(caller.memo(memo_id).id))
    touched = memos.touched_by(change.id)
    moves = [(memo, _undone(memo, memos.steps(memo.id), change, now)) for memo in touched]
    for before, after in moves:
        if after.is_current(now) and not before.is_current(now):
            wanted = caller.here._replace(project=after.state.project)
            for twin in memos.twins(fingerprint(after), wanted, now):
                if twin.state.project == after.state.project and twin not in touched:
                    raise Refused(f"{twin.id} now says the same as {after.id}. Nothing to restore.")
    return Reversal(memo_id, change, moves)


def revert(caller: Caller, memo_id: str) -> Reversal:
    with caller.store.writing():
        change = caller.change(Action.REVERT)
        reversal = _plan(caller, memo_id, change.at)
        states = [(after.id, after.state) for _, after in reversal.moves]
        caller.record(change._replace(undoes=reversal.undone.id), states)
    return reversal


def _last_changed(caller: Caller) -> Memo:
    """Reverting "that" again and again walks back through this project's changes."""
    memos = caller.store.memos
    recent = memos.changes(
        caller.here, clock.now(), _CHANGES_LOOKED_BACK, made_in=caller.project.id
    )
    for change in recent:
        touched = [] if change.action is Action.REVERT else memos.touched_by(change.id)
        if standing := [memo for memo in touched if _to_undo(memos.steps(memo.id)) == change]:
            return standing[-1]
    raise Refused("There is no change to revert in this project. Name a memo by its id.")


def _to_undo(steps: list[Step]) -> Change:
    """The last change that still stands. If all were undone, the revert that undid them."""
    undone: set[str | None] = set()
    for change, _ in reversed(steps):
        if change.id not in undone:
            if change.action is not Action.REVERT:
                return change
            undone.add(change.undoes)
    return steps[-1].change


def _precedence(change: Change) -> tuple[bool, int]:
    return change.action is not Action.REVERT, change.at


def _undone(memo: Memo, steps: list[Step], change: Change, now: int) -> Memo:
    at = [step.change.id for step in steps].index(change.id)
    left = steps[at].state
    if (memo.state.status, memo.state.replaced_by) != (left.status, left.replaced_by):
        raise Refused(
            f"{memo.id} has been {_since(memo)} since that change. Revert {memo.id} first."
        )
    return memo._replace(state=_restored(memo.state, steps[at - 1].state if at else None, now))


def _since(memo: Memo) -> str:
    return "restored" if memo.state.status is Status.CURRENT else memo.state.status


def _restored(state: State, earlier: State | None, now: int) -> State:
    """The past is left as it was believed: a restored memo holds again from now."""
    if earlier is None:
        return state.ended(Status.REVERTED, now)
    if earlier.status is state.status:
        return earlier._replace(valid_from=state.valid_from)
    if earlier.status is Status.CURRENT:
        return earlier._replace(valid_from=now)
    return state.ended(earlier.status, now)._replace(replaced_by=earlier.replaced_by)
