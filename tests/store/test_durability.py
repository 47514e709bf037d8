"""Nothing acknowledged is lost, nothing erased remains, and an upgrade is all or nothing."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlite_utils import Migrations

from memokeep.actions.remember import remember
from memokeep.errors import StoreUnavailable
from memokeep.memo import Draft
from memokeep.store import Store, connection, migrations

WRITER = """
import os, sys
from memokeep import settings
from memokeep.actions.remember import remember
from memokeep.doors.session import Session
from memokeep.memo import Draft, Origin, Source
from memokeep.search import keyword

sys.stdin.read()
caller = Session(keyword.find).caller(settings.load(os.environ), ".", Origin(Source.USER, "test"))
for number in range(int(sys.argv[2])):
    print(remember(caller, Draft(f"writer {sys.argv[1]} memo {number}")).memo.id, flush=True)
"""


def test_eight_processes_create_one_store_and_no_acknowledged_write_is_lost(without_model):
    person = without_model
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(name), "20" if name else "100000"],
            cwd=person.folder,
            env=person.env,
            **pipes,
        )
        for name in range(8)
    ]
    for writer in writers:
        writer.stdin.close()
    acknowledged = [writers[0].stdout.readline().strip()]
    writers[0].kill()
    for writer in writers:
        with writer:
            acknowledged += writer.stdout.read().split()

    assert [writer.returncode for writer in writers[1:]] == [0] * 7
    assert set(acknowledged) <= {row["id"] for row in person.exported()}
    person.run("doctor")


def test_a_running_server_finds_what_another_process_wrote_or_erased(person):
    with person.agent() as agent:
        agent.store("lunch is at noon")
        assert agent.finds("kubernetes") == []
        memo = person.add("we run on kubernetes")
        assert agent.finds("container orchestration")[0] == "we run on kubernetes"
        person.run("erase", memo, "--yes")
        assert agent.finds("kubernetes") == []


def test_erased_text_is_gone_from_the_raw_bytes_while_a_server_runs(person):
    with person.agent() as agent:
        old = agent.store("codename zanzibarq", context="quokkaz", tags=["wombatz"])
        new = person.json("replace", old, "codename zanzibarq two")["id"]
        agent.store("an innocent bystander")
        agent.search("codename")
        assert b"zanzibarq" in person.stored_bytes()

        assert person.json("erase", new, "--yes") == {"erased": [old, new], "scrubbed": True}
        assert not any(word in person.stored_bytes() for word in (b"nzibarq", b"uokkaz", b"ombatz"))
        assert agent.finds("bystander") == ["an innocent bystander"]
    assert "was erased" in person.refused("revert", old, "--yes")


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return [
            *db.execute("SELECT * FROM sqlite_schema"),
            *db.execute("SELECT * FROM memos"),
            *db.execute("PRAGMA user_version"),
        ]


def test_an_interrupted_upgrade_changes_nothing_and_was_backed_up_first(
    caller, tmp_path, monkeypatch
):
    remember(caller, Draft("kept"))
    path = tmp_path / "home/memokeep.db"
    before, released = dump(path), connection.FORMAT
    upcoming = Migrations("upcoming")

    @upcoming()
    def succeeds(db):
        db.execute("CREATE TABLE extra (x)")

    @upcoming()
    def is_interrupted(db):
        db.execute("DELETE FROM memos")
        raise KeyboardInterrupt

    monkeypatch.setattr(migrations, "migrations", upcoming)
    for module in (connection, migrations):
        monkeypatch.setattr(module, "FORMAT", released + 1)
    with pytest.raises(KeyboardInterrupt):
        Store(str(path))
    assert dump(path) == dump(tmp_path / f"home/backups/format-{released}.db") == before


def test_older_code_declines_a_newer_store_even_one_it_has_open(caller, tmp_path):
    path = tmp_path / "home/memokeep.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    for attempt in (lambda: Store(str(path)), lambda: remember(caller, Draft("x"))):
        with pytest.raises(StoreUnavailable, match=r"format 99.*Update Memokeep"):
            attempt()
