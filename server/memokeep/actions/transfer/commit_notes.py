"""Keeping the notes of commits in step with a log that can be reverted and rewritten."""

import re
from collections.abc import Container

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.transfer.versions import ImportOutcome
from memokeep.memo import COMMIT_KEY, KEPT, Action, Memo, State, Status

_HASH = "[0-9a-f]{40,64}"  # An export or a sync can bring any key, and this one is passed to git.


def by_hash(caller: Caller) -> dict[str, Memo]:
    """Return the project's notes of commits, in any status."""
    notes = caller.store.notes.keyed(COMMIT_KEY, caller.here._replace(retired=True), clock.now())
    named = {note.key.removeprefix(COMMIT_KEY): note for note in notes}
    return {name: note for name, note in named.items() if re.fullmatch(_HASH, name)}


def follow_log(
    caller: Caller, standing: Container[str], undone: Container[str]
) -> list[ImportOutcome]:
    """Retire the notes of commits that were undone, and restore those that stand again."""
    change = caller.change(Action.KEEP)
    states: list[tuple[str, State]] = []
    for commit_hash, note in by_hash(caller).items():
        if commit_hash in undone and note.state.status in KEPT:
            states.append((note.id, note.state.ended(Status.REMOVED, change.at)))
        elif commit_hash in standing and note.state.status is Status.REMOVED:
            state = note.state._replace(status=Status.CURRENT, valid_from=change.at, valid_to=None)
            states.append((note.id, state._replace(spell=state.spell + 1)))
    if states:
        with caller.store.writing():
            caller.record(change, states)
    return [
        ImportOutcome.REMOVED if state.status is Status.REMOVED else ImportOutcome.UPDATED
        for _, state in states
    ]
