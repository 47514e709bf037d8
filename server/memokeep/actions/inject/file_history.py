"""Finding the commits that explain a file, for an agent that is about to edit it."""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import caveats, outdated
from memokeep.memo import COMMIT_KEY, Memo
from memokeep.rules import subjects
from memokeep.rules.subjects.stretches import is_reply

_MOST_SHOWN, _MOST_CHECKED = 2, 4
_MOST_COMPARED = 50
# Where a file has no more notes than this, each of them is taken to be about the whole file.
_FEW_NOTES, _FEW_FILES = 3, 4
_LEAST_SHARED = 7.0  # More than one rare word, in common with the edit and the prompt.


def explaining(caller: Caller, path: str, edit: str) -> list[Memo]:
    """Return the notes of the commits that bear on an edit to a file, the best first."""
    filters, now = caller.here._replace(injectable=True), clock.now()
    notes = caller.store.notes.keyed(COMMIT_KEY, filters, now, holding=path)
    notes = [note for note in notes if path in note.files][:_MOST_COMPARED]
    if not notes:
        return []
    turns = caller.store.turns.of(caller.origin.conversation, caller.here, now, 1)
    asked = [subjects.subject_of(turn.content) for turn in turns if not is_reply(turn)]
    task = subjects.subject_of(edit).union(*asked) - subjects.subject_of(path)
    shared = {note.id: subjects.weight(subjects.subject_of(note.content) & task) for note in notes}
    fitting = [
        note
        for note in notes
        if shared[note.id] >= _LEAST_SHARED
        or (len(notes) <= _FEW_NOTES and len(note.files) <= _FEW_FILES)
    ]
    fitting.sort(key=lambda note: -shared[note.id])
    memos = outdated.lately_changed(caller)
    shown: dict[str, Memo] = {}  # By their text, which a cherry-pick repeats.
    for note in fitting[:_MOST_CHECKED]:
        if not (memos.brings_back(note.content) or caveats.is_on_other_branch(caller, note)):
            shown.setdefault(note.content, note)
    return list(shown.values())[:_MOST_SHOWN]
