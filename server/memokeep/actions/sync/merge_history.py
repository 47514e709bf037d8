"""Merging two histories of one memo, so that stores which swap them in any order come to agree.

The result holds every step of both. Two orders of the same steps are decided by their ids.
"""

from collections.abc import Sequence
from itertools import takewhile

from memokeep.memo import Action, StateChange

# These say nothing of whether a memo holds, so they never bring back one that has ended.
_MINOR = (Action.PIN, Action.UNPIN, Action.CONFIRM, Action.REJECT, Action.SCHEDULE, Action.MOVE)


def ids(steps: Sequence[StateChange]) -> list[str]:
    return [step.change.id for step in steps]


def merged(ours: Sequence[StateChange], theirs: Sequence[StateChange]) -> list[StateChange]:
    """Clocks are consulted only where each side has steps that the other never saw."""
    known = {step.change.id: step for step in (*theirs, *ours)}
    if whole := [ids(steps) for steps in (ours, theirs) if set(ids(steps)) == known.keys()]:
        return [known[key] for key in dict.fromkeys(min(whole))]
    pairs = zip(ids(ours), ids(theirs), strict=False)
    shared = [key for key, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    found = [known[key] for key in shared]
    for step in _by_time(*([known[k] for k in ids(s)[len(shared) :]] for s in (ours, theirs))):
        if step in found:
            continue
        would_revive = found and step.state.status is not found[-1].state.status
        found.insert(len(found) - bool(would_revive and step.change.action in _MINOR), step)
    return found


def successors(steps: Sequence[StateChange]) -> list[str]:
    """The memos that have replaced this one and were not taken back. More than one is a fork."""
    undone = {change.undoes for change, _ in steps}
    named = (state.replaced_by for change, state in steps if change.id not in undone)
    return list(dict.fromkeys(filter(None, named)))


def _by_time(one: list[StateChange], other: list[StateChange]) -> list[StateChange]:
    """Each side keeps its own order."""
    found = []
    while one and other:
        found.append(min(one, other, key=lambda s: (s[0].change.at, s[0].change.id)).pop(0))
    return [*found, *one, *other]
