"""Carrying on after another program has swapped the store's file, and telling the person."""

import os
from contextlib import suppress
from functools import partial

from memokeep import paths
from memokeep.actions import errorlog
from memokeep.errors import Busy, SettingUp, StoreUnavailable, runnable
from memokeep.store import Store, copying, salvage, swaps
from memokeep.store.backups import BackupDir, list_backups, snapshot
from memokeep.store.database import HOOK_STORE_BYTES
from memokeep.store.retention import BEFORE_SWAP, Backup
from memokeep.system import files
from memokeep.templates import notices

_BACKUPS_SECONDS = 1


def settle(home: str, lock_timeout: float, *, is_hook: bool) -> str:
    """Make a file that may have been swapped safe to open. Return the notice, or "" if it was not.

    If the old file's log does not fit it, the file becomes the newest backup and the pair is put
    aside as damaged. The recovery that follows adds to that backup what the log still gives.
    """
    if is_hook and os.path.getsize(paths.database_file(home)) > HOOK_STORE_BYTES:
        raise SettingUp(notices.CHECKING_SWAP)
    try:
        with BackupDir(home, lock_timeout) as backup_dir:
            if not swaps.is_suspected(home):  # Another process was first.
                return ""
            is_spoilt, notice = swaps.is_spoilt_by_log(home), ""
            if is_spoilt:
                backup_dir.add("swapped-in", partial(swaps.copy_without_log, home))
            if is_spoilt or swaps.is_renamed_over(home) or not swaps.is_whole(home):
                # Before the signs of it are gone, since this process may be ended at any time.
                notice = _tell(home, notices.SWAPPED.format(home=home))
                _mark(home, swaps.last_seen(home).inode)
            if is_spoilt:
                salvage.put_aside(home, with_memos=True)
            files.remove(paths.last_seen_file(home))
            return notice
    except BlockingIOError:
        raise Busy(notices.CHECKING_SWAP) from None
    except OSError as error:
        advice = "Check the disk and its free space, then try again."
        raise StoreUnavailable(f"Cannot check the replaced store: {error}. {advice}") from error


def save_old(store: Store, inode: int, home: str, home_inode: int) -> str:
    """Back up what a connection still reads of a file that was moved, or renamed over.

    The inodes are those of the file and the home that it was opened in. Return the notice, or "" if
    a recovery has moved the file. If the whole home is gone, nothing is saved, since the person may
    have meant to delete it.
    """
    present, marker = files.inode_of(paths.database_file(home)), _marker(home, inode)
    is_unnoticed = swaps.last_seen(home).inode == inode and present != inode
    if not (is_unnoticed or os.path.exists(marker)):
        # That there is a folder proves nothing, since any hook or command makes a new one.
        is_home_gone = files.inode_of(home) != home_inode
        return _tell(home, notices.HOME_GONE.format(home=home)) if is_home_gone else ""
    message = notices.SWAPPED.format(home=home)
    with suppress(StoreUnavailable, OSError), BackupDir(home, _BACKUPS_SECONDS) as backup_dir:
        files.remove(marker)
        saved = _back_up_once(store, home, backup_dir)
        return _tell(home, message, notices.SAVED_BEFORE_SWAP.format(name=saved.name))
    return _tell(home, message)


def _back_up_once(store: Store, home: str, backup_dir: BackupDir) -> Backup:
    """Back the old file up, unless another process that had it open has done so."""
    earlier, (number, _, digest) = list_backups(home), store.audit.latest()
    for backup in earlier:
        if backup.reason == BEFORE_SWAP and swaps.last_entry(backup.path) == (number, digest):
            return backup
    saved = copying.back_up(store, backup_dir, BEFORE_SWAP)
    if earlier and salvage.unfinished(home):  # That recovery must still begin from the same one.
        backup_dir.add(earlier[0].reason, partial(snapshot, earlier[0].path))
    return saved


def _mark(home: str, inode: int) -> None:
    """Leave word for any process that still has the old file open."""
    if inode != files.inode_of(paths.database_file(home)):
        os.close(files.open_private(_marker(home, inode)))


def _marker(home: str, inode: int) -> str:
    return paths.run_file(home, f"swapped-{inode}")


def _tell(home: str, *messages: str) -> str:
    for message in map(runnable, messages):
        errorlog.log(home, message)
        errorlog.queue_notice(home, message)
    return runnable(" ".join(messages))
