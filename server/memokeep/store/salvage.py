"""A damaged store: moving it aside, and reading it row by row around its bad pages."""

import os
import shutil
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from glob import escape, glob
from typing import NamedTuple, TypeVar

from memokeep import paths
from memokeep.errors import StoreUnavailable
from memokeep.memo import (
    TURNS_AND_NOTES,
    Action,
    Change,
    Filter,
    Memo,
    Occurrence,
    Project,
    StateChange,
    new_id,
)
from memokeep.paths import database_file, recovery_file
from memokeep.store.audit import Audit
from memokeep.store.backups import COMPANIONS, STAMP, upgrade_lock
from memokeep.store.conflicts import Conflicts
from memokeep.store.connection import Connection
from memokeep.store.erasures import Tombstone
from memokeep.store.memos import Memos
from memokeep.store.occurrences import Occurrences
from memokeep.store.projects import Projects
from memokeep.store.readings import Readings
from memokeep.store.rows import MEMO, memo_from
from memokeep.system import files

Found = TypeVar("Found")
_UNREADABLE = (StoreUnavailable, ValueError, TypeError, LookupError)
_WITH_MEMOS = "with its memos"
_SMALLEST_ROW_BYTES = 100
# Pages of 4,096 bytes, a write-ahead log, UTF-8, and a size that is to be taken from the file.
_HEADER = struct.pack(">16sH6B20xI8xI40x", b"SQLite format 3", 4096, 2, 2, 0, 64, 32, 32, 4, 1)


class MovedDatabase(NamedTuple):
    folder: str
    with_memos: bool  # False if the person named a backup to go back to.


def damaged_stores(home: str) -> list[str]:
    """The folders of damaged stores."""
    return sorted(glob(f"{escape(paths.damaged_folder(home))}/*"))


def _copy_files(path: str, target: str) -> None:
    """A store with its log, byte for byte. This process must not have it open."""
    for ending in ("", "-wal"):
        if os.path.exists(path + ending):
            with open(path + ending, "rb") as source:
                opened = files.open_private(target + ending, os.O_TRUNC)
                with open(opened, "wb") as copy:
                    shutil.copyfileobj(source, copy)


def put_aside(home: str, *, with_memos: bool) -> MovedDatabase:
    """Move a damaged store out of the way, untouched. Running servers then open the new one."""
    path, stamp = database_file(home), datetime.now(UTC).strftime(f"{STAMP}-%f")
    aside = files.private_folder(os.path.join(paths.damaged_folder(home), stamp))
    files.write_whole(recovery_file(home), f"{stamp} {_WITH_MEMOS * with_memos}")
    with files.lock(upgrade_lock(path)):
        # The log goes first, since SQLite deletes one that it finds beside a new file.
        for name in (*(path + ending for ending in COMPANIONS), path):
            with suppress(FileNotFoundError):
                os.rename(name, os.path.join(aside, os.path.basename(name)))
        for ending in COMPANIONS:  # A process that opened it just then has made them anew.
            with suppress(FileNotFoundError):
                os.remove(path + ending)
        for folder in (aside, home):
            files.flush_folder(folder)
    return MovedDatabase(aside, with_memos)


def unfinished(home: str) -> MovedDatabase | None:
    """A store that was put aside, if what was rescued from it has not taken its place."""
    try:
        stamp, _, wish = files.read_text(recovery_file(home)).partition(" ")
    except FileNotFoundError:
        return None
    folder = os.path.join(paths.damaged_folder(home), stamp)
    return (
        MovedDatabase(folder, wish == _WITH_MEMOS)
        if os.path.exists(database_file(folder))
        else None
    )


def mark_finished(home: str) -> None:
    files.remove(recovery_file(home))


class CorruptDatabase:
    """Even reading a store writes its log back into it, so a damaged one is read as a copy."""

    def __init__(self, path: str) -> None:
        self._db, self._most = Connection(path, 0), os.path.getsize(path) // _SMALLEST_ROW_BYTES
        self.close = self._db.close
        # Or SQLite reads nothing of a file that is shorter than its header says.
        _or_none(lambda: self._db.run("PRAGMA writable_schema = ON"))

    @classmethod
    def of_copy(cls, path: str, scratch: str) -> "CorruptDatabase":
        """The copy gets a new header, since SQLite reads nothing past a bad one."""
        _copy_files(path, scratch)
        with open(scratch, "r+b") as copy:
            copy.write(_HEADER)
        return cls(scratch)

    def erasures(self) -> list[Tombstone]:
        found = []
        with suppress(*_UNREADABLE):
            for row in self._db.stream("SELECT * FROM erasures"):
                found.append(Tombstone(*row))
        return found

    def projects(self) -> dict[Project, list[str]]:
        known = Projects(self._db)
        listed = _or_none(known.all) or {}
        return {each: _or_none(known.aliases, each.id) or [] for each in listed.values()}

    def conflicts(self, memo: Memo) -> list[str]:
        anywhere = Filter.everything(memo.namespace)
        return [
            pair[1] for pair in _or_none(Conflicts(self._db).pairs, [memo.id], anywhere, 0) or ()
        ]

    def occurrences(self, memo: Memo) -> list[Occurrence]:
        return _or_none(Occurrences(self._db).of, memo.id) or []

    def is_read(self, turn: Memo) -> bool:
        return bool(_or_none(Readings(self._db).is_read, turn.id))

    def memos(self) -> Iterator[tuple[Memo, list[StateChange]]]:
        """A memo whose history is lost still has its last state."""
        if not _or_none(self._db.columns, "memos"):
            return
        history = Memos(self._db, Audit(self._db))
        last = _or_none(self._db.value, "SELECT max(seq) FROM memos") or self._most
        for number in range(1, min(last, 100 * self._most) + 1):
            if memo := _or_none(self._memo, number):
                steps = _or_none(history.history, memo.id) or []
                if not steps or steps[-1].state != memo.state:
                    action = Action.KEEP if memo.type in TURNS_AND_NOTES else Action.STORE
                    change = Change(new_id(), action, memo.said_at, memo.origin)
                    steps.append(StateChange(change, memo.state))
                yield memo, steps

    def _memo(self, number: int) -> Memo:
        memo = memo_from(self._db.rows(f"SELECT {MEMO} FROM memos m WHERE seq = ?", (number,))[0])
        if not all(isinstance(text, str) for text in (memo.id, memo.content, memo.context)):
            raise TypeError
        return memo


def _or_none(read: Callable[..., Found], *arguments: object) -> Found | None:
    try:
        return read(*arguments)
    except _UNREADABLE:
        return None
