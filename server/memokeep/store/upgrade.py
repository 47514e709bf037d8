"""Brings a SQLite file to the current format: backed up first, and all steps or none."""

import os
import sqlite3
from contextlib import ExitStack

from sqlite_utils import Database

from memokeep.errors import SettingUp
from memokeep.memo import AUTOMATIC
from memokeep.store import audit, backups, retention
from memokeep.store.connection import Connection
from memokeep.store.database import FORMAT, HOOK_STORE_BYTES, UPGRADING
from memokeep.store.index import Index
from memokeep.store.memos import Memos
from memokeep.store.migrations import migrations
from memokeep.system import files

_HOOK_WAIT_SECONDS = 3.0


def upgrade(db: Connection, *, is_hook: bool, back_up: bool) -> int:
    """Create or upgrade a file's schema, and return the format that it had."""
    try:
        return _upgrade(db, is_hook, back_up)
    except (OSError, sqlite3.Error) as error:
        raise db.explain(error) from error


def _upgrade(db: Connection, is_hook: bool, back_up: bool) -> int:
    path = db.path
    if is_hook and os.path.getsize(path) > HOOK_STORE_BYTES:
        raise SettingUp(UPGRADING)
    wait = _HOOK_WAIT_SECONDS if is_hook else None
    with ExitStack() as locks:
        try:  # In the order in which a restore takes them.
            backup_dir = None
            if back_up and db.value("PRAGMA user_version"):
                backup_dir = locks.enter_context(backups.BackupDir(os.path.dirname(path), wait))
            locks.enter_context(files.lock(backups.upgrade_lock(path), wait))
        except BlockingIOError:
            raise SettingUp(UPGRADING) from None
        found: int = db.value("PRAGMA user_version")
        if found < FORMAT:
            if not os.path.getsize(path):  # A process may still hold that of a file that has gone.
                files.remove(f"{path}-shm")
            db.run("PRAGMA journal_mode = WAL")
            with db.writing():
                if backup_dir:
                    backup_dir.add_file(path, f"{retention.UPGRADE}{found}")
                migrations.apply(
                    Database(db.driver, execute_plugins=False, recursive_triggers=False)
                )
                if backup_dir and not (index := Index(db)).size():  # It was lost or damaged.
                    for memo in Memos(db, audit.Audit(db)).everything():
                        index.add(memo)
                if found == 1:
                    audit.Audit(db).seal_all(audit.UPGRADE, AUTOMATIC)
                db.run(f"PRAGMA user_version = {FORMAT}")
        return found
