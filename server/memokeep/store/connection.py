"""Opening the SQLite file, transactions, and turning SQLite's errors into ours."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from memokeep import files
from memokeep.errors import SettingUp, StoreUnavailable

FORMAT = 1  # The number of migrations, kept in the file's `user_version`.
Values = Sequence[object] | Mapping[str, object]

_LONG_LOG_BYTES = 500_000  # About ten turns.
_DAMAGED = "It is damaged. Move it aside, then restore a backup or import an export."
_UNWRITABLE = "Check that it and its folder are yours and writable, or set MEMOKEEP_HOME."
_NEXT_STEPS = {
    sqlite3.SQLITE_BUSY: "Another process is holding it. Try again in a moment.",
    sqlite3.SQLITE_FULL: "Free some disk space, then try again.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, then try again.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
}


class Connection:
    def __init__(self, path: str, patience: float) -> None:
        self._path = path
        try:
            # Never open an existing file here: closing it would drop this process's SQLite locks.
            if not os.path.exists(path):
                os.close(files.open_private(path))
            self._inode = os.stat(path).st_ino
            self._db = sqlite3.connect(
                path, timeout=patience, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise self._unavailable(error) from error
        try:
            self.run("PRAGMA secure_delete = ON")
            if self._format() < FORMAT:
                self._upgrade()
        except BaseException:
            self._db.close()
            raise

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._unavailable(error) from error

    def value(self, sql: str, values: Values = ()) -> Any:
        found = self.rows(sql, values)
        return found[0][0] if found else None

    def run(self, sql: str, values: Values = ()) -> int:
        """Run a statement and return the id of the row it inserted."""
        try:
            return self._db.execute(sql, values).lastrowid or 0
        except sqlite3.Error as error:
            raise self._unavailable(error) from error

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing, and nestable. Derived data need not wait for the disk."""
        if self._db.in_transaction:
            undo = ("ROLLBACK TO part", "RELEASE part")
            yield from self._between("SAVEPOINT part", "RELEASE part", undo)
        else:
            self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            yield from self._between("BEGIN IMMEDIATE", "COMMIT", ("ROLLBACK",))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several reads of one unchanging snapshot."""
        if self._db.in_transaction:
            yield
        else:
            yield from self._between("BEGIN", "COMMIT", ("ROLLBACK",))

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Fail at once on a lock, for a write that is not worth waiting for."""
        patience = self.value("PRAGMA busy_timeout")
        self.run("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self.run(f"PRAGMA busy_timeout = {patience}")

    def _between(self, begin: str, commit: str, undo: tuple[str, ...]) -> Iterator[None]:
        self.run(begin)
        try:
            self._format()  # A newer Memokeep may have upgraded the file since it was opened.
            yield
            self.run(commit)
        except BaseException:
            for statement in undo:
                if self._db.in_transaction:
                    self.run(statement)
            raise

    def scrub(self) -> bool:
        """Rewrite the file so that deleted text is in none of its bytes.

        False if a long reader keeps the write-ahead log, and so the text, from being dropped.
        """
        self.run("VACUUM")
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def detach(self) -> None:
        """From here on, work on a private copy that vanishes when it is closed."""
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        try:
            self._db.backup(copy)
        except sqlite3.Error as error:
            copy.close()
            raise self._unavailable(error) from error
        self._db.close()
        self._db = copy

    def faults(self) -> list[str]:
        return [fault for (fault,) in self.rows("PRAGMA quick_check(5)") if fault != "ok"]

    def is_replaced(self) -> bool:
        """Whether the path now names another file than the one that is open, or none."""
        try:
            return os.stat(self._path).st_ino != self._inode
        except OSError:
            return True

    def has_long_log(self) -> bool:
        try:
            return os.path.getsize(self._path + "-wal") > _LONG_LOG_BYTES
        except OSError:
            return False

    def close(self) -> None:
        self._db.close()

    def _format(self) -> int:
        found: int = self.value("PRAGMA user_version")
        if found > FORMAT:
            raise StoreUnavailable(
                f"The store at {self._path} has format {found}, and this Memokeep reads up to "
                f"{FORMAT}. Update Memokeep; the store was left as it is."
            )
        return found

    def _upgrade(self) -> None:
        try:
            from memokeep.store.migrations import upgrade
        except ImportError as error:
            raise SettingUp("It is still setting itself up. Try again in a moment.") from error
        try:
            upgrade(self._db, self._path)
        except (OSError, sqlite3.Error) as error:
            raise self._unavailable(error) from error

    def _unavailable(self, error: Exception) -> StoreUnavailable:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        usual = _UNWRITABLE if isinstance(error, OSError) else "Run `memokeep doctor`."
        return StoreUnavailable(
            f"Cannot use the store at {self._path}: {error}. {_NEXT_STEPS.get(code, usual)}"
        )
