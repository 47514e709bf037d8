"""The SQLite `Database`: opening the file, transactions, and turning its errors into ours."""

import errno
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from memokeep.errors import Busy, Damaged, IndexDamaged, StoreUnavailable, UnknownStoreError
from memokeep.store.database import DAMAGED, FORMAT, HELD, INDEX_PREFIXES, Values
from memokeep.system import files

_LONG_LOG_BYTES = 500_000  # About ten turns.
_HUGE_LOG_BYTES = 16_000_000  # SQLite starts a log again at 4 MB, but never shortens its file.
_CHECKPOINT_SECONDS = 0.25  # Well within the second that a hook waits to write.
_BEING_READ = "Another process is reading it."
_IMPOSSIBLE_FORMAT = 200
_CANNOT_WRITE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR)

# Each kind of failure is the error to raise, and the next step for its message.
_Failure = tuple[type[StoreUnavailable], str]
_CORRUPT: _Failure = (Damaged, DAMAGED)
_BAD_INDEX: _Failure = (IndexDamaged, "Its search index is damaged. Run `memokeep doctor --fix`.")
_DISK_FULL: _Failure = (StoreUnavailable, "Free some disk space, then try again.")
_UNWRITABLE: _Failure = (
    StoreUnavailable,
    "Check that it and its folder are yours and writable, or set MEMOKEEP_HOME.",
)
_UNKNOWN: _Failure = (UnknownStoreError, "Run `memokeep doctor`.")
_FAILURES: dict[int, _Failure] = {
    sqlite3.SQLITE_BUSY: (Busy, HELD),
    sqlite3.SQLITE_FULL: _DISK_FULL,
    sqlite3.SQLITE_IOERR: (StoreUnavailable, "Check the disk and its free space, then try again."),
    sqlite3.SQLITE_CORRUPT: _CORRUPT,
    sqlite3.SQLITE_CORRUPT_VTAB: _BAD_INDEX,
    sqlite3.SQLITE_NOTADB: _CORRUPT,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
}
# SQLite gives these signs of damage no code of their own, so only its message tells them.
_GARBLED = ("Could not decode", "malformed JSON", "no such column", "no such table")
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3f", "#": "%23"})


def uri_of(path: str, options: str) -> str:
    """Return SQLite's URI for a file. It would refuse `Path.as_uri` of one on a Windows share."""
    no_host = "//" if path.startswith("/") else ""
    return f"file:{no_host}{path.translate(_URI_ESCAPES)}?{options}"


class UnexpectedFile(Exception):
    """The path no longer names the file that the caller checked. Nothing was read from it."""


