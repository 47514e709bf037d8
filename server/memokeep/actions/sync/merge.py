"""Taking in the versions of the person's other machines."""

from collections.abc import Container, Iterable
from itertools import combinations

from memokeep import clock
from memokeep.actions import spool
from memokeep.actions.caller import Caller
from memokeep.actions.erase import erase
from memokeep.actions.sync import merge_history
from memokeep.actions.transfer.versions import (
    ImportOutcome,
    Version,
    local_project,
    outcome_of,
    validate_version,
)
from memokeep.actions.write import corrections, policies
from memokeep.actions.write.insert import Skipped, insert_memo
from memokeep.errors import Refused
from memokeep.memo import Action, Change, Memo, StateChange, Status, id_for
from memokeep.store.erasures import Tombstone


def merge(caller: Caller, version: Version) -> ImportOutcome:
    """Call inside a write. The folder is the person's own, so its word on who said what counts."""
    store, memo = caller.store, version.memo
    if known := store.memos.get([memo.id]).get(memo.id):
        if (known.namespace, known.content) != (memo.namespace, memo.content):
            return ImportOutcome.KNOWN
        if (known.type, known.tags, known.context) != (memo.type, memo.tags, memo.context):
            raise Refused("Only its text can be edited. Undo the other edits, or delete the file.")
        store.occurrences.add(memo.id, version.occurrences)
        return _catch_up(caller, known, version)
    memo, steps, place, conflicts, *_ = validate_version(version)
    project = local_project(caller, place).id if place else None
    there = caller.in_scope(caller.namespace, project)
    try:
        insert_memo(there, memo, _placed(steps, project), policies.SYNC, conflicts=conflicts)
    except Skipped as skipped:
        return outcome_of(skipped)
    store.occurrences.add(memo.id, version.occurrences)
    return outcome_of(memo)


def versions_from_edit(caller: Caller, version: Version) -> list[Version]:
    """A file whose text was changed by hand, as the replacement that every machine makes of it."""
    old, now = version.memo, clock.now()
    known = caller.store.memos.get([old.id]).get(old.id)
    # A formatter touches every file, and must not bring back what was erased or has ended.
    if caller.store.erasures.namespace_of(old.id) is not None:
        return []
    if old.state.status is not Status.CURRENT:
        if not known:
            raise Refused("It was edited though out of use. Delete it, and it is written again.")
        return [version._replace(memo=known)]
    new_id = id_for("edit", old.id, old.content)
    change = Change(id_for("change", new_id), Action.REPLACE, now, caller.origin)
    last = version.steps[-1].state
    state = last._replace(status=Status.CURRENT, valid_from=now, valid_to=None, replaced_by=None)
    new = old._replace(id=new_id, said_at=now, origin=caller.origin, state=state)
    found = [Version(new, [StateChange(change, state)], version.place)]
    if known:
        ended = StateChange(change, last.replaced(new_id, now))
        found.append(version._replace(memo=known, steps=[*version.steps, ended]))
    return found


def flag_conflicts(caller: Caller, memo_id: str, seen_there: Container[str]) -> int:
    """Raise the conflicts that a merge has brought about, and count them. Call inside a write."""
    store, now = caller.store, clock.now()
    memo = store.memos.get([memo_id])[memo_id]
    heads = {
        store.memos.head(key) for key in merge_history.successors(store.memos.history(memo_id))
    }
    pairs = set(combinations(sorted(heads | ({memo_id} if memo.is_current(now) else set())), 2))
    if memo.is_current(now):  # It may disagree with what was said here, unknown to its author.
        there = caller.in_scope(caller.namespace, memo.state.project or caller.project.id)
        others = corrections.find_by_wording(there, memo).all_memos
        pairs |= {(memo_id, other.id) for other in others if other.id not in seen_there}
    return sum(store.conflicts.add(*pair) for pair in pairs)


def apply_erasures(caller: Caller, marks: Iterable[Tombstone]) -> int:
    """Repeat another machine's erasures, and say how many versions went."""
    store, gone = caller.store, []
    for mark in (each for each in marks if store.erasures.namespace_of(each.memo) is None):
        if not (memo := store.memos.get([mark.memo]).get(mark.memo)):
            with store.writing():
                store.erasures.add([mark])
                caller.audit("import erasures", mark.memo)
        elif memo.namespace == caller.namespace:
            spool.drain(caller)
            gone += (its := erase.delete(caller, memo.id))
            with store.writing():  # Or what was said anew since then would be turned away.
                store.erasures.backdate([each.id for each in its], mark.at)
    return len(erase.finish_erasure(caller, gone).ids) if gone else 0


def _catch_up(caller: Caller, known: Memo, version: Version) -> ImportOutcome:
    ours = caller.store.memos.history(known.id)
    order = merge_history.ids(merge_history.merged(ours, version.steps))
    if known.suspicion or order == merge_history.ids(ours):
        return ImportOutcome.KNOWN
    validate_version(version)
    project = known.state.project or (version.place and local_project(caller, version.place).id)
    new = {s.change.id: s for s in version.steps if s.change.id not in merge_history.ids(ours)}
    for change, state in _placed(new.values(), project):
        caller.in_scope(caller.namespace, project).record(change, [(known.id, state)])
    steps = {step.change.id: step for step in caller.store.memos.history(known.id)}
    if list(steps) != order:
        caller.store.memos.reorder(known.id, [steps[key] for key in order])
        caller.audit("merge histories", known.id)
    return ImportOutcome.UPDATED


def _placed(steps: Iterable[StateChange], project: str | None) -> list[StateChange]:
    """Put this machine's id for the project into each state that is not global."""
    return [
        StateChange(change, state if state.project is None else state._replace(project=project))
        for change, state in steps
    ]
