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
    """What reverting by an id, a description or "that" might do, and whether just one fits."""
    changes, sure = _meant(caller, what)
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
        undone = _named(caller, target)
        change = caller.change(Action.REVERT, undone.id)
        reversal = _plan(caller, undone, change.at)
        states = [(after.id, after.state) for _, after in reversal.moves]
        caller.record(change, states)
    return reversal


def made_since(caller: Caller, memo_id: str, moment: int) -> Change | None:
    """The memo's last change, if this caller made it at that moment or later."""
    change = caller.store.memos.history(memo_id)[-1].change
    return change if change.at >= moment and change.origin == caller.origin else None


def _meant(caller: Caller, what: str) -> tuple[list[Change], bool]:
    if as_id(what):
        return [_named(caller, what)], True
    if resolve.means_latest(what):
        return [_last_standing(caller)], True
    memos, meant = caller.store.memos, resolve.resolve(caller, what, retired=True)
    latest = (
        max(
            (memos.history(each.id)[-1].change for each in memos.lineage(memo.id)),
            key=lambda c: c.at,
        )
        for memo in meant.memos
    )
    changes = list(dict.fromkeys(latest))  # Versions of one memo count as one.
    return changes, meant.sure or len(changes) == 1 < len(meant.memos)


def _named(caller: Caller, target: str) -> Change:
    memos, change_id = caller.store.memos, as_id(target) or ""
    touched = [memo for memo in memos.touched_by(change_id) if memo.namespace == caller.namespace]
    memo = touched[-1] if touched else caller.memo_even_if_off(target)
    steps = memos.history(memo.id)
    if steps[-1].change.action is not Action.FORGET:  # What can always be done can be undone.
        caller.memo(memo.id)
    if not touched:
        return steps[-1].change
    for change in (steps[-1].change, _standing(steps)):
        if change and change.id == change_id:
            return change
    raise Refused("That change was undone already, or another came after it. Look at it again.")


def _last_standing(caller: Caller) -> Change:
    """Reverting "that" again and again walks back through this project's changes."""
    memos, here = caller.store.memos, caller.project.id
    for change in memos.changes(caller.here, clock.now(), _CHANGES_LOOKED_BACK, made_in=here):
        touched = memos.touched_by(change.id, 1)
        if touched and _standing(memos.history(touched[-1].id)) == change:
            return change
    raise Refused("There is no change to revert in this project. Name a memo by its id.")


def _standing(steps: list[StateChange]) -> Change | None:
    """The last change, other than a revert, that has not been undone."""
    undone: set[str | None] = set()
    for change, _ in reversed(steps):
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
        if before.is_withheld and not after.is_withheld:
            raise Refused(f"That would release {after.id} from quarantine. Release it instead.")
        if (
            after.is_current(now)
            and not before.is_current(now)
            and change.action is not Action.CONSOLIDATE
        ):
            filters = caller.here._replace(project=after.state.project)
            for duplicate in memos.duplicates(fingerprint(after), filters, now):
                is_copy = (duplicate.state.project, duplicate.state.due) == (
                    after.state.project,
                    after.state.due,
                )
                if is_copy and duplicate not in touched:
                    raise Refused(
                        f"{duplicate.id} now says the same as {after.id}. Nothing to restore."
                    )
    return Reversal(change, moves)


def _undone(memo: Memo, steps: list[StateChange], change: Change, now: int) -> Memo:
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
        same_spell = earlier.spell == state.spell
        return (
            earlier
            if same_spell
            else earlier._replace(valid_from=state.valid_from, spell=state.spell)
        )
    if {Status.ARCHIVED, Status.QUARANTINED} & {earlier.status, state.status}:  # No break in time.
        return earlier
    if earlier.status is Status.CURRENT:
        return earlier._replace(valid_from=now, spell=state.spell + 1)
    return state.ended(earlier.status, now)._replace(replaced_by=earlier.replaced_by)
