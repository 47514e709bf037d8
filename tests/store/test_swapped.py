"""A home in a synced folder, and a database that is swapped under a running server."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from memokeep.actions.admin import synced_folder
from memokeep.doors.session import Session, open_store
from memokeep.errors import Busy
from memokeep.search import keyword
from memokeep.settings import load_settings
from memokeep.store import Store, salvage, swaps
from support.stores import contents, failures, sql

OURS, THEIRS, LATER = "staging uses port 6543", "invoices are numbered by year", "we use tabs"


@pytest.mark.parametrize(
    ("folder", "marker", "service"),
    [
        ("Dropbox (Acme)", "", "Dropbox"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "", "iCloud Drive"),
        ("OneDrive - Acme", "", "OneDrive"),
        ("Library/CloudStorage/GoogleDrive-zoe@example.com/My Drive", "", "Google Drive"),
        ("shared", ".stfolder", "Syncthing"),
        ("cloud", ".sync_0a1b2c.db", "Nextcloud"),
        ("zoe", ".dropbox", ""),
        ("code/onedrive-client", "", ""),
    ],
)
def test_a_synced_folder_is_known_by_its_name_or_its_marker(tmp_path, folder, marker, service):
    (tmp_path / folder / marker).mkdir(parents=True)
    warning = synced_folder.warning(str(tmp_path / folder / "tools/memokeep"))
    assert f"that {service} syncs" in warning if service else not warning


@pytest.mark.posix
def test_a_synced_folder_is_known_behind_a_link(tmp_path):
    (tmp_path / "Dropbox").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "Dropbox")
    assert "that Dropbox syncs" in synced_folder.warning(str(tmp_path / "link/memokeep"))


@pytest.mark.parametrize("first_run", ["start", "command"])
def test_the_first_run_and_doctor_warn_of_a_synced_home(without_model, tmp_path, first_run):
    person = without_model.with_env(MEMOKEEP_HOME=tmp_path / "Dropbox/memokeep")
    told = person.starts().person if first_run == "start" else person.attempt("add", OURS).stderr
    assert "sync FOLDER" in told
    assert "Dropbox" not in person.attempt("add", LATER).stderr
    assert "sync FOLDER" in person.attempt("doctor").stdout


def with_larger_store(person, tmp_path, *, is_related=False):
    """The person on another machine, with 100 notes. A related store began as a copy of theirs."""
    elsewhere = person.with_env(MEMOKEEP_HOME=tmp_path / "other")
    if is_related:
        shutil.copytree(person.home, elsewhere.home)
    elsewhere.load([{"content": f"note {n} " * 40, "type": "note"} for n in range(100)])
    return elsewhere


def by_rename(source, target):
    os.replace(shutil.copy(source, f"{target}.new"), target)


@pytest.mark.parametrize("swap", [by_rename, shutil.copyfile])
@pytest.mark.parametrize("first_to_look", ["server", "command", "hook", "nobody"])
@pytest.mark.parametrize("is_related", [True, False])
def test_a_swap_is_told_and_spoils_nothing(
    without_model, tmp_path, swap, first_to_look, is_related
):
    person = without_model
    person.add("anything")
    elsewhere = with_larger_store(person, tmp_path, is_related=is_related)
    elsewhere.add(THEIRS, "--global")

    with person.agent() as agent:
        agent.store(OURS)
        swap(elsewhere.home / "memokeep.db", person.home / "memokeep.db")
        if first_to_look == "hook":
            person.types(f"remember that {LATER}")
        elif first_to_look == "command":
            person.add(LATER)
        if first_to_look != "nobody":
            agent.store("the linter is ruff" if first_to_look != "server" else LATER)
    if first_to_look == "nobody":
        person.add(LATER)

    assert "replaced Memokeep's database" in person.starts().person
    assert {THEIRS, LATER} <= set(contents(person))
    assert failures(person).keys() <= {"model"}
    if swap is by_rename and first_to_look != "nobody":
        (saved,) = (person.home / "backups").glob("*before-swap.db")
        person.run("backup", "restore", saved)
        assert OURS in contents(person)


def test_an_older_copy_put_in_place_is_told(without_model, tmp_path):
    person = without_model
    person.add("anything")
    shutil.copy(person.home / "memokeep.db", tmp_path / "older.db")
    person.add(OURS)
    with person.agent() as agent:
        assert agent.finds("staging") == [OURS]
        shutil.copyfile(tmp_path / "older.db", person.home / "memokeep.db")
        agent.store(LATER)
    assert "replaced Memokeep's database" in person.starts().person
    assert contents(person) == ["anything", LATER]
    assert failures(person).keys() <= {"model"}


def test_a_larger_file_put_in_place_beside_an_emptied_log_is_usable(without_model, tmp_path):
    person = without_model
    elsewhere = with_larger_store(person, tmp_path)
    with person.agent() as agent:
        person.run("erase", agent.store(OURS), "--yes")
        shutil.copyfile(elsewhere.home / "memokeep.db", person.home / "memokeep.db")
        agent.store(LATER)
    assert len(contents(person)) == 101
    assert failures(person).keys() <= {"model"}


@pytest.mark.sqlite_only
def test_a_file_that_is_being_overwritten_is_not_opened(caller):
    path, log = Path(caller.home, "memokeep.db"), Path(caller.home, "memokeep.db-wal")
    os.truncate(path, 0)
    with pytest.raises(Busy):
        Session(keyword.find, lock_timeout=0).store(load_settings(os.environ))
    assert log.stat().st_size


@pytest.mark.parametrize("first_to_look", ["server", "command", "hook"])
@pytest.mark.parametrize("is_related", [True, False])
def test_a_file_that_was_read_while_it_was_empty_is_not_spoilt(
    without_model, tmp_path, first_to_look, is_related
):
    person = without_model
    person.add("anything")
    elsewhere = with_larger_store(person, tmp_path, is_related=is_related)
    elsewhere.add(THEIRS, "--global")
    file = person.home / "memokeep.db"
    with person.agent() as agent:
        agent.store(OURS)
        os.truncate(file, 0)
        sql(person, "PRAGMA user_version")  # SQLite deletes a log beside an empty file.
        assert not (person.home / "memokeep.db-wal").exists()
        shutil.copyfile(elsewhere.home / "memokeep.db", file)
        if first_to_look == "hook":
            person.types("remember that the linter is ruff")
        elif first_to_look == "command":
            person.add("the linter is ruff")
        agent.store(LATER)
    assert "replaced Memokeep's database" in person.starts().person
    assert {THEIRS, LATER} <= set(contents(person))
    assert failures(person).keys() <= {"model"}


@pytest.mark.posix
def test_a_store_that_another_process_recovers_during_the_check_is_opened_again(
    without_model, tmp_path, monkeypatch
):
    person = without_model
    person.add("anything")
    elsewhere = with_larger_store(person, tmp_path)
    settings = load_settings(person.env)
    with closing(Session(keyword.find)) as session:
        session.store(settings)
        person.add(OURS)
        # Closing the file in this process would drop the session's locks.
        subprocess.run(["cp", elsewhere.home / "memokeep.db", settings.file], check=True)
        monkeypatch.setattr(swaps, "wait_until_written", lambda *_: person.add(LATER))

        found = [memo.content for memo in session.store(settings).memos.everything()]

    assert LATER in found


@pytest.mark.posix
def test_a_swap_between_the_check_and_the_opening_spoils_nothing(
    without_model, tmp_path, monkeypatch
):
    person = without_model
    person.add("anything")
    elsewhere = with_larger_store(person, tmp_path)
    elsewhere.add(THEIRS, "--global")
    person.types(f"remember that {OURS}")
    assert (person.home / "memokeep.db-wal").stat().st_size

    def swap_and_open(path, **options):
        monkeypatch.setattr("memokeep.doors.session.Store", Store)
        by_rename(elsewhere.home / "memokeep.db", path)
        return Store(path, **options)

    monkeypatch.setattr("memokeep.doors.session.Store", swap_and_open)
    open_store(load_settings(person.env)).close()

    assert "replaced Memokeep's database" in person.starts().person
    assert THEIRS in contents(person)
    assert failures(person).keys() <= {"model"}


@pytest.mark.sqlite_only
def test_a_file_that_is_emptied_between_the_check_and_the_opening_keeps_its_log(
    caller, monkeypatch
):
    def empty_and_open(path, **options):
        os.truncate(path, 0)
        return Store(path, **options)

    monkeypatch.setattr("memokeep.doors.session.Store", empty_and_open)
    with pytest.raises(Busy):
        Session(keyword.find, lock_timeout=0).store(load_settings(os.environ))
    assert Path(caller.home, "memokeep.db-wal").stat().st_size


def test_a_swap_is_told_by_a_process_that_ends_while_it_moves_the_store_aside(
    without_model, tmp_path, monkeypatch
):
    person = without_model
    person.add("anything")
    elsewhere = with_larger_store(person, tmp_path)
    person.types(f"remember that {OURS}")
    by_rename(elsewhere.home / "memokeep.db", person.home / "memokeep.db")
    put_aside = salvage.put_aside
    monkeypatch.setattr(salvage, "put_aside", lambda *a, **k: sys.exit(put_aside(*a, **k)))

    with pytest.raises(SystemExit):
        open_store(load_settings(person.env))

    person.add(LATER)
    assert "replaced Memokeep's database" in person.starts().person


def test_our_own_changes_and_a_copied_home_are_no_swap(without_model, tmp_path):
    person = without_model
    person.add(OURS)
    with person.agent() as agent:
        person.run("erase", agent.store(THEIRS), "--yes")
        person.run("backup", "restore")
        agent.store(LATER)
        copy = person.with_env(MEMOKEEP_HOME=tmp_path / "copy")
        shutil.copytree(person.home, copy.home, ignore=shutil.ignore_patterns("*.sock*"))
    for each in (person, copy):
        assert "replaced" not in each.starts().person
        assert LATER in contents(each)


@pytest.mark.parametrize("share", [0.2, 0.4, 0.6, 0.8])
def test_a_rewrite_of_our_own_that_was_cut_off_is_no_swap(without_model, tmp_path, share):
    person, file = without_model, without_model.home / "memokeep.db"
    person.load([{"content": f"memo {n} " + os.urandom(8).hex(" ") * 20} for n in range(200)])
    person.run("list")
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute("PRAGMA wal_autocheckpoint = 0")
        db.execute("VACUUM")
        copy = shutil.copytree(person.home, tmp_path / "killed")
    # A checkpoint copies pages from the log in order, and this one ended partway.
    with open(copy / "memokeep.db", "r+b") as half_written:
        half_written.write(file.read_bytes()[: int(file.stat().st_size * share) // 4096 * 4096])

    done = person.with_env(MEMOKEEP_HOME=copy).attempt("add", LATER)

    assert (done.returncode, done.stderr) == (0, "")
    assert not (copy / "damaged").exists()


def test_restoring_a_lost_store_is_no_swap(without_model):
    person = without_model
    person.add(OURS)
    person.run("backup", "create")
    person.add(LATER)
    person.run("list")
    (person.home / "memokeep.db").unlink()
    person.run("backup", "restore", "--yes")
    assert "Another program" not in person.attempt("list").stderr


@pytest.mark.parametrize("swap", [by_rename, shutil.copyfile])
def test_a_swap_straight_after_a_command_is_told(without_model, tmp_path, swap):
    person = without_model
    person.add("anything")
    shutil.copy(person.home / "memokeep.db", tmp_path / "older.db")
    person.add(OURS)
    swap(tmp_path / "older.db", person.home / "memokeep.db")
    assert "replaced Memokeep's database" in person.starts().person


def test_a_hold_still_asks_while_a_swapped_store_is_recovered(without_model, tmp_path):
    person, elsewhere = without_model, without_model.with_env(MEMOKEEP_HOME=tmp_path / "other")
    person.add("Ask before destroying", "--on-command", "terraform destroy*", "--hold")
    shutil.copytree(person.home, elsewhere.home)
    elsewhere.add(THEIRS)
    elsewhere.add(LATER)
    person.types(f"remember that {OURS}")
    by_rename(elsewhere.home / "memokeep.db", person.home / "memokeep.db")
    step = {"tool_name": "Bash", "tool_input": {"command": "terraform destroy"}}
    assert all('"ask"' in json.dumps(person.hook("PreToolUse", **step).raw) for _ in range(3))
    (person.home / "memokeep.db").unlink(missing_ok=True)
    assert '"ask"' in json.dumps(person.hook("PreToolUse", **step).raw)


def test_a_store_moved_aside_under_a_server_is_saved_first(without_model):
    person = without_model
    with person.agent() as agent:
        agent.store(OURS)
        agent.finds("staging")
        (person.home / "memokeep.db").rename(person.home / "conflicted copy.db")
        agent.store(LATER)
    (saved,) = (person.home / "backups").glob("*before-swap.db")
    person.run("backup", "restore", saved)
    assert OURS in contents(person)


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("first_to_look", ["server", "command", "hook"])
def test_a_home_that_is_moved_under_a_server_is_told(
    without_model, tmp_path, first_to_look, is_deleted
):
    person = without_model
    with person.agent() as agent:
        agent.store(OURS)
        person.home.rename(tmp_path / "elsewhere")
        if is_deleted:
            shutil.rmtree(tmp_path / "elsewhere", ignore_errors=True)
        if first_to_look == "hook":
            person.types(f"remember that {THEIRS}")
        elif first_to_look == "command":
            person.add(THEIRS)
        agent.store(LATER)
    assert "was moved or deleted" in person.starts().person
    assert OURS not in contents(person)
    assert not list(person.home.glob("backups/*before-swap.db"))
