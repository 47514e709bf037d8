"""Captures that could not reach the store. Each waits in a file, and is applied exactly once."""

import json
import os
from contextlib import suppress
from typing import Any

from memokeep import clock, files
from memokeep.actions.caller import Caller
from memokeep.actions.projects import project_of
from memokeep.errors import Refused
from memokeep.memo import Draft, MemoType, Origin, Source, new_id


def keep(home: str, folder: str, namespace: str, origin: Origin, draft: Draft) -> None:
    """Set a screened draft aside. Raises OSError if even that fails."""
    draft = draft._replace(id=new_id(), said_at=clock.now())
    entry = {"folder": folder, "namespace": namespace, "origin": origin, "draft": draft._asdict()}
    name = f"{draft.said_at}-{draft.id}.json"
    files.write_whole(os.path.join(home, "spool", name), json.dumps(entry))


def waiting(home: str) -> list[str]:
    folder = os.path.join(home, "spool")
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [os.path.join(folder, name) for name in names if name.endswith(".json")]


def drain(caller: Caller) -> int:
    """Store what waits, oldest first, and say how many. Raises if the store still refuses."""
    applied = 0
    for path in waiting(caller.home):
        with suppress(FileNotFoundError):  # Another process got there first.
            try:
                applied += _apply(caller, json.loads(files.read_text(path)))
            except (ValueError, KeyError, TypeError):
                os.replace(path, path + ".unreadable")
            else:
                os.remove(path)
    return applied


def _apply(caller: Caller, entry: Any) -> bool:
    from memokeep.actions.remember import remember

    store, namespace, (source, *way) = caller.store, entry["namespace"], entry["origin"]
    draft = Draft(**entry["draft"])._replace(type=MemoType(entry["draft"]["type"]))
    memo_id, origin = entry["draft"]["id"], Origin(Source(source), *way)
    project = project_of(store, entry["folder"])
    speaker = caller._replace(namespace=namespace, project=project, origin=origin)
    with store.writing():
        # The id was chosen when it was spooled, so a crash before the file goes cannot double it.
        if store.memos.get([memo_id]) or store.memos.was_erased(namespace, memo_id):
            return False
        try:
            remember(speaker, draft)
        except Refused:  # The project has turned out to be switched off.
            return False
    return True
