"""Listing what the reader has learned, for the person to see."""

from collections.abc import Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import occurrences
from memokeep.memo import STANDING, Memo, id_for


class LearnedMemo(NamedTuple):
    """A memo that the reader stored or saw repeated, as it is shown to the person."""

    memo: Memo
    times: int  # How often the person said it.
    replaced: Memo | None
    project: str  # The name of its project, if that is not the caller's.


def findings(caller: Caller, ids: Sequence[str]) -> list[LearnedMemo]:
    """Describe those of these memos that are current, the most repeated first."""
    store, now = caller.store, clock.now()
    memos = [memo for memo in store.memos.get(ids).values() if memo.is_current(now)]
    counts = occurrences.counts(store, memos)
    replaced: dict[str | None, Memo] = {}
    for old in store.memos.predecessors(ids):
        replaced.setdefault(old.state.replaced_by, old)
    project_names = {key: project.name for key, project in store.projects.all().items()}
    project_names.pop(caller.project.id, None)

    learned = []
    for memo in memos:
        project = project_names.get(memo.state.project or "", "")
        learned.append(LearnedMemo(memo, counts[memo.id], replaced.get(memo.id), project))
    return sorted(learned, key=lambda each: (-each.times, -each.memo.said_at, each.memo.content))


def all_learned(caller: Caller) -> list[LearnedMemo]:
    """Describe all that the reader has stored in this project and that is still current."""
    return findings(caller, [memo.id for memo in _learned_since(caller, 0)])


def take_receipt(caller: Caller) -> list[LearnedMemo]:
    """Describe what the reader has stored here since the last call, and record it as reported."""
    store = caller.store
    key = f"receipt {id_for(caller.namespace, caller.project.id)}"
    with store.writing(durable=False):
        last_reported_at = int(store.key_values.get(key) or 0)
        memos = _learned_since(caller, last_reported_at)
        store.key_values.put(key, clock.now(), str(clock.now()))
    return findings(caller, [memo.id for memo in memos])


def _learned_since(caller: Caller, since: int) -> list[Memo]:
    return caller.store.readings.learned(caller.here._replace(types=STANDING), clock.now(), since)
