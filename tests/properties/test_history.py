"""Any sequence of changes, against a model that simply remembers what held at each moment."""

import io
import os
import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as runs
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from memokeep import clock
from memokeep.actions.edit import forget, revert
from memokeep.actions.erase.erase import erase
from memokeep.actions.inject.brief import build_brief
from memokeep.actions.read import context_pack, search
from memokeep.actions.transfer import markdown_export, versions
from memokeep.actions.transfer.importer import Importer
from memokeep.actions.write import remember
from memokeep.doors.session import Session
from memokeep.errors import Refused
from memokeep.memo import Draft, Origin, Source
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.settings import load_settings
from memokeep.sources import batch_import, detect_format, json_export
from memokeep.store import derived

HOUR = 3600 * clock.SECOND
LIFETIMES = st.sampled_from([None, None, HOUR, 3 * HOUR])


@dataclass(frozen=True)
class Known:
    family: int
    until: float
    status: str = "current"
    successor: str = ""


def holding(known, at):
    return {key for key, memo in known.items() if memo.status == "current" and at < memo.until}


class Memory(RuleBasedStateMachine):
    memos = Bundle("memos")

    def __init__(self, engine, new_database):
        super().__init__()
        self.now, self.engine, self.stack = 1_700_000_000 * clock.SECOND, engine, ExitStack()
        self.stack.enter_context(patch.object(clock, "now", lambda: self.now))
        self.new_database = new_database
        self.folder = self.stack.enter_context(tempfile.TemporaryDirectory())
        self.caller = self.new_store()
        self.known, self.last_change, self.past, self.exports, self.count = {}, {}, [], [], 0

    def teardown(self):
        self.stack.close()

    def new_store(self):
        self.settings = load_settings(
            {"MEMOKEEP_HOME": tempfile.mkdtemp(dir=self.folder), "MEMOKEEP_DB": self.new_database()}
        )
        session = self.stack.enter_context(closing(Session(keyword.find)))
        return session.caller(self.settings, self.folder, Origin(Source.USER, "test"))

    def text(self):
        self.count += 1
        return f"The ledger has an entry numbered {self.count}"

    def until(self, ttl):
        return self.now + ttl if ttl else float("inf")

    def changed(self, after):
        change = {key: (self.known.get(key), memo) for key, memo in after.items()}
        self.last_change |= dict.fromkeys(after, change)
        self.known |= after

    def is_refused(self, is_allowed, action, *arguments):
        if not is_allowed:
            with pytest.raises(Refused):
                action(self.caller, *arguments)
        return not is_allowed

    def is_current(self, memo):
        return memo in self.known and self.known[memo].status == "current"

    @rule(target=memos, ttl=LIFETIMES)
    def store(self, ttl):
        text = self.text()  # One speaker's words correct no other's, so each starts a family.
        draft = Draft(text, metadata={"speaker": f"s{self.count}"}, ttl=ttl)
        memo = remember.remember(self.caller, draft).memo.id
        self.changed({memo: Known(self.count, self.until(ttl))})
        return memo

    @rule(target=memos, old=memos, ttl=LIFETIMES)
    def replace(self, old, ttl):
        if self.is_refused(self.is_current(old), remember.replace, old, self.text()):
            return old
        new, was = remember.replace(self.caller, old, self.text(), ttl=ttl).memo.id, self.known[old]
        retired = replace(was, status="replaced", successor=new)
        self.changed({old: retired, new: Known(was.family, self.until(ttl))})
        return new

    @rule(memo=memos)
    def forget(self, memo):
        if not self.is_refused(self.is_current(memo), forget.forget, memo):
            forget.forget(self.caller, memo)
            self.changed({memo: replace(self.known[memo], status="forgotten")})

    @rule(memo=memos)
    def revert(self, memo):
        change = self.last_change[memo]
        is_last = all(self.known.get(key) == after for key, (_, after) in change.items())
        if not self.is_refused(is_last, revert.revert, memo):
            revert.revert(self.caller, memo)
            self.changed(
                {key: was or replace(now, status="reverted") for key, (was, now) in change.items()}
            )

    @rule(memo=memos)
    def erase(self, memo):
        if not self.is_refused(memo in self.known, erase, memo):
            family = {k for k, each in self.known.items() if each.family == self.known[memo].family}
            assert set(erase(self.caller, memo).ids) == family
            self.known = {key: each for key, each in self.known.items() if key not in family}

    @rule(hours=st.sampled_from([1, 2]))
    def let_memos_expire(self, hours):
        self.now += hours * HOUR

    @rule()
    def move_to_a_new_store(self):
        lines = (
            json_export.export_line(each, self.now)
            for each in versions.all_versions(self.caller.store)
        )
        self.exports.append("\n".join(lines))
        if self.known:  # Tombstones travel on an export's memos.
            self.caller = self.new_store()
            self.load(self.exports[-1])

    @rule(which=st.integers(0, 10))
    def import_an_old_export(self, which):
        if self.exports:
            self.load(self.exports[which % len(self.exports)])

    def load(self, export):
        caller = self.caller._replace(origin=Origin(Source.IMPORT, "test"))
        rows = detect_format.read_stream(io.BufferedReader(io.BytesIO(export.encode())))
        importer = Importer(caller, self.settings, here=False, everywhere=False)
        assert batch_import.run(caller, importer, rows, int).faults == []

    @invariant()
    def every_read_agrees(self):
        caller, now = self.caller, self.now
        self.past.append((now, self.known.copy()))
        present = holding(self.known, now)
        self.assert_all_paths_give(present, caller.here)
        assert {memo.id for memo in build_brief(caller, 2500).memos} == present
        assert {k for k in self.known if search.retrieve(caller, k)[0].is_current(now)} == present
        exported = [version.memo for version in versions.all_versions(caller.store)]
        assert {memo.id for memo in exported} == self.known.keys()
        assert {memo.id for memo in exported if memo.is_current(now)} == present
        in_markdown = set()
        for project in markdown_export.memos_by_project(caller.store):
            for _, entries in project.sections:
                in_markdown |= {memo.id for memo, _ in entries}
        assert in_markdown == present

        for at, known in self.past:
            held = holding(known, at) & self.known.keys()
            assert self.listed(caller.here._replace(as_of=at)) == held
            assert self.listed(caller.here._replace(known_at=at)) == held
            expected = holding(known, at + 2 * HOUR) & self.known.keys()
            assert self.listed(caller.here._replace(as_of=at + 2 * HOUR, known_at=at)) == expected
        for at, known in (self.past[len(self.past) // 2], self.past[-2:][0]):
            held = holding(known, at) & self.known.keys()
            self.assert_all_paths_give(held, caller.here._replace(as_of=at))
        assert caller.store.audit.faults() == derived.faults(caller.store) == []
        self.now += clock.SECOND

    def listed(self, wanted):
        return {memo.id for memo in search.newest(self.caller, wanted, 200)}

    def assert_all_paths_give(self, expected, wanted):
        assert self.listed(wanted) == expected
        for find in (keyword.find, self.engine.find):
            caller = self.caller._replace(find=find)
            hits = search.search(caller, Query("ledger entry", wanted, 200)).hits
            assert {hit.memo.id for hit in hits} == expected
        assert set(context_pack.build_pack(caller, "ledger entry", wanted, 10_000).ids) == expected


@pytest.mark.both_stores
def test_every_read_of_every_moment_agrees_with_the_model(engine, request):
    is_remote = "MEMOKEEP_DB" in os.environ
    new_database = request.getfixturevalue("postgres").new_database if is_remote else str
    how = runs(
        max_examples=int(os.environ.get("HISTORY_EXAMPLES", "5" if is_remote else "25")),
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Memory(engine, new_database), settings=how)
