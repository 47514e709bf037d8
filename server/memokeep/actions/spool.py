"""Captures that could not reach the store. Each waits in a file, and is applied exactly once."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, files
from memokeep.actions.caller import Caller
from memokeep.actions.projects import project_of
from memokeep.errors import Refused
from memokeep.memo import Draft, MemoType, Origin, Source, new_id
from memokeep.search import keyword
from memokeep.templates import notices


class _Entry(NamedTuple):
    folder: str
    namespace: str
    origin: Origin
    draft: Draft


def keep(home: str, folder: str, namespace: str, origin: Origin, draft: Draft) -> None:
    """Set a screened draft aside. Raises OSError if even that fails."""
    draft = draft._replace(id=new_id(), said_at=clock.now())
    entry = {"folder": folder, "namespace": namespace, "origin": origin, "draft": draft._asdict()}
    name = f"{draft.said_at}-{draft.id}.json"
    files.write_whole(os.path.join(home, "spool", name), json.dumps(entry))


def waiting(home: str) -> list[str]:
    return [path for path in _files(home) if path.endswith(".json")]


def debris(home: str) -> list[str]:
    """Entries that were cut off or cannot be read. They may hold a memo's text."""
    return [path for path in _files(home) if not path.endswith(".json")]


def drain(caller: Caller) -> int:
    """Store what waits, oldest first, and say how many. Raises if the store still refuses."""
    applied = 0
    for path in waiting(caller.home):
        with suppress(FileNotFoundError):  # Another process got there first.
            try:
                entry = _read(path)
            except (ValueError, KeyError, TypeError, AttributeError):
                os.replace(path, path + ".unreadable")
            else:
                applied += _apply(caller, entry)
                os.remove(path)
    return applied


def _files(home: str) -> list[str]:
    folder = os.path.join(home, "spool")
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def _read(path: str) -> _Entry:
    fields = json.loads(files.read_text(path))
    # A newer version sharing this home may have written fields that this one lacks.
    draft = Draft(**{key: value for key, value in fields["draft"].items() if key in Draft._fields})
    source, *way = fields["origin"][: len(Origin._fields)]
    draft = draft._replace(type=MemoType(draft.type))
    return _Entry(fields["folder"], fields["namespace"], Origin(Source(source), *way), draft)


def _apply(caller: Caller, entry: _Entry) -> bool:
    from memokeep.actions import trouble
    from memokeep.actions.remember import remember

    store, (folder, namespace, origin, draft) = caller.store, entry
    speaker = Caller(
        store, caller.home, namespace, project_of(store, folder), folder, origin, keyword.find
    )
    with store.writing():
        # The id was chosen when it was spooled, so a crash before the file goes cannot double it.
        memo_id = draft.id or ""
        if store.memos.get([memo_id]) or store.erasures.holds(namespace, memo_id):
            return False
        try:
            remember(speaker, draft)
        except Refused as error:
            message = notices.WAS_LOST.format(when=clock.minute(draft.said_at or 0), cause=error)
            trouble.log(caller.home, message)
            trouble.leave_for_next_start(caller.home, message)
            return False
    return True
