"""What changed and when: a memo's versions and injections, and a project's timeline."""

from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import resolve, search
from memokeep.memo import Change, Filter, Memo
from memokeep.store.injections import Injection

_MEMOS_PER_EVENT = 10  # A consolidation may touch thousands.


class Event(NamedTuple):
    """A change, with each memo in the state it left it in. An erasure has no memos."""

    change: Change
    memos: list[Memo]


class History(NamedTuple):
    versions: list[Memo]
    events: list[Event]
    others: list[Memo]  # What else the description might have meant.


def history(caller: Caller, what: str) -> History:
    caller.require_enabled()
    first, *rest = resolve.resolve(caller, what, retired=True).memos
    memos = caller.store.memos
    with caller.store.reading():
        versions = memos.lineage(first.id)
        changes = {step.change for memo in versions for step in memos.history(memo.id)}
        events = [_event(caller, change) for change in sorted(changes, key=lambda each: each.at)]
    ids = {memo.id for memo in versions}
    return History(versions, events, [memo for memo in rest if memo.id not in ids])


def timeline(caller: Caller, filters: Filter, limit: int, skip: int = 0) -> list[Event]:
    """The latest changes, newest first."""
    caller.require_enabled()
    search.check_limit(limit)
    with caller.store.reading():
        changes = caller.store.memos.changes(filters, clock.now(), limit, skip)
        return [_event(caller, change) for change in changes]


def injections(caller: Caller, memo: Memo) -> list[Injection]:
    return caller.store.injections.of(memo.id)


def _event(caller: Caller, change: Change) -> Event:
    memos = caller.store.memos
    return Event(
        change,
        [
            memo._replace(state=step.state)
            for memo in memos.touched_by(change.id, _MEMOS_PER_EVENT)
            for step in memos.history(memo.id)
            if step.change.id == change.id
        ],
    )
