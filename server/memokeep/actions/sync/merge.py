"""Merging what the person's other machines wrote to a synced folder into this store."""

from collections.abc import Container, Iterable
from itertools import combinations

from memokeep import clock
from memokeep.actions import spool
from memokeep.actions.caller import Caller
from memokeep.actions.edit.consolidate import merge_key
from memokeep.actions.erase import erase
from memokeep.actions.sync import merge_history
from memokeep.actions.transfer.versions import (
    ImportOutcome,
    Version,
    local_project,
    outcome_of,
    validate_version,
)
from memokeep.actions.write import corrections, occurrences, policies
from memokeep.actions.write.build import TRUST, fingerprint
from memokeep.actions.write.insert import Skipped, check_policy, insert_memo
from memokeep.errors import Refused
from memokeep.memo import (
    AUTOMATIC,
    STANDING,
    Action,
    Change,
    Memo,
    MemoType,
    StateChange,
    Status,
    id_for,
)
from memokeep.store.erasures import Tombstone


def merge(caller: Caller, version: Version) -> ImportOutcome:
    """Add a version, or merge its history with ours. Call inside a write.

    The folder is the person's own, so it is believed about who said what.
    """
    store, memo = caller.store, version.memo
    if known := store.memos.get([memo.id]).get(memo.id):
        if (known.namespace, known.content) != (memo.namespace, memo.content):
            return ImportOutcome.KNOWN
        if (known.type, known.tags, known.context) != (memo.type, memo.tags, memo.context):
            raise Refused("Only its text can be edited. Undo the other edits, or delete the file.")
        store.occurrences.add(memo.id, version.occurrences)
        return _catch_up(caller, known, version)
    try:
        check_policy(caller, memo, policies.SYNC)  # An erased memo must not create its project.
        memo, history, ref, conflicts, *_ = validate_version(version)
        project = local_project(caller, ref).id if ref else None
        there = caller.in_scope(caller.namespace, project)
        insert_memo(there, memo, _in_project(history, project), policies.SYNC, conflicts=conflicts)
    except Skipped as skipped:
        return outcome_of(skipped)
    store.occurrences.add(memo.id, version.occurrences)
    return outcome_of(memo)


def versions_from_edit(caller: Caller, version: Version) -> list[Version]:
    """Turn a file whose text was edited by hand into a replacement, the same on every machine."""
    old, now = version.memo, caller.now()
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
    last = version.history[-1].state
    state = last._replace(status=Status.CURRENT, valid_from=now, valid_to=None, replaced_by=None)
    new = old._replace(id=new_id, said_at=now, origin=caller.origin, state=state)
    found = [Version(new, [StateChange(change, state)], version.project)]
    if known:
        ended = StateChange(change, last.replaced(new_id, now))
        found.append(version._replace(memo=known, history=[*version.history, ended]))
    return found


def merge_duplicates(caller: Caller, memo_id: str) -> None:
    """Make one memo of a fact that was told on several machines. Call inside a write.

    Which copy is kept depends only on what never changes, or two machines could each retire the
    copy that the other keeps. It takes over the others' pin and trust.
    """
    memos, now = caller.store.memos, clock.now()
    memo = memos.get([memo_id])[memo_id]
    if memo.type not in STANDING or not memo.is_current(now):
        return
    there = caller.in_scope(caller.namespace, memo.state.project)
    copies = memos.duplicates(fingerprint(memo), there.here, now)
    copies = [each for each in copies if merge_key(each) == merge_key(memo)] or [memo]
    kept, *others = sorted(copies, key=_precedence)
    for other in others:
        last = [memos.history(each.id)[-1].change for each in (kept, other)]
        change_id = id_for("duplicate", *(each.id for each in last))
        change = Change(change_id, Action.CONSOLIDATE, max(c.at for c in last) + 1, AUTOMATIC)
        there.record(change, [(other.id, other.state.replaced(kept.id, kept.state.valid_from))])
    occurrences.carry_over(caller.store, others, kept)
    trust, pinned = max(m.state.trust for m in copies), any(m.state.pinned for m in copies)
    action = Action.CONFIRM if pinned == kept.state.pinned else Action.PIN
    there.set_state(kept, action, kept.state._replace(trust=trust, pinned=pinned))


