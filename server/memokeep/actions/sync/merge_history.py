"""Merging two histories of one memo, so that stores which swap them in any order come to agree.

The result holds every change of both. Two orders of the same changes are decided by their ids.
"""

from collections.abc import Sequence
from itertools import takewhile

from memokeep.memo import Action, StateChange

# These say nothing of whether a memo holds, so they never bring back one that has ended.
_MINOR = (Action.PIN, Action.UNPIN, Action.CONFIRM, Action.REJECT, Action.SCHEDULE, Action.MOVE)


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
