"""Three machines change what they like and sync when they like. In the end they agree."""

import shutil
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from unittest.mock import patch

from hypothesis import given
from hypothesis import settings as runs
from hypothesis import strategies as st

from memokeep import clock
from memokeep.actions.edit import forget, revert, trust
from memokeep.actions.erase.erase import erase
from memokeep.actions.write import remember
from memokeep.doors.session import Session
from memokeep.errors import Refused
from memokeep.memo import Draft, Origin, Source
from memokeep.search import keyword
from memokeep.settings import load_settings
from memokeep.sources.sync_folder import sync

HOUR = 3600 * clock.SECOND
SKEWS = (0, 5 * HOUR, -5 * HOUR)
CHANGES = {
    "replace": lambda caller, memo, n: remember.replace(
        caller, memo, f"Correction w{n}x", "", None
    ),
    "forget": lambda caller, memo, _: forget.forget(caller, memo),
    "revert": lambda caller, memo, _: revert.revert(caller, memo),
    "reject": lambda caller, memo, _: trust.reject(caller, memo),
    "erase": lambda caller, memo, _: erase(caller, memo),
}
KINDS = ["store", "sync", "sync", "sync", "lose a folder", "replace", "revert", *CHANGES]
STEPS = st.tuples(st.integers(0, 2), st.sampled_from(KINDS), st.integers(0, 5))


def held(caller):
    return sorted(caller.store.memos.everything(), key=lambda memo: (memo.content, memo.id))


@runs(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(STEPS, min_size=8, max_size=30), st.permutations(range(3)))
def test_three_stores_syncing_in_any_order_converge(steps, order):
    with ExitStack() as stack:
        top, now = Path(stack.enter_context(tempfile.TemporaryDirectory())), [0]
        stack.enter_context(
            patch.object(clock, "now", lambda: 1_700_000_000 * clock.SECOND + now[0])
        )
        machines = [
            stack.enter_context(closing(Session(keyword.find))).caller(
                load_settings({"MEMOKEEP_HOME": str(top / f"home{n}")}),
                str(top),
                Origin(Source.USER, "test"),
            )
            for n in range(3)
        ]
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
            elif memos := held(caller):
                with suppress(Refused):
                    CHANGES[kind](caller, memos[pick % len(memos)].id, n)
            said |= {memo.id for memo in held(caller)}
            erased |= {each.memo for each in caller.store.erasures.all()}
        beliefs = [
            {m.id: (m.content, m.state._replace(project=None)) for m in held(caller)}
            for caller in machines
        ]
        assert beliefs[0] == beliefs[1] == beliefs[2]
        assert beliefs[0].keys() == said - erased
        assert not any(caller.store.audit.faults() for caller in machines)
        assert [sync(caller, str(top / "folder0")).written for caller in machines] == [0, 0, 0]
