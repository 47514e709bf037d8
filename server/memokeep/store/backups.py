"""The folder of backups. Each is a store of its own, verified before it gets its name."""

import os
import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from glob import glob
from typing import NamedTuple

from memokeep import clock, paths
from memokeep.errors import Damaged, Refused, StoreUnavailable
from memokeep.store.audit import Audit
from memokeep.store.connection import Connection
from memokeep.store.database import DAMAGED
from memokeep.system import files

KEPT = 7
REPLACED, RESTORED = "before-restore", "restored"
STAMP = "%Y%m%d-%H%M%S"
_NAME = r"(\d{8}-\d{6})-([a-z0-9-]+)\.db"
COMPANIONS = ("-wal", "-shm")  # The files that SQLite keeps beside a database.


class Backup(NamedTuple):
    """A file in the folder of backups. `reason` is why it was made."""

    name: str
    path: str
    at: int
    reason: str
    size: int

    @property
    def is_misdated(self) -> bool:
        """Return whether a wrong clock dated it in the future."""
        return self.at > clock.now() + 60 * clock.SECOND


def upgrade_lock(path: str) -> str:
    """Return the path of the lock that is held while a store's file is upgraded."""
    return path + ".upgrade"


def list_backups(home: str) -> list[Backup]:
    """Return the backups, newest first. One that is dated in the future counts as the oldest."""
    found = []
    for name in sorted(glob("*.db", root_dir=paths.backups_folder(home)), reverse=True):
        with suppress(OSError, ValueError):
            if parts := re.fullmatch(_NAME, name):
                at = clock.moment(datetime.strptime(parts[1], STAMP).replace(tzinfo=UTC))
                path = os.path.join(paths.backups_folder(home), name)
                found.append(Backup(name[:-3], path, at, parts[2], os.path.getsize(path)))
    return sorted(found, key=lambda each: each.is_misdated)


def audit_fault(path: str) -> str:
    """Return the first mismatch between a sound backup and its own audit chain, or ""."""
    with closing(Connection(path, lock_timeout=30)) as db:
        faults = Audit(db).faults() if db.columns("audit") else []
    return faults[0] if faults else ""


def inspect(path: str) -> int:
    """Return how many memos a file of any format holds. Raise `Damaged` unless it is sound."""
    with closing(Connection(path, lock_timeout=30)) as db:
        try:
            faults = db.faults()
            if not faults and not db.columns("erasures"):
                faults = ["it is no Memokeep store"]
        except Damaged as error:
            faults = [str(error.__cause__)]
        if faults:
            raise Damaged(f"{path} is not sound: {faults[0]}.")
        return int(db.value("SELECT count(*) FROM memos"))


class BackupDir:
    """The folder of backups, locked against other processes.

    Leaving it as a context manager deletes old backups and unfinished work.
    """

    def __init__(self, home: str, seconds: float | None = None) -> None:
        self._home, self._work = home, os.path.join(paths.backups_folder(home), "partial")
        self._made: list[str] = []
        self._lock = files.lock(os.path.join(paths.backups_folder(home), "lock"), seconds)

    def __enter__(self) -> "BackupDir":
        self._remove_leftovers()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._lock:
            if self._made and not failure:  # Not before, or a restore could lose its own source.
                self._rotate()
            self._remove_leftovers()

    def scratch(self, name: str) -> str:
        """Return a path for a temporary database, which is deleted when the lock is released."""
        return os.path.join(files.private_folder(self._work), f"{name}.db")

    def add_file(self, source: str, reason: str) -> Backup:
        """Back up a whole file in its own format, in place of any made for the same reason."""
        try:
            made = self.add(reason, lambda path: snapshot(source, path))
        except Damaged as error:
            raise Damaged(f"Cannot use the store at {source}. {DAMAGED}") from error
        for older in list_backups(self._home):
            if older.reason == reason and older != made:
                discard(older)
        return made

    def add(self, reason: str, write: Callable[[str], None]) -> Backup:
        """Have `write` make a backup at a path, verify it, and only then give it its name."""
        at, taken = clock.now(), {each.at // clock.SECOND for each in list_backups(self._home)}
        write(partial := self.scratch(reason))
        inspect(partial)
        while at // clock.SECOND in taken:
            at += clock.SECOND
        name = f"{datetime.fromtimestamp(at // clock.SECOND, UTC):{STAMP}}-{reason}"
        files.put_in_place(partial, os.path.join(paths.backups_folder(self._home), f"{name}.db"))
        self._made.append(name)
        return next(each for each in list_backups(self._home) if each.name == name)

    def _rotate(self) -> None:
        """Delete the backups that are no longer kept.

        A restore's copies are counted apart, or trying one backup would push out the next.
        """
        every = list_backups(self._home)
        kept = self._choose_kept(
            [each for each in every if each.reason not in (REPLACED, RESTORED)], KEPT
        )
        since = min(each.at for each in kept) if len(kept) == KEPT else 0
        copies = [each for each in every if each.at > since or each.name in self._made]
        kept += self._choose_kept([each for each in copies if each.reason == REPLACED], KEPT)
        kept += self._choose_kept([each for each in copies if each.reason == RESTORED], 1)
        for each in every:
            if each not in kept:
                discard(each)

    def _choose_kept(self, found: list[Backup], count: int) -> list[Backup]:
        """Return `count` backups to keep: those just made, the fullest, then the newest.

        Without the fullest, a week after a store was lost its backups would be lost too.
        """
        if len(found) <= count:
            return found
        made = [each for each in found if each.name in self._made]
        return list(dict.fromkeys([*made, max(found, key=_memo_count), *found]))[:count]

    def _remove_leftovers(self) -> None:
        shutil.rmtree(self._work, ignore_errors=True)
        for name in glob("*.upgrade", root_dir=paths.backups_folder(self._home)):
            os.remove(os.path.join(paths.backups_folder(self._home), name))


def discard(backup: Backup) -> None:
    """Delete a backup's files."""
    for suffix in (*COMPANIONS, ""):
        files.remove(backup.path + suffix)


def is_quiet(backup: Backup) -> bool:
    """Return whether no process is reading a backup. One that cannot be opened has no reader."""
    with suppress(StoreUnavailable), closing(Connection(backup.path, lock_timeout=0)) as db:
        return db.is_quiet()
    return True


def snapshot(source: str, target: str) -> None:
    """Make a consistent copy of a database file that may be in use."""
    if not os.path.isfile(source):
        raise Refused(f"There is no file at {source}. `memokeep backup list` shows the backups.")
    os.close(files.open_private(target, os.O_TRUNC))
    with (
        closing(Connection(source, lock_timeout=30)) as db,
        closing(sqlite3.connect(target)) as copy,
    ):
        db.copy_to(copy)


def _memo_count(backup: Backup) -> int:
    with suppress(StoreUnavailable), closing(Connection(backup.path, lock_timeout=1)) as db:
        return int(db.value("SELECT count(*) FROM memos"))
    return -1
