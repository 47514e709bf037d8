"""Merging both ways with a folder of memo files.

Nothing is remembered between runs, and a missing file means nothing. So no accident to the folder
can delete a memo: only a file that says so erases one.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memokeep import paths
from memokeep.actions.caller import Caller
from memokeep.actions.sync import merge, merge_history, outgoing
from memokeep.actions.transfer.versions import ImportOutcome, Version
from memokeep.errors import Refused
from memokeep.memo import Memo, is_id
from memokeep.sources import memo_files
from memokeep.sources.memo_files import Filed
from memokeep.store.erasures import Tombstone
from memokeep.system import files

_PER_COMMIT = 50


class Synced(NamedTuple):
    received: Counter[ImportOutcome]
    erased: int
    conflicts: int
    written: int
    kept_home: list[str]  # Suspect memos, which another machine would quarantine.
    exposed: list[str]  # Files with the text of a memo that has since been marked sensitive.
    of_others: int  # Files of other namespaces, which are left alone.
    faults: dict[str, str]  # By path.
    is_new: bool


class _Folder:
    def __init__(self, top: str, namespace: str) -> None:
        self.top, self.of_others = top, 0
        self.found: dict[str, dict[str, list[Filed]]] = defaultdict(dict)  # By id, then path.
        self.faults: dict[str, str] = {}
        self._stamps: dict[str, int] = {}
        for path in _paths(top):
            try:
                self._stamps[path] = os.stat(path).st_mtime_ns
                for filed in memo_files.read(path):
                    if filed.namespace == namespace:
                        self.found[filed.id].setdefault(path, []).append(filed)
                    else:
                        self.of_others += 1
            except (Refused, OSError) as error:
                self.faults[path] = str(error)
                if is_id(memo_id := os.path.basename(path)[:10]):
                    self.found[memo_id].setdefault(path, [])

    def sides(self) -> Iterator[tuple[str, Filed]]:
        for found in self.found.values():
            yield from ((path, filed) for path, sides in found.items() for filed in sides)

    def put(self, path: str, text: str) -> bool:
        """Unless another program has changed it since it was read."""
        with suppress(FileNotFoundError):
            if os.stat(path).st_mtime_ns != self._stamps.get(path):
                return False
        files.write_whole(path, text, durable=False)
        self.faults.pop(path, None)
        return True


def sync(caller: Caller, top: str) -> Synced:
    if is_new := not os.path.isdir(top):
        if os.path.lexists(top) or not os.path.isdir(os.path.dirname(os.path.abspath(top))):
            raise Refused(f"There is no folder at {top}. Mount it or make it. Nothing was changed.")
        os.mkdir(top, 0o700)
    with files.lock(paths.run_file(caller.home, "sync.lock")):
        folder = _Folder(top, caller.namespace)
        marks = [each.version for _, each in folder.sides() if isinstance(each.version, Tombstone)]
        erased = merge.apply_erasures(caller, marks)
        received, conflicts = _receive(caller, folder)
        written, kept_home = _send(caller, folder)
    guarded = outgoing.guarded(caller)
    exposed = [
        path
        for path, filed in folder.sides()
        if isinstance(filed.version, Version) and filed.version.memo.content in guarded
    ]
    left = (kept_home, exposed, folder.of_others, folder.faults)
    return Synced(received, erased, conflicts, written, *left, is_new)


def _paths(top: str) -> Iterator[str]:
    """Syncthing and Dropbox keep old versions in hidden folders."""
    for parent, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        paths = (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (
            p for p in paths if p.endswith(".md") and os.path.isfile(p) and not os.path.islink(p)
        )


def _receive(caller: Caller, folder: _Folder) -> tuple[Counter[ImportOutcome], int]:
    store, changed = caller.store, dict[str, ImportOutcome]()
    waiting = [
        (path, filed.version, filed.is_edited)
        for path, filed in folder.sides()
        if isinstance(filed.version, Version)
    ]
    waiting.sort(key=lambda each: (each[2], each[1].memo.said_at))
    for start in range(0, len(waiting), _PER_COMMIT):
        with store.writing():
            for path, version, is_edited in waiting[start : start + _PER_COMMIT]:
                try:
                    with store.writing():
                        for each in (
                            merge.versions_from_edit(caller, version) if is_edited else [version]
                        ):
                            if (outcome := merge.merge(caller, each)) is not ImportOutcome.KNOWN:
                                changed.setdefault(each.memo.id, outcome)
                except Refused as error:
                    folder.faults[path] = str(error)
    merged = list(store.memos.get(list(changed)))
    conflicts = 0
    for start in range(0, len(merged), _PER_COMMIT):
        with store.writing():
            page = merged[start : start + _PER_COMMIT]
            conflicts += sum(merge.flag_conflicts(caller, key, folder.found) for key in page)
    return Counter(changed.values()), conflicts


def _send(caller: Caller, folder: _Folder) -> tuple[int, list[str]]:
    written, kept_home = 0, []
    with caller.store.reading():
        for each in outgoing.outgoing_versions(caller, folder.found):
            if isinstance(each, Memo):
                kept_home.append(each.id)
            elif path := _outdated(folder, each):
                written += folder.put(path, memo_files.text_of(each))
        erased = [e for e in caller.store.erasures.all() if e.namespace == caller.namespace]
    for mark in erased:
        for path, sides in folder.found.get(mark.memo, {}).items():
            if [type(side.version) for side in sides] != [Tombstone]:
                written += folder.put(path, memo_files.tombstone(mark))
    return written, kept_home


def _outdated(folder: _Folder, version: Version) -> str:
    """The path to write it to, unless its file is up to date or holds what was not taken in."""
    memo, name = version.memo, memo_files.name(version.memo.id)
    paths = folder.found.get(memo.id, {})
    path = next((each for each in paths if os.path.basename(each) == name), "")
    if not path:
        place = re.sub(r"[^\w-]+", "-", version.place.name)[:60].strip("-") if version.place else ""
        return os.path.join(folder.top, place or "global", name)
    if path in folder.faults:
        with suppress(OSError), open(path, "rb") as half:
            return path if memo_files.text_of(version).encode().startswith(half.read()) else ""
        return ""
    first, *others = paths[path]
    if others or first.is_edited or isinstance(first.version, Tombstone):
        return path
    if not set(version.occurrences) <= set(first.version.occurrences):
        return path
    return (
        path if merge_history.ids(first.version.steps) != merge_history.ids(version.steps) else ""
    )
