"""Telling the person what the reader found."""

from collections.abc import Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import occurrences
from memokeep.memo import STANDING, Memo, id_for


class Finding(NamedTuple):
    memo: Memo
    times: int
    replaced: Memo | None
    project: str  # The name of its project, if that is not the caller's.


def findings(caller: Caller, ids: Sequence[str]) -> list[Finding]:
    """Describe those of these memos that are current, the most repeated first."""
    store, now = caller.store, clock.now()
    memos = [memo for memo in store.memos.get(ids).values() if memo.is_current(now)]
    counts = occurrences.counts(store, memos)
    replaced = {old.state.replaced_by: old for old in store.memos.predecessors(ids)[::-1]}
    names = {key: each.name for key, each in store.projects.all().items()}
    names.pop(caller.project.id, None)
    found = [
        Finding(m, counts[m.id], replaced.get(m.id), names.get(m.state.project or "", ""))
        for m in memos
    ]
    return sorted(found, key=lambda each: (-each.times, -each.memo.said_at, each.memo.content))


def all_learned(caller: Caller) -> list[Finding]:
    """Describe all that the reader has stored in this project and that still holds."""
    return findings(caller, [memo.id for memo in _learned_since(caller, 0)])


def take_receipt(caller: Caller) -> list[Finding]:
    """Describe what the reader has stored here since the last receipt, and count it as told."""
    store, key = caller.store, f"receipt {id_for(caller.namespace, caller.project.id)}"
    with store.writing(durable=False):
        memos = _learned_since(caller, int(store.key_values.get(key) or 0))
        store.key_values.put(key, clock.now(), str(clock.now()))
    return findings(caller, [memo.id for memo in memos])


def _learned_since(caller: Caller, moment: int) -> list[Memo]:
    return caller.store.readings.learned(caller.here._replace(types=STANDING), clock.now(), moment)
