"""Difficult conditions for a store: locks, small disks, old formats and raw SQL."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from support.person import ROOT

RELEASED = ROOT / "tests/store/released"


def sql(person, statement, *values):
    with closing(sqlite3.connect(person.home / "memokeep.db", isolation_level=None)) as db:
        return db.execute(statement, values).fetchall()


def contents(person):
    return [row["content"] for row in person.memos()]


def failures(person):
    """What `doctor` says of each check that fails."""
    done = person.attempt("doctor", "--json")
    checks = json.loads(done.stdout)["checks"]
    failed = {check["name"]: check["detail"] for check in checks if check["level"] == "fail"}
    assert done.returncode == bool(failed)
    return failed


def with_released_store(person, released):
    person.home.mkdir(mode=0o700)
    Path(shutil.copy(RELEASED / f"format-{released}.db", person.home / "memokeep.db")).chmod(0o600)
    return person


@contextmanager
def locked(person):
    with closing(sqlite3.connect(person.home / "memokeep.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


class Disk:
    """A real file system of 8 MB as the person's home. Only their processes see it.

    A fork would not, so a test that uses one is marked `no_fork`.
    """

    def __init__(self, person):
        person.home.mkdir()
        # In there everyone is user 0, whose scratch folder may belong to the real root.
        script = """
            [ ! -d /tmp/memokeep-0 ] || mount -t tmpfs -o mode=700 scratch /tmp/memokeep-0
            mount -t tmpfs -o size=8m,mode=700 disk "$0" && echo ready && exec cat
        """
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        if not (shutil.which("unshare") and shutil.which("nsenter")):
            pytest.skip("a private disk needs Linux's unshare and nsenter")
        self._holder = subprocess.Popen(
            ["unshare", "-rm", "sh", "-c", script, person.home], **pipes
        )
        if not self._holder.stdout.readline():
            self.__exit__()
            pytest.skip("this system allows no private mount")
        enter = ["nsenter", f"--target={self._holder.pid}", "-U", "-m", "--preserve-credentials"]
        self.person = replace(person, within=(*enter, f"--wdns={person.folder}"))
        self._filler = Path(f"/proc/{self._holder.pid}/root{person.home}/filler")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._holder.communicate()

    def fill(self, leaving=0):
        with suppress(OSError), open(self._filler, "wb", buffering=0) as out:
            while True:
                out.write(bytes(4096))
        os.truncate(self._filler, self._filler.stat().st_size - leaving)

    def empty(self):
        self._filler.unlink()

    def make_read_only(self):
        remount = ["mount", "-o", "remount,bind,ro", self.person.home]
        subprocess.run([*self.person.within, *remount], check=True)
