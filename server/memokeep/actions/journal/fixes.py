"""Learning which command gets past an error, and finding it again when the error recurs.

A failure waits in a small file until a changed form of its command succeeds. Then the error's
signature and that command become a note.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, paths
from memokeep.actions.caller import Caller
from memokeep.actions.journal import record, session_state
from memokeep.memo import FIX_KEY, KEPT, TAKEN_BACK, Draft, Memo, MemoType, Source, id_for
from memokeep.rules import failures, turns
from memokeep.settings import Choices
from memokeep.system import files

_WAITS = 1800 * clock.SECOND
_MOST_WAITING = 5
# Stored notes are split at this, so it can never be reworded.
_THEN_WORKED = "\nThe command that then worked: "


class Failure(NamedTuple):
    """A command that has failed, with its credentials masked."""

    command: str
    signature: str
    at: int


def is_on_record(caller: Caller, choices: Choices) -> bool:
    """Tell whether the journal keeps what the agent does in this conversation now."""
    conversation = caller.origin.conversation
    is_kept = turns.AGENT in record.journaled_speakers(choices, caller.project)
    return (
        bool(conversation)
        and is_kept
        and not session_state.privacy_state(caller.home, conversation)
    )


def note_failure(caller: Caller, command: str, signature: str) -> None:
    """Keep a failure until a changed form of its command succeeds."""
    if failures.programs_run(command):
        failure = Failure(failures.masked(command), signature, clock.now())
        others = [each for each in _waiting(caller) if each[:2] != failure[:2]]
        _save(caller, [*others, failure][-_MOST_WAITING:])


def note_success(caller: Caller, command: str) -> None:
    """Store a command as the fix of each failure that it is a changed form of."""
    command, waiting = failures.masked(command), _waiting(caller)
    if failures.may_edit(command):
        waiting = []
    mended = [
        each for each in waiting if failures.is_changed_form(each.command, command, each.signature)
    ]
    rerun = [each for each in waiting if failures.is_same(each.command, command)]
    _save(caller, [each for each in waiting if each not in (*mended, *rerun)])
    # If this very command has met an error too, something else has mended that one.
    for signature in {each.signature for each in mended} - {each.signature for each in rerun}:
        _store(caller.as_source(Source.AGENT), signature, command)


def find_fix(caller: Caller, signatures: Sequence[str], command: str) -> Memo | None:
    """Return the note for the first known error, unless its command is the one that just failed."""
    if not caller.project.keeps_journal:
        return None
    filters, now = caller.here._replace(injectable=True, archived=True), clock.now()
    for signature in signatures:
        ids = caller.store.memos.with_key(_key(signature), filters, now)[:1]
        for note in caller.store.memos.get(ids).values():
            worked = note.content.partition(_THEN_WORKED)[2]
            if not failures.is_same(worked, failures.masked(command)):
                return note
    return None


def _store(caller: Caller, signature: str, command: str) -> None:
    from memokeep.actions.write import policies  # Late, since most commands mend nothing.
    from memokeep.actions.write.append import append

    text = f"{signature}{_THEN_WORKED}{command.strip()}"
    about = {"sessionId": caller.origin.conversation}
    draft = Draft(text, MemoType.NOTE, metadata=about, key=_key(signature))
    with caller.store.writing(durable=False):
        ids = caller.store.memos.with_key(
            draft.key, caller.here._replace(retired=True), clock.now()
        )
        versions = caller.store.memos.get(ids).values()
        if any(e.content == text and e.state.status in (*KEPT, *TAKEN_BACK) for e in versions):
            return
        old = next((each for each in versions if each.state.status in KEPT), None)
        append(caller, draft, old, policies.IMPORTED_IN_SEQUENCE)


def _key(signature: str) -> str:
    return FIX_KEY + id_for(signature)


def _waiting(caller: Caller) -> list[Failure]:
    with suppress(OSError, ValueError, TypeError):
        listed = json.loads(files.read_text(_path(caller)).partition("\n")[2])
        return [each for each in map(Failure._make, listed) if clock.now() - each.at < _WAITS]
    return []


def _save(caller: Caller, waiting: Sequence[Failure]) -> None:
    """Write the failures below a line of their words, which the tool hook's prefilter reads."""
    if not waiting:
        session_state.drop_failures(caller.home, caller.origin.conversation)
        return
    commands = (command for each in waiting for command in failures.programs_run(each.command))
    words = {
        os.path.basename(word) for command in commands if command[0] != "cd" for word in command
    }
    needles = " ".join(sorted(word for word in words if word[:1].isalpha() and word.isprintable()))
    files.write_whole(_path(caller), f"{needles}\n{json.dumps(waiting)}", durable=False)


def _path(caller: Caller) -> str:
    return paths.conversation_file(caller.home, caller.origin.conversation, "failures")
