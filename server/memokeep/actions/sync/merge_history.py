"""Merging two histories of one memo, so that stores which swap them in any order come to agree.

The result holds every change of both. Two orders of the same changes are decided by their ids.
"""

from collections.abc import Sequence
from itertools import takewhile

from memokeep.memo import AUTOMATIC, Action, Change, StateChange, Status, id_for

# These say nothing of whether a memo holds, so they never bring back one that has ended.
_MINOR = (Action.PIN, Action.UNPIN, Action.CONFIRM, Action.REJECT, Action.SCHEDULE, Action.MOVE)
# The fields of a state that two machines can change side by side, with the change that sets each.
_ACTION_BY_FIELD = {
    "pinned": Action.PIN,
    "trust": Action.CONFIRM,
    "project": Action.MOVE,
    "due": Action.SCHEDULE,
    "valid_from": Action.SCHEDULE,
    "valid_to": Action.SCHEDULE,
}


def ids(history: Sequence[StateChange]) -> list[str]:
    """List the ids of a history's changes."""
    return [entry.change.id for entry in history]


def merged(ours: Sequence[StateChange], theirs: Sequence[StateChange]) -> list[StateChange]:
    """Merge two histories. Clocks count only where each side has changes that the other lacks."""
    by_id = {entry.change.id: entry for entry in (*theirs, *ours)}
    our_ids, their_ids = ids(ours), ids(theirs)
    if complete := [side for side in (our_ids, their_ids) if set(side) == by_id.keys()]:
        return [by_id[key] for key in dict.fromkeys(min(complete))]
    pairs = zip(our_ids, their_ids, strict=False)
    history = [by_id[key] for key, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    our_rest = [by_id[key] for key in our_ids[len(history) :]]
    their_rest = [by_id[key] for key in their_ids[len(history) :]]
    for entry in _by_time(our_rest, their_rest):
        if entry in history:
            continue
        changes_status = history and entry.state.status is not history[-1].state.status
        if changes_status and entry.change.action in _MINOR:
            history.insert(-1, entry)
        else:
            history.append(entry)
    return history


def lost_changes(
    ours: Sequence[StateChange], theirs: Sequence[StateChange], history: Sequence[StateChange]
) -> StateChange | None:
    """Return a change that restores what one side set and the merged history has lost, if anything.

    A state is recorded whole, so a confirmation on one machine would undo a pin on the other.
    """
    our_ids, their_ids = set(ids(ours)), set(ids(theirs))
    shared_ids = our_ids & their_ids
    shared = [entry.state for entry in history if entry.change.id in shared_ids]
    if shared_ids in (our_ids, their_ids) or not shared:
        return None
    base, last, ends = shared[-1], history[-1].state, (ours[-1].state, theirs[-1].state)
    if {(state.status, state.spell) for state in (base, last, *ends)} != {
        (Status.CURRENT, base.spell)
    }:
        return None
    lost = {
        field: getattr(end, field)
        for field in _ACTION_BY_FIELD
        for end in ends
        if getattr(end, field) != getattr(base, field) == getattr(last, field)
    }
    if not lost:
        return None
    action = Action.UNPIN if lost.get("pinned") is False else _ACTION_BY_FIELD[next(iter(lost))]
    at = max(entry.change.at for entry in history) + 1
    # The id follows from both sides, so two machines that merge the same make the same change.
    change_id = id_for("merge", *sorted(" ".join(ids(side)) for side in (ours, theirs)))
    return StateChange(Change(change_id, action, at, AUTOMATIC), last._replace(**lost))


def successors(history: Sequence[StateChange]) -> list[str]:
    """List the memos that replaced this one, less those taken back. More than one is a fork."""
    undone = {change.undoes for change, _ in history}
    named = (state.replaced_by for change, state in history if change.id not in undone)
    return list(dict.fromkeys(filter(None, named)))


def _by_time(one: list[StateChange], other: list[StateChange]) -> list[StateChange]:
    """Interleave two lists by time. Each keeps its own order, whatever its clock said."""
    found = []
    while one and other:
        earlier = min(one, other, key=lambda side: (side[0].change.at, side[0].change.id))
        found.append(earlier.pop(0))
    return [*found, *one, *other]
