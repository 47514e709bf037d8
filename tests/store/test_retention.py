"""Large backups stay within a budget, and still reach back a week."""

import itertools
import os

import pytest

from memokeep import clock
from memokeep.actions.admin import backup, doctor, maintenance, restore
from memokeep.actions.write.remember import remember
from memokeep.doors.render import replies
from memokeep.memo import Draft, new_id
from memokeep.settings import load_settings
from memokeep.store import backups, retention

pytestmark = pytest.mark.sqlite_only
WEEK = 7 * clock.DAY


class Home:
    """A home whose budget has room for three of its backups, with a clock that can be moved."""

    def __init__(self, caller, monkeypatch):
        self.caller, self.ahead = caller, 0
        ticks = itertools.count(clock.now(), clock.SECOND // 1000)
        monkeypatch.setattr(clock, "now", lambda: next(ticks) + self.ahead)
        self.works(days=1)
        monkeypatch.setattr(retention, "BUDGET", int(3.5 * self.backups[0].size))

    @property
    def backups(self):
        return backups.list_backups(self.caller.home)

    @property
    def reasons(self):
        return sorted(each.reason for each in self.backups)

    def works(self, days):
        for _ in range(days):
            self.ahead += clock.DAY + 60 * clock.SECOND
            remember(self.caller, Draft(f"note {new_id()}", key=new_id()))
            maintenance.run_due(self.caller.store, self.caller.home)

    def backs_up(self):
        self.ahead += 2 * clock.SECOND
        return backup.create(self.caller.store, self.caller.home)

    def restores(self, name):
        self.ahead += 5 * clock.SECOND
        return restore.restore(load_settings(os.environ), name, self.caller.origin)


@pytest.fixture
def home(caller, monkeypatch):
    return Home(caller, monkeypatch)


def test_on_each_day_of_a_month_there_is_one_of_today_and_one_from_before_last_week(home):
    for day in range(1, 31):
        home.works(days=1)
        ages = [clock.now() - each.at for each in home.backups]
        assert len(ages) == min(day + 1, 3)
        assert ages[0] < clock.DAY
        assert min(day * clock.DAY, WEEK) <= ages[-1] < 2 * WEEK


def test_the_fullest_outlives_a_month_of_backups_of_an_emptied_store(home):
    home.works(days=40)
    fullest = home.backups[0]
    home.caller.store.db.run("DELETE FROM memos")
    home.works(days=30)
    assert fullest in home.backups


def test_a_manual_backup_outlives_the_daily_ones_and_doctor_says_what_it_costs(home):
    manual = home.backs_up().backup
    home.works(days=30)
    assert manual in home.backups
    checks = doctor.run_checks(load_settings(os.environ), lambda: home.caller)
    assert manual.path in next(each.detail for each in checks if each.name == "backups")


def test_only_another_manual_backup_pushes_one_out_and_names_it(home):
    first, second, third = (home.backs_up() for _ in range(3))
    assert (second.deleted, third.deleted) == ([], [first.backup.name])
    assert home.reasons == ["daily", "manual", "manual"]
    assert f"Deleted {first.backup.name}" in replies.render_for_person("backups", backups=[third])


def test_an_upgrade_thins_out_seven_large_backups_and_its_own_stays_for_a_week(home, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(retention, "BUDGET", 10**12)
        home.works(days=6)
    oldest = home.backups[6]
    home.ahead += 2 * clock.SECOND
    with backups.BackupDir(home.caller.home) as folder:
        folder.add_file(load_settings(os.environ).file, "format-2")
    assert oldest in home.backups
    for _ in range(8):
        assert home.reasons == ["daily", "daily", "format-2"]
        home.works(days=1)


def test_trying_each_in_turn_can_be_undone_and_its_copies_go_after_a_week(home):
    home.works(days=10)
    daily = home.backups
    remember(home.caller, Draft("said since"))
    saved, *_ = (home.restores(each.name).saved for each in daily * 2)
    assert set(daily) < set(home.backups)
    assert home.reasons == ["before-restore"] * 2 + ["daily"] * 3 + ["restored"]
    assert home.restores(saved).memos == 12
    home.works(days=1)
    assert "restored" not in home.reasons
    home.works(days=7)
    assert home.reasons == ["daily"] * 3