def _precedence(memo: Memo) -> tuple[float, int, int, str]:
    """Order copies of a text: the person's first, then the best described, then the earliest."""
    described = sum(map(bool, (memo.tags, memo.context, memo.type is not MemoType.FACT)))
    return -TRUST[memo.origin.source], -described, memo.said_at, memo.id


def flag_conflicts(caller: Caller, memo_id: str, seen_there: Container[str]) -> int:
    """Record the conflicts that a merge has caused, and count them. Call inside a write.

    `seen_there` has the ids in the folder, which the memo's author could know of.
    """
    store, now = caller.store, clock.now()
    memo = store.memos.get([memo_id])[memo_id]
    heads = {
        store.memos.head(key) for key in merge_history.successors(store.memos.history(memo_id))
    }
    if memo.is_current(now):
        heads.add(memo_id)
    pairs = set(combinations(sorted(heads), 2))  # Two machines replaced it differently.
    if memo.is_current(now):  # It may disagree with what was said here, unknown to its author.
        there = caller.in_scope(caller.namespace, memo.state.project or caller.project.id)
        others = corrections.find_by_wording(there, memo).all_memos
        pairs |= {(memo_id, other.id) for other in others if other.id not in seen_there}
    return sum(store.conflicts.add(*pair) for pair in pairs)


def apply_erasures(caller: Caller, tombstones: Iterable[Tombstone]) -> int:
    """Repeat another machine's erasures, and return how many versions were destroyed."""
    store, gone = caller.store, []
    for tombstone in tombstones:
        if store.erasures.namespace_of(tombstone.memo) is not None:
            continue
        if not (memo := store.memos.get([tombstone.memo]).get(tombstone.memo)):
            with store.writing():
                store.erasures.add([tombstone])
                caller.audit("import erasures", tombstone.memo)
        elif memo.namespace == caller.namespace:
            spool.drain(caller)
            deleted = erase.delete(caller, memo.id)
            gone += deleted
            with store.writing():  # Or what was said anew since then would be turned away.
                store.erasures.backdate([each.id for each in deleted], tombstone.at)
    return len(erase.finish_erasure(caller, gone).ids) if gone else 0


def _catch_up(caller: Caller, known: Memo, version: Version) -> ImportOutcome:
    """Merge another machine's history of a memo into ours."""
    ours = caller.store.memos.history(known.id)
    order = merge_history.ids(merge_history.merged(ours, version.history))
    if known.suspicion or order == merge_history.ids(ours):
        return ImportOutcome.KNOWN
    validate_version(version)
    project = known.state.project
    if version.project and not project:
        project = local_project(caller, version.project).id
    new = {s.change.id: s for s in version.history if s.change.id not in merge_history.ids(ours)}
    for change, state in _in_project(new.values(), project):
        caller.in_scope(caller.namespace, project).record(change, [(known.id, state)])
    history = {entry.change.id: entry for entry in caller.store.memos.history(known.id)}
    if list(history) != order:
        caller.store.memos.reorder(known.id, [history[key] for key in order])
        caller.audit("merge histories", known.id)
    theirs = _in_project(version.history, project)
    if restored := merge_history.lost_changes(ours, theirs, [history[key] for key in order]):
        caller.in_scope(caller.namespace, project).record(
            restored.change, [(known.id, restored.state)]
        )
    return ImportOutcome.UPDATED


def _in_project(history: Iterable[StateChange], project: str | None) -> list[StateChange]:
    """Put this machine's id for the project into each state that is not global."""
    return [
        StateChange(change, state if state.project is None else state._replace(project=project))
        for change, state in history
    ]
