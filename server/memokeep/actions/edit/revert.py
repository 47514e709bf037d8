"""Undoing a change."""

from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import resolve
from memokeep.actions.write.build import fingerprint
from memokeep.errors import Refused
from memokeep.memo import Action, Change, Memo, State, StateChange, Status, as_id

_CHANGES_LOOKED_BACK = 200


class Reversal(NamedTuple):
    """A change, and each memo it touched as it is before and after the revert."""

    undone: Change
    moves: list[tuple[Memo, Memo]]


def candidates(caller: Caller, what: str) -> tuple[list[Reversal], bool]:
    """Plan a revert by an id, a description or "that", and tell whether just one fits."""
    changes, sure = _described(caller, what)
    found = []
    for change in changes:
        try:
            found.append(_plan(caller, change, clock.now()))
        except Refused:
            if not found and change is changes[-1]:
                raise
    return found, sure


def revert(caller: Caller, target: str) -> Reversal:
    """Undo a memo's last change, or the very change that a preview named by its own id."""
    with caller.store.writing():
        return _undo(caller, _named(caller, target))


def take_back(caller: Caller, memo_id: str) -> Reversal:
    """Revert the storing of a current memo, whatever came after. What it replaced holds again."""
    with caller.store.writing():
        history = caller.store.memos.history(caller.current(memo_id).id)
        return _undo(caller, history[0].change)


def _undo(caller: Caller, undone: Change) -> Reversal:
    change = caller.change(Action.REVERT, undone.id)
    reversal = _plan(caller, undone, change.at)
    caller.record(change, [(after.id, after.state) for _, after in reversal.moves])
    return reversal


def made_since(caller: Caller, memo_id: str, moment: int) -> Change | None:
    """Return a memo's last change, if this caller made it at a moment or later."""
    change = caller.store.memos.history(memo_id)[-1].change
    return change if change.at >= moment and change.origin == caller.origin else None


def _described(caller: Caller, what: str) -> tuple[list[Change], bool]:
    """Find the changes that some words may mean, and tell whether just one fits."""
    if as_id(what):
        return [_named(caller, what)], True
    if resolve.means_latest(what):
        return [_last_standing(caller)], True
    found = resolve.resolve(caller, what, retired=True)
    changes = list(dict.fromkeys(_latest_change(caller, memo) for memo in found.memos))
    are_versions_of_one = len(changes) == 1 and len(found.memos) > 1
    return changes, found.sure or are_versions_of_one


def _latest_change(caller: Caller, memo: Memo) -> Change:
    """Return the latest change to any version of a memo."""
    memos = caller.store.memos
    changes = [memos.history(version.id)[-1].change for version in memos.lineage(memo.id)]
    return max(changes, key=lambda change: change.at)


def _named(caller: Caller, target: str) -> Change:
    """Find the change that a memo's id or a change's id names."""
    memos, change_id = caller.store.memos, as_id(target) or ""
    touched = [memo for memo in memos.touched_by(change_id) if memo.namespace == caller.namespace]
    memo = touched[-1] if touched else caller.memo_even_if_off(target)
    history = memos.history(memo.id)
    if history[-1].change.action is not Action.FORGET:  # Forgetting works where memory is off.
        caller.memo(memo.id)
    if not touched:
        return history[-1].change
    for change in (history[-1].change, _standing(history)):
        if change and change.id == change_id:
            return change
    raise Refused("That change was undone already, or another came after it. Look at it again.")


def _last_standing(caller: Caller) -> Change:
    """Find this project's latest change that still stands, so that "that" walks backwards."""
    memos, here = caller.store.memos, caller.project.id
    for change in memos.changes(caller.here, clock.now(), _CHANGES_LOOKED_BACK, made_in=here):
        touched = memos.touched_by(change.id, 1)
        if touched and _standing(memos.history(touched[-1].id)) == change:
            return change
    raise Refused("There is no change to revert in this project. Name a memo by its id.")


def _standing(history: list[StateChange]) -> Change | None:
    """Return the last change, other than a revert, that has not been undone."""
    undone: set[str | None] = set()
    for change, _ in reversed(history):
        if change.id not in undone:
            if change.action is not Action.REVERT:
                return change
            undone.add(change.undoes)
    return None


def _plan(caller: Caller, change: Change, now: int) -> Reversal:
    memos = caller.store.memos
    touched = memos.touched_by(change.id)
    moves = [(memo, _undone(memo, memos.history(memo.id), change, now)) for memo in touched]
    for before, after in moves:
        if before.state.status is Status.CURRENT:
            caller.require_may_alter(before)
        if before.is_withheld and not after.is_withheld:
            raise Refused(f"That would release {after.id} from quarantine. Release it instead.")
        comes_back = after.is_current(now) and not before.is_current(now)
        if comes_back and change.action is not Action.CONSOLIDATE:
            _refuse_duplicate(caller, after, touched, now)
    return Reversal(change, moves)


def _refuse_duplicate(caller: Caller, memo: Memo, touched: list[Memo], now: int) -> None:
    """Refuse to bring a memo back if another has come to say the same meanwhile."""
    state, filters = memo.state, caller.here._replace(project=memo.state.project)
    for other in caller.store.memos.duplicates(fingerprint(memo), filters, now):
        is_alike = (other.state.project, other.state.due) == (state.project, state.due)
        if is_alike and other.package == memo.package and other not in touched:
            raise Refused(f"{other.id} now says the same as {memo.id}. Nothing to restore.")


def _undone(memo: Memo, history: list[StateChange], change: Change, now: int) -> Memo:
    at = [entry.change.id for entry in history].index(change.id)
    left = history[at].state
    if (memo.state.status, memo.state.replaced_by) != (left.status, left.replaced_by):
        raise Refused(
            f"{memo.id} has been {_since(memo)} since that change. Revert {memo.id} first."
        )
    return memo._replace(state=_restored(memo.state, history[at - 1].state if at else None, now))


def _since(memo: Memo) -> str:
    return "restored" if memo.state.status is Status.CURRENT else memo.state.status


def _restored(state: State, earlier: State | None, now: int) -> State:
    """Return the state after an undo.

    The past stays as believed, so a memo holds again from now.
    """
    if earlier is None:
        return state.ended(Status.REVERTED, now)
    if earlier.status is state.status:
        if earlier.spell == state.spell:
            return earlier
        return earlier._replace(valid_from=state.valid_from, spell=state.spell)
    if {Status.ARCHIVED, Status.QUARANTINED} & {earlier.status, state.status}:  # No break in time.
        return earlier
    if earlier.status is Status.CURRENT:
        return earlier._replace(valid_from=now, spell=state.spell + 1)
    return state.ended(earlier.status, now)._replace(replaced_by=earlier.replaced_by)
