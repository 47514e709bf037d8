"""The tasks that Memokeep runs unasked: finishing an erasure, shrinking the file, and backing up.

A task that meets another process is left to the next caller. One that fails is postponed, and the
others still run.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, paths
from memokeep.actions import errorlog
from memokeep.actions.admin import backup, synced_folder
from memokeep.actions.erase import scrub
from memokeep.errors import Busy, MemokeepError, runnable
from memokeep.store import Store, copying, space
from memokeep.store.backups import BackupDir
from memokeep.system import files
from memokeep.templates import notices

_SPOOL_KEYS_KEPT = 30 * clock.DAY
# On a full disk every command would try again. This way, trying takes a hundredth of the time.
_PAUSE_PER_SECOND = 100
_LONGEST_PAUSE_SECONDS = 3600


class _Task(NamedTuple):
    """One maintenance task. Its functions take the store and the home."""

    name: str
    is_due: Callable[[Store, str], bool]
    run: Callable[[Store, str, BackupDir], None]
    failure_notice: str


def _is_scrub_due(store: Store, _: str) -> bool:
    return bool(store.erasures.unscrubbed())


def _scrub(store: Store, home: str, _: BackupDir) -> None:
    if scrub.can_scrub_now(store, home):  # Another process may keep reading for hours.
        # That test misses a reader of a backup that has not been written to since.
        scrub.scrub_locked(store, home, backup_timeout=1)


def _back_up(store: Store, home: str, backup_dir: BackupDir) -> None:
    synced_folder.warn_once(home)  # It may have been moved there since the first run.
    copying.back_up(store, backup_dir, "daily")
    with suppress(Busy):
        store.key_values.prune("spool", clock.now() - _SPOOL_KEYS_KEPT)


def _is_shrink_due(store: Store, _: str) -> bool:
    return space.has_much_free(store)


def _shrink(store: Store, *_: object) -> None:
    space.shrink(store)


_SHRINK = _Task("shrink", _is_shrink_due, _shrink, notices.NOT_SHRUNK)
_SCRUB = _Task("scrub", _is_scrub_due, _scrub, notices.NOT_SCRUBBED)
_BACKUP = _Task("backup", backup.is_due, _back_up, notices.NOT_BACKED_UP)
_TASKS = (_SCRUB, _SHRINK, _BACKUP)


def are_due(store: Store, home: str) -> bool:
    """Tell whether `run_due` has anything to do."""
    return any(not _is_postponed(task, home) and task.is_due(store, home) for task in _TASKS)


def has_backup_failed(home: str) -> bool:
    """Tell whether the latest try at a daily backup failed."""
    return os.path.exists(_failure_file(_BACKUP, home))


def run_due(store: Store, home: str, *, insist: bool = False) -> None:
    """Run the tasks that are due, and with `insist` also those that were postponed.

    It never raises, and it leaves the work to any other process that has the backups locked.
    """
    for task in _TASKS:
        started = time.monotonic()
        try:
            if (insist or not _is_postponed(task, home)) and task.is_due(store, home):
                with BackupDir(home, seconds=0) as backup_dir:
                    if task.is_due(store, home):  # Another process may just have done it.
                        task.run(store, home, backup_dir)
                files.remove(_failure_file(task, home))
        except (BlockingIOError, Busy):
            continue
        except (MemokeepError, OSError) as error:
            _postpone(task, home, time.monotonic() - started, error)


def _postpone(task: _Task, home: str, seconds_spent: float, error: Exception) -> None:
    """Report a task's failure, and set the time to try again."""
    path = _failure_file(task, home)
    message = runnable(task.failure_notice.format(cause=error))
    if not os.path.exists(path):
        errorlog.log(home, message)
    errorlog.queue_notice(home, message)
    retry_at = time.time() + min(_PAUSE_PER_SECOND * seconds_spent, _LONGEST_PAUSE_SECONDS)
    with suppress(OSError):
        os.close(files.open_private(path))
        os.utime(path, (retry_at, retry_at))


def _is_postponed(task: _Task, home: str) -> bool:
    try:
        retry_at = os.path.getmtime(_failure_file(task, home))
    except OSError:
        return False
    return 0 < retry_at - time.time() <= _LONGEST_PAUSE_SECONDS


def _failure_file(task: _Task, home: str) -> str:
    """Return the path of the file that a failed task leaves. Its mtime is when to try again."""
    return paths.run_file(home, f"{task.name}-failed")
