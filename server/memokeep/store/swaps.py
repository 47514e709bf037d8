"""Telling whether another program has swapped the SQLite file, by a rename or in place.

The newest writes are in the write-ahead log beside the file, and SQLite would lay that log over any
file that takes its place. So whenever the file has changed, it is compared with a note of how it
was last seen. Our own changes only ever lengthen its audit chain, even a restore.
"""

import os
import re
import sqlite3
import time
from contextlib import closing, suppress
from typing import NamedTuple

from memokeep import paths
from memokeep.errors import Busy
from memokeep.store import Store
from memokeep.store.connection import uri_of
from memokeep.store.database import HELD
from memokeep.system import files
from memokeep.system.files import inode_of

# Neither creates the file, or writes the log back into it.
_FILE_ALONE, _WITH_LOG = "mode=ro&immutable=1", "mode=ro"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_STILL_SECONDS = 0.8  # A file that has not changed for this long is no longer being written.

_Entry = tuple[int, str]  # The number and hash of an entry of the audit chain.


class LastSeen(NamedTuple):
    """The note of how the store's file was last seen. It has a line for each field."""

    stamp: str = ""
    inode: int = 0
    log_inode: int = 0
    number: int = 0  # Of the last audit entry in the file itself, without its log.
    hash: str = ""


def last_seen(home: str) -> LastSeen:
    """Read the note. It is blank if there is none, or if a recovery has moved that file aside."""
    with suppress(OSError, ValueError):
        stamp, inode, log, number, digest = files.read_text(paths.last_seen_file(home)).split("\n")
        if not _was_put_aside(home, int(inode)):
            return LastSeen(stamp, int(inode), int(log), int(number), digest)
    return LastSeen()


def note_seen(home: str, stamp: str) -> None:
    """Note the file as it is now. Call it with the store open, so that its log exists."""
    path = paths.database_file(home)
    if not _is_store(path):  # Another program may be halfway through writing it.
        return
    seen = LastSeen(stamp, inode_of(path), inode_of(f"{path}-wal"), *last_entry(path))
    with suppress(OSError):
        files.write_whole(paths.last_seen_file(home), "\n".join(map(str, seen)), durable=False)


def wait_until_written(home: str, seconds: float) -> None:
    """Wait while another program is overwriting the file, and raise `Busy` after `seconds`.

    It is empty for a moment, and SQLite deletes a log that it finds beside an empty file.
    """
    path, began = paths.database_file(home), time.time()
    with suppress(FileNotFoundError):
        while _has_log(path) and not ((found := os.stat(path)).st_size and _is_store(path)):
            changed_at = found.st_mtime if found.st_size else began
            if abs(time.time() - changed_at) > _STILL_SECONDS:
                return
            if time.time() > began + seconds:
                raise Busy(f"Cannot use the store at {path}. {HELD}")
            time.sleep(0.02)


def is_suspected(home: str) -> bool:
    """Tell whether the file may not be the one that was last seen, or that its log belongs to."""
    if not (seen := last_seen(home)).inode:
        return False
    path = paths.database_file(home)
    if not _is_store(path):
        return False  # It is damaged, which opening it will report.
    return (
        is_renamed_over(home)
        or _has_lost_log(path)
        or _lacks(path, _FILE_ALONE, (seen.number, seen.hash))
        or (_has_log(path) and _lacks(path, _WITH_LOG, last_entry(path)))
    )


def is_renamed_over(home: str) -> bool:
    """Tell whether another file has taken the store's name, beside the old file's log."""
    path, seen = paths.database_file(home), last_seen(home)
    return (
        _has_log(path)
        and inode_of(f"{path}-wal") == seen.log_inode
        and inode_of(path) != seen.inode
    )


def is_whole(home: str) -> bool:
    """Tell whether the file and its log together still have every change known to be in either."""
    path, seen = paths.database_file(home), last_seen(home)
    entries = ((seen.number, seen.hash), last_entry(path))
    view = _WITH_LOG if _has_log(path) else _FILE_ALONE
    return not any(_lacks(path, view, entry) for entry in entries)


def is_spoilt_by_log(home: str) -> bool:
    """Tell whether the file is sound alone, and corrupt or cut short under its log or its index."""
    path = paths.database_file(home)
    if not _has_log(path):
        return _has_lost_log(path) and _is_sound(path, _FILE_ALONE)
    fits = not _lacks(path, _WITH_LOG, last_entry(path)) and _is_sound(path, _WITH_LOG)
    return not fits and _is_sound(path, _FILE_ALONE)


def copy_without_log(home: str, target: str) -> None:
    """Copy the store's file as it is by itself."""
    os.close(files.open_private(target, os.O_TRUNC))
    with (
        closing(_connect(paths.database_file(home), _FILE_ALONE)) as source,
        closing(sqlite3.connect(target)) as copy,
    ):
        try:
            source.backup(copy)
        except sqlite3.Error as error:
            raise OSError(str(error)) from error


def drop_cached_pages(store: Store) -> None:
    """Make an open store read its file again. SQLite sees only the changes made through it."""
    store.db.run("PRAGMA shrink_memory")


def _was_put_aside(home: str, inode: int) -> bool:
    with suppress(OSError), os.scandir(paths.damaged_folder(home)) as folders:
        return any(inode_of(paths.database_file(each.path)) == inode for each in folders)
    return False


def _has_log(path: str) -> bool:
    """Tell whether there is a log. Even an empty one has an index that knows the file's size."""
    return os.path.exists(f"{path}-wal")


def _has_lost_log(path: str) -> bool:
    """Tell whether the log's index has outlived the log. A connection that closes deletes it first.

    That is what is left when anyone reads the file in the moment that an overwrite has it empty.
    """
    return os.path.exists(f"{path}-shm") and not _has_log(path)


def _is_store(path: str) -> bool:
    return _rows(path, _FILE_ALONE, "SELECT count(*) FROM sqlite_master") not in (None, [])


def last_entry(path: str) -> _Entry:
    """Return the last audit entry in a file without its log. Its number is 0 if there is none."""
    found = _rows(path, _FILE_ALONE, "SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")
    # While a checkpoint is under way, or after one that was cut off, this may be any table's row.
    if not (found and re.fullmatch("[0-9a-f]{64}", str(found[0][1]))):
        return 0, ""
    return int(str(found[0][0])), str(found[0][1])


def _lacks(path: str, view: str, entry: _Entry) -> bool:
    number, digest = entry
    if not number:
        return False
    return _rows(path, view, f"SELECT hash FROM audit WHERE seq = {number}") not in (
        None,
        [(digest,)],
    )


def _is_sound(path: str, view: str) -> bool:
    return _rows(path, view, "PRAGMA integrity_check(1)") in (None, [("ok",)])


def _rows(path: str, view: str, sql: str) -> list[tuple[object, ...]] | None:
    """Run a query. There are no rows if the file is damaged, and None if it cannot be opened."""
    try:
        with closing(_connect(path, view)) as db:
            return db.execute(sql).fetchall()
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        return [] if code in (*_DAMAGE, sqlite3.SQLITE_ERROR) else None


def _connect(path: str, view: str) -> sqlite3.Connection:
    return sqlite3.connect(uri_of(path, view), uri=True, timeout=1)
