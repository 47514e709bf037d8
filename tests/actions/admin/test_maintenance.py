"""An erasure is finished whatever other processes do, and a failed task holds up no other."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from memokeep.actions import errorlog
from memokeep.actions.admin import backup, maintenance
from memokeep.actions.erase import scrub
from memokeep.actions.erase.erase import delete, erase
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft
from memokeep.store import backups

SECRET, SECRET_BYTES = "the launch codename is zanzibarq", b"nzibarq"
# Byte 121 of the shared-memory file is the lock that SQLite holds during a checkpoint.
CHECKPOINT = """
import fcntl, sys, time
with open(sys.argv[1], "r+b") as shared:
    fcntl.lockf(shared, fcntl.LOCK_EX, 1, 121)
    print(flush=True)
    time.sleep(1)
"""


@contextmanager
def long_reader(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("BEGIN")
        db.execute("SELECT count(*) FROM memos").fetchall()
        yield


@pytest.mark.sqlite_only
def test_an_erasure_waits_for_the_checkpoint_of_another_process(caller, without_model):
    memo = remember(caller, Draft(SECRET)).memo
    command = [sys.executable, "-c", CHECKPOINT, without_model.home / "memokeep.db-shm"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert not caller.store.is_quiet()
        assert erase(caller, memo.id).scrubbed
    assert SECRET_BYTES not in without_model.stored_bytes()


@pytest.mark.parametrize("is_of_a_backup", [False, True])
@pytest.mark.sqlite_only
def test_the_first_command_after_a_long_reader_finishes_it(caller, without_model, is_of_a_backup):
    memo = remember(caller, Draft(SECRET)).memo
    copy = backup.create(caller.store, caller.home).backup
    with long_reader(copy.path if is_of_a_backup else without_model.home / "memokeep.db"):
        delete(caller, memo.id)
        without_model.add("lunch is at noon")
        assert not scrub.can_scrub_now(caller.store, caller.home)
        assert caller.store.erasures.unscrubbed()
    without_model.run("list")
    assert SECRET_BYTES not in without_model.stored_bytes()
    assert "could not" not in without_model.starts().person


@pytest.mark.sqlite_only
def test_a_backup_that_fails_is_reported_and_puts_off_no_erasure(caller, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(backups.BackupDir, "add", fail)
    monkeypatch.setattr(maintenance, "_PAUSE_PER_SECOND", 10**9)
    remember(caller, Draft("lunch is at noon"))
    memo = remember(caller, Draft(SECRET)).memo
    errorlog.queue_notice(caller.home, "A request was lost.")
    maintenance.run_due(caller.store, caller.home)
    assert not maintenance.are_due(caller.store, caller.home)
    waiting = errorlog.take_notices(caller.home)
    assert "A request was lost." in waiting
    assert "No space left" in waiting

    delete(caller, memo.id)
    maintenance.run_due(caller.store, caller.home)
    assert not caller.store.erasures.unscrubbed()


@pytest.mark.sqlite_only
def test_the_log_is_short_again_after_a_large_write(caller, tmp_path):
    with caller.store.writing():
        caller.store.db.run("CREATE TABLE ballast AS SELECT zeroblob(20000000)")
    assert (tmp_path / "home/memokeep.db-wal").stat().st_size < 1_000_000