class Connection:
    """A `Database` in a SQLite file."""

    def __init__(self, path: str, lock_timeout: float, inode: int = 0) -> None:
        """Open the file as it is, or create it. Nothing is read until the first statement.

        With `inode`, another file or an emptied one raises `UnexpectedFile`. SQLite would write the
        old file's log into the first, and delete the log beside the second.
        """
        self.path, self._lock_timeout, self._depth = path, lock_timeout, 0
        self._unwritable: StoreUnavailable | None = None
        try:
            # Never open an existing file here: closing it would drop this process's SQLite locks.
            if not os.path.exists(path):
                os.close(files.open_private(path))
            self._inode = os.stat(path).st_ino
            self.driver = sqlite3.connect(
                path, timeout=lock_timeout, isolation_level=None, check_same_thread=False
            )
            if inode and not (files.inode_of(path) == inode and os.path.getsize(path)):
                self.close()
                raise UnexpectedFile
        except (OSError, sqlite3.Error) as error:
            raise self.explain(error) from error

    def prepare(self) -> int:
        """Set the connection up, and return the file's format, which is 0 for a new file."""
        self._fall_back_to_read_only()
        self.run("PRAGMA secure_delete = ON")
        self.run("PRAGMA fullfsync = ON")  # macOS otherwise leaves writes in the drive's cache.
        return self._checked_format()

    def _fall_back_to_read_only(self) -> None:
        """Reopen the file as immutable if it cannot be written.

        SQLite needs to write even to read, unless it is told that nothing else can write.
        """
        try:
            self._checked_format()
        except StoreUnavailable as error:
            code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
            if code not in _CANNOT_WRITE or self._log_size() or not os.path.getsize(self.path):
                raise
            self.driver.close()
            address = uri_of(self.path, "immutable=1")
            self.driver = sqlite3.connect(
                address, uri=True, isolation_level=None, check_same_thread=False
            )
            self._unwritable = error

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        try:
            return self.driver.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def value(self, sql: str, values: Values = ()) -> Any:
        found = self.rows(sql, values)
        return found[0][0] if found else None

    def stream(self, sql: str) -> Iterator[Any]:
        try:
            yield from self.driver.execute(sql)
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def run(self, sql: str, values: Values = ()) -> None:
        self.insert(sql, values, "rowid")

    def insert(self, sql: str, values: Values, key: str) -> int:
        if self._depth and not self.driver.in_transaction:
            # SQLite undoes a whole transaction when the disk fills. What follows must not stand.
            raise StoreUnavailable(f"A write to {self.path} failed. Check the disk's free space.")
        try:
            return self.driver.execute(sql, values).lastrowid or 0
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM pragma_table_info(?)", (table,))]

    def fill(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        try:
            self.driver.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self.explain(error) from error

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[None]:
        if self._unwritable:
            raise self._unwritable
        if self._depth:
            rollback = ("ROLLBACK TO part", "RELEASE part")
            yield from self._transaction("SAVEPOINT part", "RELEASE part", rollback)
        else:
            self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            yield from self._transaction("BEGIN IMMEDIATE", "COMMIT", ("ROLLBACK",))
            if self.is_replaced():
                raise StoreUnavailable(f"The store at {self.path} was just replaced. Try again.")
            if self._log_size() > _HUGE_LOG_BYTES:
                with suppress(StoreUnavailable):  # The write stands, and the next one tries again.
                    self.is_quiet()

    @contextmanager
    def reading(self) -> Iterator[None]:
        if self._depth:
            yield
        else:
            yield from self._transaction("BEGIN", "COMMIT", ("ROLLBACK",))

    def no_wait(self) -> AbstractContextManager[None]:
        return self._waiting_at_most(0)

    @contextmanager
    def _waiting_at_most(self, seconds: float) -> Iterator[None]:
        lock_timeout = self.value("PRAGMA busy_timeout")
        self.run(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        try:
            yield
        finally:
            self.run(f"PRAGMA busy_timeout = {lock_timeout}")

    def _transaction(self, begin: str, commit: str, rollback: tuple[str, ...]) -> Iterator[None]:
        self.run(begin)
        self._depth += 1
        try:
            # A newer Memokeep may have upgraded the file since it was opened.
            self._checked_format()
            yield
            self.run(commit)
        except BaseException:
            for statement in rollback:
                if self.driver.in_transaction:
                    self.run(statement)
            raise
        finally:
            self._depth -= 1

    def scrub(self) -> None:
        """Rewrite the file so that deleted text is in none of its bytes."""
        self._empty_log()  # Behind a long reader, each try would add a whole copy to the log.
        try:
            self.run("VACUUM")
        finally:  # A try that ran out of room has filled the disk with its log.
            self._empty_log()

    def scrub_into(self, target: str) -> None:
        """Write a copy with no deleted text in its bytes, and leave this file without a log.

        That is one write of the file where `scrub` takes three.
        """
        self._empty_log()
        os.close(files.open_private(target, os.O_TRUNC))
        self.run("VACUUM INTO ?", (target,))

    def is_quiet(self, seconds: float = 0) -> bool:
        """Try for some seconds to empty the write-ahead log. Return whether that worked."""
        with self._waiting_at_most(seconds):
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def _empty_log(self) -> None:
        """Empty the write-ahead log, or raise `Busy`.

        It tries in short bursts, since each try shuts writers out, and fails at once beside another
        process's checkpoint.
        """
        deadline = time.monotonic() + self._lock_timeout
        while not self.is_quiet(_CHECKPOINT_SECONDS):
            if time.monotonic() >= deadline:
                raise Busy(_BEING_READ)
            time.sleep(_CHECKPOINT_SECONDS)

    def copy_to(self, copy: sqlite3.Connection) -> None:
        """Copy the whole database into another connection's."""
        try:
            self.driver.backup(copy)
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def faults(self) -> list[str]:
        """Describe what is wrong with the file. The full-text index has a check of its own."""
        found = (" ".join(fault.split()) for (fault,) in self.rows("PRAGMA integrity_check(5)"))
        return [fault for fault in found if fault != "ok" and "FTS5" not in fault]

    def describe(self) -> str:
        return f"{self.path}, {os.path.getsize(self.path) / 1e6:.1f} MB"

    def is_replaced(self) -> bool:
        """Return whether the path now names another file or none, or the file was unwritable."""
        try:
            return bool(self._unwritable) or os.stat(self.path).st_ino != self._inode
        except OSError:
            return True

    def has_long_log(self) -> bool:
        return self._log_size() > _LONG_LOG_BYTES

    def _log_size(self) -> int:
        try:
            return os.path.getsize(self.path + "-wal")
        except OSError:
            return 0

    def close(self) -> None:
        self.driver.close()

    def _checked_format(self) -> int:
        found: int = self.value("PRAGMA user_version")
        if not 0 <= found < _IMPOSSIBLE_FORMAT:
            raise Damaged(f"Cannot use the store at {self.path}. {DAMAGED}")
        if found > FORMAT:
            raise StoreUnavailable(
                f"The store at {self.path} has format {found}, and this Memokeep reads up to "
                f"{FORMAT}. Update Memokeep; the store was left as it is."
            )
        return found

    def explain(self, error: Exception) -> StoreUnavailable:
        """Turn an error of SQLite or of the system into ours, with its cause and the next step."""
        code = getattr(error, "sqlite_errorcode", 0)
        if isinstance(error, OSError):
            kind, advice = _DISK_FULL if error.errno == errno.ENOSPC else _UNWRITABLE
        elif code in (0, sqlite3.SQLITE_ERROR) and str(error).startswith(_GARBLED):
            is_index = any(table in str(error) for table in (*INDEX_PREFIXES, "index_state"))
            kind, advice = _BAD_INDEX if is_index else _CORRUPT
        else:  # The low byte of an extended code is its primary code.
            kind, advice = _FAILURES.get(code) or _FAILURES.get(code & 0xFF) or _UNKNOWN
        if code == sqlite3.SQLITE_ERROR:
            from memokeep.system.platform import pythons

            if lack := pythons.why_sqlite_is_unusable():
                advice = f"Install Memokeep with another Python, such as uv's {pythons.BEST}."
                return StoreUnavailable(f"Cannot use the store at {self.path}: {lack}. {advice}")
        cause = str(error).partition(" with text")[0]  # It would quote the memo.
        return kind(f"Cannot use the store at {self.path}: {cause}. {advice}")
