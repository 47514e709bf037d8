"""Keeping track of which files of Claude Code's auto memory have been imported."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from memokeep import claude_setup, clock
from memokeep.actions.caller import Caller
from memokeep.claude_setup import topic_key
from memokeep.memo import Source, id_for

_EXCLUDED = "excluded"  # In place of a stamp: the file is never taken in again.
_STAMP_FORMAT = 2  # Raising it has every file read once more.


class FolderChanges(NamedTuple):
    """How a folder of auto memory differs from when it was last seen."""

    written: dict[str, str]  # The stamp of each new or edited file, by its name in the folder.
    deleted: list[str]  # The keys of the topics whose files are gone.


def changes(caller: Caller, folder: str) -> FolderChanges:
    """Compare a folder with how it stood when last seen. A missing folder has deleted nothing."""
    seen, stamps = _seen(caller, folder), {}
    try:
        os.listdir(folder)  # A folder that cannot be read must not pass for an empty one.
        for name in claude_setup.markdown_files(folder):
            stat = os.stat(os.path.join(folder, name))
            stamps[name] = f"{stat.st_mtime_ns} {stat.st_size} {_STAMP_FORMAT}"
    except OSError:
        return FolderChanges({}, [])
    written = {n: s for n, s in stamps.items() if seen.get(topic_key(n)) not in (s, _EXCLUDED)}
    return FolderChanges(written, sorted(seen.keys() - set(map(topic_key, stamps))))


def mark_seen(caller: Caller, folder: str, name: str, stamp: str) -> None:
    """Record a file's stamp, so that it is imported again only once it changes."""
    with caller.store.writing():
        _save(caller, folder, _seen(caller, folder) | {topic_key(name): stamp})


def topic_id(folder: str, key: str) -> str:
    """Return the name of a file of auto memory, which is the same from every project."""
    return id_for(os.path.realpath(folder), key)


def exclude(caller: Caller, folder: str, name: str) -> None:
    """Keep a file that was written off the record from every import, until it is deleted."""
    with caller.store.writing():
        mark_seen(caller, folder, name, _EXCLUDED)
        caller.store.key_values.put(_exclusion_key(topic_id(folder, topic_key(name))), clock.now())


def is_excluded(caller: Caller, topic: str) -> bool:
    """Tell whether a file, given by its `topic_id`, was written off the record."""
    return caller.store.key_values.get(_exclusion_key(topic)) is not None


def _exclusion_key(topic: str) -> str:
    return f"excluded-topic {topic}"


def forget_deleted(caller: Caller, folder: str, key: str) -> None:
    """Forget the memo of a deleted topic, unless the person has since replaced its text."""
    from memokeep.actions.edit.forget import forget

    store = caller.store
    with store.writing():
        for memo in store.memos.get(store.memos.with_key(key, caller.here, clock.now())).values():
            if memo.origin.source is Source.IMPORT and not memo.state.pinned:
                forget(caller, memo.id)
        store.key_values.delete(_exclusion_key(topic_id(folder, key)))
        _save(caller, folder, {k: s for k, s in _seen(caller, folder).items() if k != key})


def _seen(caller: Caller, folder: str) -> dict[str, str]:
    with suppress(ValueError):
        return dict(json.loads(caller.store.key_values.get(_stamps_key(caller, folder)) or "{}"))
    return {}


def _save(caller: Caller, folder: str, stamps: dict[str, str]) -> None:
    caller.store.key_values.put(_stamps_key(caller, folder), clock.now(), json.dumps(stamps))


def _stamps_key(caller: Caller, folder: str) -> str:
    return f"auto-memory {id_for(caller.namespace, caller.project.id, os.path.realpath(folder))}"
