"""What Memokeep does unasked: finishing an erasure that was cut off, and the daily backup.

A chore that meets another process is left to the next caller. One that fails is put off, alone.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, paths
from memokeep.actions import errorlog
from memokeep.actions.admin import backup
from memokeep.actions.erase import scrub
from memokeep.errors import Busy, MemokeepError, runnable
from memokeep.store import Store, copying
from memokeep.store.backups import BackupDir
from memokeep.system import files
from memokeep.templates import notices

_REQUESTS_KEPT = 30 * clock.DAY
# On a full disk every command would try again. This way, trying takes a hundredth of the time.
_REST_PER_SECOND = 100
_LONGEST_REST_SECONDS = 3600


class _Task(NamedTuple):
    name: str
    is_due: Callable[[Store, str], bool]
    do: Callable[[Store, str, BackupDir], None]
    failure: str


def _is_unscrubbed(store: Store, _: str) -> bool:
    return bool(store.erasures.unscrubbed())


def _scrub(store: Store, home: str, _: BackupDir) -> None:
    if scrub.can_scrub_now(store, home):  # A reader may stay for hours.
        scrub.scrub_locked(store, home)


def _back_up(store: Store, _: str, backup_dir: BackupDir) -> None:
    copying.back_up(store, backup_dir, "daily")
    with suppress(Busy):
        store.key_values.prune("spool", clock.now() - _REQUESTS_KEPT)


_BACKUP = _Task("backup", backup.is_due, _back_up, notices.NOT_BACKED_UP)
_TASKS = (_Task("scrub", _is_unscrubbed, _scrub, notices.NOT_SCRUBBED), _BACKUP)


def are_due(store: Store, home: str) -> bool:
    return any(not _is_put_off(chore, home) and chore.is_due(store, home) for chore in _TASKS)


def has_backup_failed(home: str) -> bool:
    return os.path.exists(_mark(_BACKUP, home))


def run_due(store: Store, home: str, *, insist: bool = False) -> None:
    """It never raises, and leaves the work to any other process that is at the backups."""
    for chore in _TASKS:
        began = time.monotonic()
        try:
            if (insist or not _is_put_off(chore, home)) and chore.is_due(store, home):
                with BackupDir(home, seconds=0) as backup_dir:
                    if chore.is_due(store, home):
                        chore.do(store, home, backup_dir)
                files.remove(_mark(chore, home))
        except (BlockingIOError, Busy):
            continue
        except (MemokeepError, OSError) as error:
            _put_off(chore, home, time.monotonic() - began, error)


def _put_off(chore: _Task, home: str, seconds_spent: float, error: Exception) -> None:
    """The mark's time is when to try again."""
    mark, message = _mark(chore, home), runnable(chore.failure.format(cause=error))
    if not os.path.exists(mark):
        errorlog.log(home, message)
    errorlog.queue_notice(home, message)
    until = time.time() + min(_REST_PER_SECOND * seconds_spent, _LONGEST_REST_SECONDS)
    with suppress(OSError):
        os.close(files.open_private(mark))
        os.utime(mark, (until, until))


def _is_put_off(chore: _Task, home: str) -> bool:
    try:
        return 0 < os.path.getmtime(_mark(chore, home)) - time.time() <= _LONGEST_REST_SECONDS
    except OSError:
        return False


def _mark(chore: _Task, home: str) -> str:
    return paths.run_file(home, f"{chore.name}-failed")
