"""`doctor` finds each kind of damage and names its remedy. The audit log shows every change."""

import os
from pathlib import Path

import pytest

from memokeep.actions.admin import backup
from memokeep.actions.erase.erase import erase
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft
from memokeep.store import backups
from support.stores import failures, sql

PORT = "staging uses port 6543"


@pytest.mark.parametrize(
    "damage",
    [
        "INSERT INTO passage_terms (passage_terms) VALUES ('delete-all')",
        "DROP TABLE vocabulary",
        "DELETE FROM passages",
        "DELETE FROM passage_terms_data WHERE id > 10",
        "DROP TABLE passage_terms",
        "DROP TABLE vectors",
        "UPDATE vectors SET tokens = x'00'",
        "UPDATE memos SET status = 'forgotten'",
    ],
)
def test_damage_to_what_is_derived_is_found_and_rebuilt(person, damage):
    person.load([{"content": PORT}])
    before = person.run("export")
    sql(person, damage)
    assert "doctor --fix" in failures(person)["index"]
    person.run("doctor", "--fix")
    assert person.finds("which network socket for the test system?") == [PORT]
    assert person.run("export") == before


def test_fix_keeps_the_vectors_of_a_sound_index_and_rebuild_makes_them_anew(person):
    person.load([{"content": PORT}])
    before = sql(person, "SELECT passage FROM vectors")
    (person.home / "triggers").unlink(missing_ok=True)
    person.run("doctor", "--fix")
    assert sql(person, "SELECT passage FROM vectors") == before
    person.run("doctor", "--rebuild")
    assert sql(person, "SELECT passage FROM vectors") not in (before, [])


def test_fix_brings_back_an_index_of_a_table(without_model):
    without_model.add(PORT)
    sql(without_model, "DROP INDEX turns_by_time")
    without_model.attempt("doctor", "--fix")
    assert sql(without_model, "SELECT 1 FROM sqlite_master WHERE name = 'turns_by_time'")


@pytest.mark.sqlite_only
def test_a_backup_is_examined_again_only_once_a_byte_of_it_has_changed(caller, monkeypatch):
    remember(caller, Draft(PORT))
    path = Path(backup.create(caller.store, caller.home).backup.path)
    with monkeypatch.context() as unexamined:
        unexamined.delattr(backups, "inspect")
        assert [(each.memos, each.fault) for each in backup.check_all(caller.home)] == [(1, "")]
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"port 6543", b"port 6\xff43"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):
        assert "damaged" in backup.check_all(caller.home)[0].fault


def test_open_permissions_and_lost_triggers_are_repaired_and_the_tool_says_the_same(person):
    person.add("run make only with OSD=sdl", "--on-command", "make*")
    (person.home / "mine.txt").touch(mode=0o644)
    (person.home / "memokeep.db").chmod(0o644)
    (person.home / "triggers").unlink()
    with person.agent() as agent:
        assert failures(person).keys() == {"permissions", "index"}
        assert agent.call("diagnostics") == person.attempt("doctor").stdout.rstrip()
    person.run("doctor", "--fix")
    assert (person.home / "mine.txt").stat().st_mode & 0o777 == 0o644


def test_a_hook_that_failed_is_reported(without_model):
    without_model.add(PORT)
    (without_model.home / "settings.json").write_text("{", encoding="utf-8")
    without_model.types("which port does staging use?")
    (without_model.home / "settings.json").unlink()
    assert "prompt hook: Cannot read" in without_model.attempt("doctor").stdout


def test_every_change_is_in_the_chain_with_its_door_and_without_its_text(without_model):
    person = without_model
    person.run("journal", "off")
    person.types(f"remember that {PORT}")
    with person.agent() as agent:
        agent.store("staging uses port 7000")
    person.run("revert", "that", "--yes")
    person.load([{"content": "lunch is at noon"}])
    memo = person.json("list")["results"][0]["id"]
    person.run("erase", memo, "--yes")

    entries = person.json("audit")["entries"][::-1]
    assert [(e["action"], e["origin"]["source"], e["origin"]["door"]) for e in entries] == [
        ("switch the journal off", "user", "cli"),
        ("store", "user", "hook"),
        ("replace", "agent", "mcp"),
        ("revert", "user", "cli"),
        ("store", "import", "cli"),
        ("erase", "user", "cli"),
    ]
    assert [e["action"] for e in person.json("audit", memo)["entries"]] == ["erase", "store"]
    assert person.json("audit", "--namespace", "another")["entries"] == []
    assert "staging" not in str(sql(person, "SELECT * FROM audit"))
    assert "chain" not in failures(person)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE audit SET door = 'mcp' WHERE seq = 1",
        "DELETE FROM audit WHERE seq = 1",
        "DELETE FROM audit WHERE seq = 2",
        "UPDATE memos SET content = 'staging uses port 6666' WHERE seq = 1",
        "UPDATE changes SET source = 'agent'",
        "UPDATE states SET valid_from = 5",
        "DELETE FROM memos WHERE seq = 2",
        "DELETE FROM erasures",
    ],
)
@pytest.mark.sqlite_only
def test_a_change_from_outside_breaks_the_chain(caller, damage):
    for text in (PORT, "lunch is at noon"):
        remember(caller, Draft(text))
    erase(caller, remember(caller, Draft("a passing thought")).memo.id)
    assert caller.store.audit.faults() == []
    caller.store.db.run(damage)
    assert caller.store.audit.faults()


@pytest.mark.parametrize("remedy", [("audit", "--accept"), ("backup", "restore")])
def test_fix_leaves_a_broken_chain_to_the_person(without_model, remedy):
    person = without_model
    person.add(PORT)
    person.run("backup", "create")
    sql(person, "UPDATE audit SET door = 'mcp'")
    person.attempt("doctor", "--fix")
    assert " ".join(remedy) in failures(person)["chain"]
    person.run(*remedy)
    assert "chain" not in failures(person)
    assert person.json("audit")["entries"][0]["action"] == "accept"
