"""A capture that cannot reach the store waits in the spool, or the person is told."""

import json
import shutil
import sys

import pytest

from support.git import git
from support.secrets import token
from support.stores import Disk, failures, locked

GITHUB_TOKEN = token()
PORT, PORT_QUESTION = "staging uses port 6543", "which port does staging use?"


@pytest.fixture
def disk(without_model):
    with Disk(without_model) as small:
        yield small


def test_a_capture_that_meets_a_lock_is_reported_and_saved_later_exactly_once(person):
    person.add("anything")
    with locked(person):
        assert "has not saved" in person.types(f"remember that {PORT}").person
        assert "not yet saved 1" in person.starts(session="two").person
    (waiting,) = (p for p in (person.home / "spool").iterdir() if ".turn." not in p.name)
    entry = waiting.read_bytes()

    output = person.starts(session="three")
    assert "now saved 1" in output.person
    assert PORT in output.agent
    person.run("forget", "that", "--yes")
    waiting.write_bytes(entry)  # As if it had crashed before removing the file.
    assert PORT not in person.starts(session="four").agent


def test_a_capture_that_cannot_be_kept_at_all_is_reported_now_and_at_the_next_start(person):
    person.home.write_text("a file is in the way", encoding="utf-8")
    output = person.types(f"remember that {PORT}")
    assert "could not save" in output.person
    assert "not saved" in output.agent
    person.home.unlink()
    assert "could not save" in person.starts(session="two").person
    assert person.starts(session="three").raw == {}


def test_recall_goes_on_while_the_store_is_locked(person):
    person.add(PORT)
    with locked(person):
        assert PORT in person.types(PORT_QUESTION).agent


def test_turns_wait_too_and_nothing_waits_unfiltered(without_model):
    person = without_model
    person.add("anything")
    with locked(person):
        person.talks(f"why does {GITHUB_TOKEN} fail? <private>quokkaz</private>", "No idea.")
        assert "did not save" in person.types(f"remember that my token is {GITHUB_TOKEN}").person
        person.talks("how slow is checkout?", "About two seconds.", session="two")
        assert b"checkout" in person.stored_bytes()
        assert not any(word.encode() in person.stored_bytes() for word in (GITHUB_TOKEN, "quokkaz"))
    assert person.turns()[-2:] == ["how slow is checkout?", "About two seconds."]
    assert not any((person.home / "spool").iterdir())


def test_a_repeat_that_is_replayed_does_not_undo_a_later_forget(without_model):
    person = without_model
    memo = person.add(PORT)
    with locked(person):
        person.types(f"remember that {PORT}")
    entries = {path: path.read_bytes() for path in (person.home / "spool").iterdir()}
    person.run("forget", memo, "--yes")
    for path, entry in entries.items():
        path.write_bytes(entry)
    assert [row["current"] for row in person.memos()] == [False]


@pytest.mark.parametrize("entry", [b"{", json.dumps({"draft": {"content": 7}}).encode()])
def test_an_unreadable_entry_is_kept_and_holds_nothing_up(without_model, entry):
    person = without_model
    person.add("anything")
    (person.home / "spool").mkdir(mode=0o700)
    (person.home / "spool/1.json").write_bytes(entry)
    person.add(PORT)
    assert "by hand" in failures(person)["spool"]
    assert (person.home / "spool/1.json.unreadable").read_bytes() == entry


@pytest.mark.no_fork
def test_on_a_full_disk_a_capture_waits_and_recall_goes_on(disk):
    person = disk.person
    person.add("anything")
    disk.fill()
    assert "has not saved" in person.types(f"remember that {PORT}").person
    assert person.finds("anything") == ["anything"]
    disk.empty()
    assert "now saved 1" in person.starts(session="two").person
    assert [row["content"] for row in person.memos()] == ["anything", PORT]
    person.run("backup", "create")  # The daily one failed, and doctor says to.
    assert failures(person).keys() <= {"model"}


@pytest.mark.no_fork
def test_an_import_that_fills_the_disk_stops_whole_and_can_be_run_again(disk):
    person, rows = disk.person, [{"content": f"note {n} " * 60, "type": "note"} for n in range(600)]
    person.add("anything")
    disk.fill(leaving=1_200_000)
    assert "space" in person.refused("import", "-", stdin="\n".join(map(json.dumps, rows)))
    disk.empty()
    person.load(rows)
    assert len(person.exported()) == 601
    assert failures(person).keys() <= {"model"}


@pytest.mark.no_fork
def test_in_a_read_only_home_the_person_is_told_and_recall_goes_on(disk):
    person = disk.person
    person.add(PORT)
    disk.make_read_only()
    output = person.types("remember that we indent with tabs")
    assert "could not save" in output.person
    assert "not saved" in output.agent
    output = person.starts(session="two")
    assert "could not save" in output.person
    assert PORT in output.agent
    assert person.finds("staging") == [PORT]
    assert "write" in failures(person)


def test_a_prompt_beyond_the_limit_passes_with_a_word_to_the_person(without_model):
    assert "16,000,000 bytes" in without_model.types("remember " * 2_000_000).person


def test_git_does_not_run_while_the_spool_holds_the_write_lock(without_model, tmp_path):
    person, seen = without_model, tmp_path / "seen"
    git(person.folder, "init")
    (person.folder / "cart.py").write_text("def total_price():\n    return 1\n", encoding="utf-8")
    person.add("anything")
    with locked(person):
        person.types("remember that `total_price` must never round")
    (spy := tmp_path / "bin/git").parent.mkdir()
    script = f"""#!{sys.executable}
import os, sqlite3, sys
with open({str(seen)!r}, "a") as seen:
    try:
        sqlite3.connect({str(person.home / "memokeep.db")!r}, 0).execute("BEGIN IMMEDIATE")
        print("free", file=seen)
    except sqlite3.OperationalError:
        print("locked", file=seen)
os.execv({shutil.which("git")!r}, sys.argv)
"""
    spy.write_text(script, encoding="utf-8")
    spy.chmod(0o755)

    person.with_env(PATH=f"{spy.parent}:{person.env['PATH']}").run("list")
    assert set(seen.read_text(encoding="utf-8").split()) == {"free"}
    assert "cart.py" in json.dumps(person.memos()[-1])
