"""Making and verifying backups, and using them to notice that a store was lost."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import errorlog
from memokeep.errors import StoreUnavailable, runnable
from memokeep.store import Store, backups, copying, retention, salvage
from memokeep.store.backups import BackupDir
from memokeep.store.erasures import Tombstone
from memokeep.store.retention import Backup
from memokeep.store.salvage import CorruptDatabase
from memokeep.templates import notices


class BackupCheck(NamedTuple):
    """The result of verifying one backup."""

    backup: Backup
    memos: int  # Versions of every kind, turns and notes included.
    fault: str = ""  # Why it cannot be read.
    audit_mismatch: str = ""  # It can be read, but does not match its audit chain.
    deleted: Sequence[str] = ()  # The names of the manual backups that a new one pushed out.

    @property
    def is_good(self) -> bool:
        """Tell whether the backup can be read and matches its audit chain."""
        return not (self.fault or self.audit_mismatch)


def create(store: Store, home: str) -> BackupCheck:
    """Back the store up now, and verify the result."""
    with BackupDir(home) as backup_dir:
        made = verify(copying.back_up(store, backup_dir, retention.MANUAL))
    deleted = [each.name for each in backup_dir.deleted if each.reason == retention.MANUAL]
    return made._replace(deleted=deleted)


def verify_all(home: str) -> list[BackupCheck]:
    """Read through every backup again, and return the results, newest first."""
    return _for_each(home, verify)


def check_all(home: str) -> list[BackupCheck]:
    """Find the backups that cannot be read, and return a result for each backup, newest first.

    It leaves their audit chains unchecked, and trusts one that is unchanged since it last passed.
    """

    def check(backup: Backup) -> BackupCheck:
        try:
            return BackupCheck(backup, backups.check(home, backup))
        except StoreUnavailable as error:
            return BackupCheck(backup, 0, fault=str(error))

    return _for_each(home, check)


def _for_each(home: str, check: Callable[[Backup], BackupCheck]) -> list[BackupCheck]:
    if not backups.list_backups(home):
        return []
    with BackupDir(home):
        return [check(backup) for backup in backups.list_backups(home)]


def is_due(store: Store, home: str) -> bool:
    """Tell whether a day has passed since the last backup, and something has changed.

    A database that many machines share is not copied to each of them unasked.
    """
    if not store.is_file:
        return False
    backed_up_at = next((each.at for each in backups.list_backups(home) if not each.is_misdated), 0)
    if clock.now() - backed_up_at < clock.DAY:
        return False
    _, changed_at, _ = store.audit.latest()
    return changed_at > backed_up_at


def tombstones_in_backups(home: str) -> list[Tombstone]:
    """Collect the tombstones from all backups, where they outlive a store that is lost."""
    tombstones: list[Tombstone] = []
    for backup in backups.list_backups(home):
        with closing(CorruptDatabase(backup.path)) as database:
            tombstones += database.erasures()
    return tombstones


def report_lost_store(store: Store, home: str) -> str:
    """Tell the person if a new store has backups, which means that the old one was lost.

    The new store takes over the backups' tombstones. Return the notice, or "" if there is none.
    """
    existing = backups.list_backups(home)
    if not existing:
        return ""
    with store.writing():
        store.erasures.add(tombstones_in_backups(home))
    if salvage.unfinished(home):
        return ""
    message = runnable(notices.STARTED_AFRESH.format(name=existing[0].name))
    errorlog.log(home, message)
    errorlog.queue_notice(home, message)
    return message


def verify(backup: Backup) -> BackupCheck:
    """Read through a backup and check its audit chain. Call it inside `with BackupDir(home)`."""
    try:
        versions = backups.inspect(backup.path)
        return BackupCheck(backup, versions, audit_mismatch=backups.audit_fault(backup.path))
    except StoreUnavailable as error:
        return BackupCheck(backup, 0, fault=str(error))
