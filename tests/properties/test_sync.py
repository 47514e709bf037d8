"""Three machines change what they like and sync when they like. In the end they agree."""

import os
import shutil
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from unittest.mock import patch

from hypothesis import given
from hypothesis import settings as runs
from hypothesis import strategies as st

from memokeep import clock
from memokeep.actions.edit import forget, pin, revert, trust
from memokeep.actions.erase.erase import erase
from memokeep.actions.read import search
from memokeep.actions.write import remember
from memokeep.doors.session import Session
from memokeep.errors import Refused
from memokeep.memo import Draft, Origin, Source
from memokeep.search import keyword
from memokeep.settings import load_settings
from memokeep.sources.sync_folder import sync

HOUR = 3600 * clock.SECOND
START = 1_700_000_000 * clock.SECOND
SKEWS = (0, 5 * HOUR, -5 * HOUR)
CHANGES = {
    "replace": lambda caller, memo, n: remember.replace(
        caller, memo, f"Correction w{n}x", "", None
    ),
    "forget": lambda caller, memo, _: forget.forget(caller, memo),
    "revert": lambda caller, memo, _: revert.revert(caller, memo),
    "reject": lambda caller, memo, _: trust.reject(caller, memo),
    "confirm": lambda caller, memo, _: trust.confirm(caller, memo),
    "pin": lambda caller, memo, n: pin.pin(caller, memo, pinned=bool(n % 3)),
    "erase": lambda caller, memo, _: erase(caller, memo),
}
KINDS = [
    "store",
    "tell a known fact",
    "sync",
    "sync",
    "sync",
    "lose a folder",
    "replace",
    "revert",
    *CHANGES,
]
STEPS = st.tuples(st.integers(0, 2), st.sampled_from(KINDS), st.integers(0, 5))


def open_machines(stack, top, count):
    return [
        stack.enter_context(closing(Session(keyword.find))).caller(
            load_settings({"MEMOKEEP_HOME": str(top / f"home{n}")}),
            str(top),
            Origin(Source.USER, "test"),
        )
        for n in range(count)
    ]


def held(caller):
    return sorted(caller.store.memos.everything(), key=lambda memo: (memo.content, memo.id))


@runs(
    max_examples=int(os.environ.get("SYNC_EXAMPLES", "40")),
    deadline=None,
    derandomize=True,
    database=None,
)
@given(st.lists(STEPS, min_size=8, max_size=30), st.permutations(range(3)))
def test_three_stores_syncing_in_any_order_converge(steps, order):
    with ExitStack() as stack:
        top, now = Path(stack.enter_context(tempfile.TemporaryDirectory())), [0]
        stack.enter_context(patch.object(clock, "now", lambda: START + now[0]))
        machines = open_machines(stack, top, 3)
        first = [(0, "store", 0), (0, "store", 1), *((n, "sync", 0) for n in range(3))]
        last = [(n, "sync", 0) for n in order * 4]  # An erasure may have to chase a copy.
        said, erased = set(), set()
        for n, (who, kind, pick) in enumerate([*first, *steps, *last]):
            caller, now[0] = machines[who], n * HOUR + SKEWS[who]
            folder = top / f"folder{pick % 2}"  # Two, as when a carrier is behind.
            if kind == "sync":
                assert not sync(caller, str(folder)).faults
            elif kind == "lose a folder":
                shutil.rmtree(folder, ignore_errors=True)
            elif kind == "store":
                remember.remember(caller, Draft(f"Staging uses port {n}" if pick else f"w{n}x"))
            elif kind == "tell a known fact":
                remember.remember(caller, Draft(f"Known{pick % 2}"))
            elif memos := held(caller):
                memo = memos[pick % len(memos)]
                # Another machine's own copy of an erased fact stays there, and the sync reports it.
                versions = caller.store.memos.lineage(memo.id)
                if kind != "erase" or not any("Known" in each.content for each in versions):
                    with suppress(Refused):
                        CHANGES[kind](caller, memo.id, n)
            # Whatever its clock said, nothing in use is hidden.
            in_use = {memo.id for memo in held(caller) if memo.state.status == "current"}
            assert {memo.id for memo in search.newest(caller, caller.here, 200)} == in_use
            said |= {memo.id for memo in held(caller)}
            erased |= {each.memo for each in caller.store.erasures.all()}
        beliefs = [
            {m.id: (m.content, m.state._replace(project=None)) for m in held(caller)}
            for caller in machines
        ]
        assert beliefs[0] == beliefs[1] == beliefs[2]
        assert beliefs[0].keys() == said - erased
        known = [m.content for m in search.newest(machines[0], machines[0].here, 200)]
        assert all(known.count(f"Known{n}") <= 1 for n in range(2))
        assert not any(caller.store.audit.faults() for caller in machines)
        assert [sync(caller, str(top / "folder0")).written for caller in machines] == [0, 0, 0]


@runs(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-20, 20)), min_size=2, max_size=8))
def test_the_last_correction_wins_and_events_keep_their_order_whatever_the_clocks_say(steps):
    with ExitStack() as stack:
        top, now = Path(stack.enter_context(tempfile.TemporaryDirectory())), [0]
        stack.enter_context(patch.object(clock, "now", lambda: START + now[0]))
        machines, said = open_machines(stack, top, 2), []
        for n, (who, hours) in enumerate(steps):
            caller, now[0] = machines[who], hours * HOUR + n * clock.SECOND
            sync(caller, str(top / "folder"))
            said.append(f"Staging now uses port {5000 + n}")
            remember.remember(caller, Draft(said[-1]))
            sync(caller, str(top / "folder"))
            assert [memo.content for memo in search.newest(caller, caller.here, 200)] == said[-1:]
            every_version = search.newest(caller, caller.here._replace(retired=True), 200)
            assert [memo.content for memo in every_version] == said[::-1]
