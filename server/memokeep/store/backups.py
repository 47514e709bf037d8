"""The folder of backups. Each is a store of its own, verified before it gets its name."""

import os
import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cache
from glob import glob

from memokeep import clock, paths
from memokeep.errors import Busy, Damaged, Refused, StoreUnavailable
from memokeep.store import retention
from memokeep.store.audit import Audit
from memokeep.store.connection import Connection
from memokeep.store.database import DAMAGED, HELD, INDEX_PREFIXES
from memokeep.store.erasures import Erasures
from memokeep.store.retention import Backup
from memokeep.system import files

STAMP = "%Y%m%d-%H%M%S"
_NAME = r"(\d{8}-\d{6})-([a-z0-9-]+)\.db"
COMPANIONS = ("-wal", "-shm")  # The files that SQLite keeps beside a database.
_LOCK_SECONDS = 60  # Whoever holds the folder for longer may be suspended.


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


def check(home: str, backup: Backup) -> int:
    """Return how many memos a backup holds. Raise `StoreUnavailable` unless it can all be read.

    One whose checksum is what it was when it was last found sound is not examined again.
    """
    with suppress(OSError, ValueError):
        checksum, memos = files.read_text(_receipt_file(home, backup)).split()
        if not os.path.exists(backup.path + "-wal") and checksum == _checksum(backup):
            return int(memos)
    return _read_through(home, backup, inspect(backup.path))


def _read_through(home: str, backup: Backup, memos: int) -> int:
    """Read the text of a backup that has passed `inspect`, and record that it is sound."""
    with closing(Connection(backup.path, lock_timeout=30)) as db:
        if db.columns("audit"):
            Audit(db).read_through()
    with suppress(OSError):
        files.write_whole(
            _receipt_file(home, backup), f"{_checksum(backup)} {memos}", durable=False
        )
    return memos


def _checksum(backup: Backup) -> str:
    from hashlib import file_digest

    with open(backup.path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _receipt_file(home: str, backup: Backup) -> str:
    """Return the file with the checksum and the count of memos that a sound backup had."""
    return os.path.join(_receipts_folder(home), backup.name)


def _receipts_folder(home: str) -> str:
    return paths.run_file(home, "verified")


class BackupDir:
    """The folder of backups, locked against other processes.

    Leaving it as a context manager deletes old backups and unfinished work.
    """

    def __init__(self, home: str, seconds: float | None = None) -> None:
        """Take the lock. After `seconds` it raises BlockingIOError, or by default `Busy`."""
        self._home = home
        self._made: list[Backup] = []
        self.deleted: list[Backup] = []  # The old backups that leaving it has deleted.
        path = os.path.join(paths.backups_folder(home), "lock")
        try:
            self._lock = files.lock(path, _LOCK_SECONDS if seconds is None else seconds)
        except BlockingIOError:
            if seconds is None:
                raise Busy(f"Cannot use the backups in {os.path.dirname(path)}. {HELD}") from None
            raise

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
        return _scratch(self._home, name)

    def add_file(self, source: str, reason: str) -> Backup:
        """Back up a file in its own format, in place of any made for the same reason."""
        try:
            made = self.add(reason, lambda path: _copy_without_index(source, path))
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
        memos = inspect(partial)
        while at // clock.SECOND in taken:
            at += clock.SECOND
        name = f"{datetime.fromtimestamp(at // clock.SECOND, UTC):{STAMP}}-{reason}"
        files.put_in_place(partial, os.path.join(paths.backups_folder(self._home), f"{name}.db"))
        made = next(each for each in list_backups(self._home) if each.name == name)
        self._made.append(made)
        with suppress(StoreUnavailable):  # Garbled text is for `doctor` to report.
            _read_through(self._home, made, memos)
        return made

    def _rotate(self) -> None:
        """Delete the backups that are no longer kept."""
        every = list_backups(self._home)
        names = {each.name for each in self._made}
        made = [each for each in every if each.name in names]
        kept = retention.choose_kept(every, made, cache(_memo_count))
        self.deleted = [each for each in every if each not in kept]
        for each in self.deleted:
            discard(each)

    def _remove_leftovers(self) -> None:
        shutil.rmtree(_scratch_folder(self._home), ignore_errors=True)
        for name in glob("*.upgrade", root_dir=paths.backups_folder(self._home)):
            os.remove(os.path.join(paths.backups_folder(self._home), name))
        receipts = set(glob("*", root_dir=_receipts_folder(self._home)))
        for name in receipts - {each.name for each in list_backups(self._home)}:
            with suppress(OSError):
                os.remove(os.path.join(_receipts_folder(self._home), name))


def _scratch_folder(home: str) -> str:
    return os.path.join(paths.backups_folder(home), "partial")


def _scratch(home: str, name: str) -> str:
    return os.path.join(files.private_folder(_scratch_folder(home)), f"{name}.db")


def scrub(home: str, backup: Backup, lock_timeout: float) -> None:
    """Replace a backup by a copy with no deleted text in its bytes. The folder must be locked.

    Only the copy records its erasures as scrubbed, so after a crash this is done again.
    """
    scrubbed = _scratch(home, "scrubbed")
    try:
        with closing(Connection(backup.path, lock_timeout)) as db:
            db.scrub_into(scrubbed)
        with closing(Connection(scrubbed, lock_timeout)) as copy:
            copy.prepare()
            erasures = Erasures(copy)
            erasures.mark_scrubbed(erasures.unscrubbed())  # Its commit flushes the whole file.
            copy.run("PRAGMA journal_mode = WAL")
        for suffix in COMPANIONS:  # Another process may have the old file open.
            files.remove(backup.path + suffix)
        files.put_in_place(scrubbed, backup.path)
    finally:  # The next backup needs the room.
        for suffix in ("-journal", *COMPANIONS, ""):
            files.remove(scrubbed + suffix)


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


def _copy_without_index(source: str, target: str) -> None:
    """Copy a store of any format that may be in use, and leave its index's tables empty."""
    with closing(Connection(target, lock_timeout=30)) as copy:
        copy.prepare()
        copy.run("ATTACH ? AS source", (source,))
        copy.run("BEGIN")  # `writing` would ask for the source's write lock too.
        # A virtual table goes first, since it makes some of the other tables itself.
        for name, statement in copy.rows(
            """SELECT name, sql FROM source.sqlite_master WHERE name NOT GLOB 'sqlite_*'
               ORDER BY sql NOT LIKE 'CREATE VIRTUAL%', rowid"""
        ):
            if not copy.value("SELECT 1 FROM main.sqlite_master WHERE name = ?", (name,)):
                copy.run(statement)
        # The counters go last, since filling the other tables sets them.
        for (name,) in copy.rows(
            """SELECT name FROM main.sqlite_master WHERE type = 'table'
               ORDER BY name = 'sqlite_sequence'"""
        ):
            if not name.startswith(INDEX_PREFIXES):
                table = '"' + name.replace('"', '""') + '"'
                copy.run(f"DELETE FROM main.{table}")
                copy.run(f"INSERT INTO main.{table} SELECT * FROM source.{table}")
        copy.run(f"PRAGMA main.user_version = {copy.value('PRAGMA source.user_version')}")
        copy.run("COMMIT")
        copy.run("PRAGMA main.journal_mode = WAL")


def _memo_count(backup: Backup) -> int:
    with suppress(StoreUnavailable), closing(Connection(backup.path, lock_timeout=1)) as db:
        return int(db.value("SELECT count(*) FROM memos"))
    return -1
