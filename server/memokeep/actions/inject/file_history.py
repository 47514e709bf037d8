"""Finding the commits that explain a file, for an agent that is about to edit it."""

import os
from contextlib import suppress

from memokeep import clock, paths
from memokeep.actions.caller import Caller
from memokeep.actions.read import ordering
from memokeep.memo import COMMIT_KEY, Filter, Memo
from memokeep.rules import subjects
from memokeep.rules.subjects.stretches import is_reply
from memokeep.system import files

_MOST_SHOWN = 2
_MOST_COMPARED = 50
# Where a file has no more notes than this, each of them is taken to be about the whole file.
_FEW_NOTES, _FEW_FILES = 3, 4
_LEAST_SHARED = 7.0  # More than one rare word, in common with the edit and the prompt.


def explaining(caller: Caller, path: str, edit: str) -> list[Memo]:
    """Return the notes of the commits that bear on an edit to a file, the best first."""
    filters, now = caller.here._replace(injectable=True), clock.now()
    notes = caller.store.notes.keyed(COMMIT_KEY, filters, now, holding=path)
    notes = [note for note in notes if path in _files(note)][:_MOST_COMPARED]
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
        or (len(notes) <= _FEW_NOTES and len(_files(note)) <= _FEW_FILES)
    ]
    fitting.sort(key=lambda note: -shared[note.id])
    memos = ordering.lately_changed(caller)
    return [note for note in fitting[:_MOST_SHOWN] if not memos.brings_back(note.content)]


def publish(caller: Caller) -> None:
    """List the files that have commits, for the tool hook to check before it opens the store."""
    notes = caller.store.notes.keyed(COMMIT_KEY, Filter.everything(caller.namespace), clock.now())
    names = {os.path.basename(path) for note in notes for path in _files(note)}
    listed = {paths.digest(name) for name in names}
    path = paths.file_history_file(caller.home)
    with suppress(OSError):
        listed.update(files.read_text(path).split())  # Other namespaces' files.
    files.write_whole(path, "".join(f"{each}\n" for each in sorted(listed)), durable=False)


def _files(note: Memo) -> list[str]:
    listed = note.metadata.get("files")
    return [str(path) for path in listed] if isinstance(listed, list) else []
