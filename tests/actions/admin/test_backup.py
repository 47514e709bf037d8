"""Backups are made unasked, and a restore loses nothing."""

import itertools
import os

import pytest

from memokeep import clock
from memokeep.actions.admin import backup, maintenance, restore
from memokeep.actions.write import insert
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft, new_id
from memokeep.settings import load_settings
from memokeep.store import backups, retention
from support.person import eventually
from support.stores import contents, failures


@pytest.mark.sqlite_only
def test_one_is_made_on_each_day_with_a_change_and_seven_are_kept(caller, monkeypatch):
    time, counts = [clock.now()], []
    monkeypatch.setattr(clock, "now", lambda: time[0])
    for half_day in range(24):
        if half_day < 19:
            remember(caller, Draft(f"note {half_day}", key=str(half_day)))
        time[0] += 2 * clock.SECOND
        maintenance.run_due(caller.store, caller.home)
        counts.append(len(backups.list_backups(caller.home)))
        time[0] += clock.DAY // 2
    assert counts[:6] == [1, 1, 2, 2, 3, 3]
    found = backup.verify_all(caller.home)
    assert [(each.memos, each.fault) for each in found] == [(n, "") for n in range(19, 6, -2)]


@pytest.mark.sqlite_only
def test_a_backup_dated_by_a_wrong_clock_pushes_out_no_other(caller, monkeypatch):
    remember(caller, Draft("anything"))
    with monkeypatch.context() as wrong:
        wrong.setattr(clock, "now", lambda real=clock.now: real() + 400 * clock.DAY)
        maintenance.run_due(caller.store, caller.home)
    for _ in range(3):
        maintenance.run_due(caller.store, caller.home)
    assert [each.is_misdated for each in backups.list_backups(caller.home)] == [False, True]


@pytest.mark.sqlite_only
def test_a_restore_that_is_cut_off_keeps_its_source_and_the_store(caller, monkeypatch):
    remember(caller, Draft("anything"))
    oldest, *_ = (backup.create(caller.store, caller.home).backup for _ in range(retention.KEPT))
    remember(caller, Draft("said since"))

    def crash(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(insert, "index_missing", crash)
    with pytest.raises(KeyboardInterrupt):
        restore.restore(load_settings(os.environ), oldest.name, caller.origin)
    assert oldest in backups.list_backups(caller.home)
    assert caller.store.memos.total() == 2


def test_a_running_server_makes_the_daily_backup(without_model):
    without_model.types("remember that staging uses port 6543")
    with without_model.agent():
        eventually(lambda: backups.list_backups(str(without_model.home)))


def test_a_restore_saves_what_it_replaces_while_a_server_runs(person):
    with person.agent() as agent:
        old = agent.store("we run on kubernetes")
        name, before = person.json("backup", "create")["name"], person.run("export")
        agent.call("supersede", id=old, content="we run on bare metal")
        agent.store("lunch is at noon")
        assert agent.finds("lunch") == ["lunch is at noon"]

        saved = person.json("backup", "restore", name)["saved"]
        assert person.run("export") == before
        assert agent.finds("container orchestration") == ["we run on kubernetes"]
        assert "lunch is at noon" not in agent.finds("lunch")
        agent.store("dinner is at eight")

        person.run("backup", "restore", saved)
        assert agent.finds("midday meal")[0] == "lunch is at noon"
    assert "dinner is at eight" not in contents(person)
    assert failures(person) == {}


@pytest.mark.sqlite_only
def test_trying_each_backup_in_turn_pushes_out_none_of_them(caller, monkeypatch):
    monkeypatch.setattr(clock, "now", itertools.count(clock.now(), clock.SECOND).__next__)
    shelved = []
    for number in range(retention.KEPT):
        remember(caller, Draft(f"note {number}", key=str(number)))
        shelved.append(backup.create(caller.store, caller.home).backup)
    chosen = load_settings(os.environ)
    counts = [restore.restore(chosen, each.name, caller.origin).memos for each in shelved[::-1]]
    assert counts == [7, 6, 5, 4, 3, 2, 1]
    assert set(shelved) < set(backups.list_backups(caller.home))
    for _ in range(retention.KEPT + 1):
        remember(caller, Draft("anything", key=new_id()))
        backup.create(caller.store, caller.home)
    assert len(backups.list_backups(caller.home)) == retention.KEPT


def test_the_id_of_a_memo_that_a_restore_took_out_leads_to_the_backups(without_model):
    without_model.add("anything")
    name = without_model.json("backup", "create")["name"]
    memo = without_model.add("said since")
    without_model.run("backup", "restore", name)
    assert "A backup may still hold it" in without_model.refused("erase", memo, "--yes")


def test_a_restore_does_not_switch_the_journal_back_on(without_model):
    without_model.add("anything")
    name = without_model.json("backup", "create")["name"]
    without_model.run("journal", "off")
    without_model.run("backup", "restore", name)
    assert not without_model.json("journal")["prompts"]


def test_a_bad_backup_is_named_refused_and_passed_over(without_model):
    person = without_model
    person.add("first")
    good, bad = (person.json("backup", "create") for _ in range(2))
    os.truncate(bad["path"], bad["bytes"] // 2)
    assert [each["sound"] for each in person.json("backup", "list")["backups"]] == [False, True]
    assert "backup create" in failures(person)["backups"]
    assert "Nothing was changed" in person.refused("backup", "restore", bad["name"])
    assert "No backup begins" in person.refused("backup", "restore", "yesterday")
    said = person.run("backup", "restore")
    assert f"Restored {good['name']}" in said
    assert f"passed over {bad['name']}" in said


def test_a_lost_store_is_mentioned_at_the_very_next_start(without_model):
    without_model.add("anything")
    without_model.run("backup", "create")
    (without_model.home / "memokeep.db").unlink()
    assert "backup restore" in without_model.starts().person


def test_a_lost_store_is_mentioned_and_its_last_backup_outlives_the_next_seven(
    without_model, request
):
    person = without_model
    person.load([{"content": f"note {number}", "type": "note"} for number in range(5)])
    name = person.json("backup", "create")["name"]
    (person.home / "memokeep.db").unlink()
    assert name in person.attempt("add", "afresh").stderr
    assert f"backup restore {name}" in person.starts().person
    caller = request.getfixturevalue("caller")
    for _ in range(7):
        backup.create(caller.store, caller.home)
    assert len(person.json("backup", "list")["backups"]) == 7
    assert person.json("backup", "restore", name)["memos"] == 5
