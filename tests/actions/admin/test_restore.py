"""A damaged store is set aside untouched, and all that can be read is taken from it."""

import os
import random
import shutil

import pytest

from memokeep.actions.admin import restore
from memokeep.memo import AUTOMATIC
from memokeep.settings import load_settings
from memokeep.store import backups, salvage
from support.stores import contents, failures, sql


def test_a_store_of_random_bytes_is_set_aside_and_no_capture_is_lost(without_model):
    person, junk = without_model, random.Random(1).randbytes(50_000)
    person.add("first")
    person.run("backup", "create")
    (person.home / "memokeep.db").write_bytes(junk)
    assert "backup restore" in person.types("remember that staging uses port 6543").person
    assert "backup restore" in person.refused("add", "anything")
    assert "backup restore" in failures(person)["store"]
    assert (person.home / "memokeep.db").read_bytes() == junk

    person.run("backup", "restore")
    assert contents(person) == ["first", "staging uses port 6543"]
    assert next(person.home.glob("damaged/*/memokeep.db")).read_bytes() == junk


@pytest.mark.parametrize(
    ("table", "has_backup"), [("states", True), ("memos_by_standing", True), ("changes", False)]
)
def test_what_was_said_since_the_backup_is_taken_from_the_damaged_store(
    without_model, table, has_backup
):
    person = without_model
    old = person.add("staging uses port 5433")
    person.run("replace", old, "staging uses port 6543")
    for each in () if has_backup else backups.list_backups(str(person.home)):
        backups.discard(each)
    ((page,),) = sql(person, "SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    with open(person.home / "memokeep.db", "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)

    assert "backup restore" in failures(person)["store"]
    person.run("backup", "restore")
    assert [(row["content"][-4:], row["current"]) for row in person.exported()] == [
        ("5433", False),
        ("6543", True),
    ]
    assert person.finds("staging") == ["staging uses port 6543"]
    assert failures(person).keys() <= {"model"}


@pytest.mark.parametrize(
    ("good", "bad"),
    [(b"SQLite format 3\0\x10\0", bytes(18)), (b"port 6543", b"port 6\xff43"), (b"[]{}", b"[]{]")],
)
def test_a_few_bad_bytes_lose_no_other_memo(without_model, good, bad):
    person, path = without_model, without_model.home / "memokeep.db"
    person.add("staging uses port 6543")
    person.add("lunch is at noon", "--tag", "said-after-the-backup")
    path.write_bytes(path.read_bytes().replace(good, bad))
    assert "backup restore" in person.refused("list")
    assert person.json("backup", "restore")["salvaged"] == 1
    assert contents(person) == ["staging uses port 6543", "lunch is at noon"]


def test_what_is_said_in_the_middle_of_a_recovery_is_kept(without_model, monkeypatch):
    person, put_aside = without_model, salvage.put_aside
    person.add("first")
    person.run("backup", "create")
    (person.home / "memokeep.db").write_bytes(b"junk" * 1000)

    def interrupted(*arguments, **options):
        aside = put_aside(*arguments, **options)
        person.types("remember that lunch is at noon")
        return aside

    monkeypatch.setattr(salvage, "put_aside", interrupted)
    restore.restore(load_settings(os.environ), "", AUTOMATIC)
    assert contents(person) == ["first", "lunch is at noon"]


@pytest.fixture
def cut_off(without_model, monkeypatch):
    """A person whose damaged store was set aside, and nothing put in its place."""
    person, put_aside = without_model, salvage.put_aside
    person.add("first")
    person.add("staging uses port 5433")
    with open(person.home / "memokeep.db", "r+b") as store:
        store.write(b"junk")

    def crash(*arguments, **options):
        put_aside(*arguments, **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(salvage, "put_aside", crash)
    with pytest.raises(KeyboardInterrupt):
        restore.restore(load_settings(os.environ), "", AUTOMATIC)
    return person


@pytest.mark.parametrize("command", [("list",), ("backup", "restore"), ("backup", "create")])
def test_a_recovery_that_was_cut_off_is_finished_before_a_correction_is_judged(cut_off, command):
    assert "will save" in cut_off.types("remember that staging uses port 6543").person
    cut_off.run(*command)
    assert cut_off.finds("staging") == ["staging uses port 6543"]
    assert contents(cut_off) == ["first", "staging uses port 5433", "staging uses port 6543"]
    assert failures(cut_off).keys() <= {"model"}


def test_a_recovery_that_was_cut_off_needs_no_backup(cut_off):
    shutil.rmtree(cut_off.home / "backups")
    assert contents(cut_off) == ["first", "staging uses port 5433"]


def test_a_journal_that_is_off_takes_no_turn_in_a_recovery(without_model, request):
    without_model.run("journal", "off")
    person = request.getfixturevalue("cut_off")
    person.types("the launch codename is zanzibarq, by the way")
    person.run("list")
    assert b"nzibarq" not in person.stored_bytes()


def test_restoring_again_after_a_recovery_undoes_nothing(cut_off):
    cut_off.add("said since")
    assert "recovered already" in cut_off.refused("backup", "restore")
    assert "said since" in contents(cut_off)
