"""Making backups, and telling how they stand."""

from contextlib import closing
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import errorlog
from memokeep.errors import StoreUnavailable, runnable
from memokeep.store import Store, backups, copying, salvage
from memokeep.store.backups import Backup, BackupDir
from memokeep.store.erasures import Tombstone
from memokeep.store.salvage import CorruptDatabase
from memokeep.templates import notices


class BackupCheck(NamedTuple):
    backup: Backup
    memos: int  # Versions of every kind, turns and notes included.
    fault: str = ""
    doubt: str = ""  # It can be read, but does not match its audit chain.

    @property
    def is_good(self) -> bool:
        return not (self.fault or self.doubt)


def create(store: Store, home: str) -> BackupCheck:
    with BackupDir(home) as backup_dir:
        return verify(copying.back_up(store, backup_dir, "manual"))


def verify_all(home: str) -> list[BackupCheck]:
    """Each is read through again, newest first."""
    if not backups.list_backups(home):
        return []
    with BackupDir(home):
        return list(map(verify, backups.list_backups(home)))


def is_due(store: Store, home: str) -> bool:
    """Whether a day has passed since the last, and something has changed.

    A database that many machines share is not copied to each of them unasked.
    """
    if not store.is_file:
        return False
    newest = next((each.at for each in backups.list_backups(home) if not each.is_misdated), 0)
    return clock.now() - newest >= clock.DAY and store.audit.latest()[1] > newest


def tombstones_in_backups(home: str) -> list[Tombstone]:
    """Every backup has the marks, so they outlive a store that is lost."""
    found: list[Tombstone] = []
    for each in backups.list_backups(home):
        with closing(CorruptDatabase(each.path)) as copy:
            found += copy.erasures()
    return found


def report_lost_store(store: Store, home: str) -> str:
    """For a new store. If it has backups, the old one was lost, and this is the notice of that."""
    if not (found := backups.list_backups(home)):
        return ""
    with store.writing():
        store.erasures.add(tombstones_in_backups(home))
    if salvage.unfinished(home):
        return ""
    message = runnable(notices.STARTED_AFRESH.format(name=found[0].name))
    errorlog.log(home, message)
    errorlog.queue_notice(home, message)
    return message


def verify(backup: Backup) -> BackupCheck:
    """Call while holding the shelf."""
    try:
        return BackupCheck(backup, backups.inspect(backup.path), doubt=backups.doubt(backup.path))
    except StoreUnavailable as error:
        return BackupCheck(backup, 0, str(error))
