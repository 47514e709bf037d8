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
    """All versions of one memo, and the changes made to them, oldest first."""

    versions: list[Memo]
    events: list[Event]
    others: list[Memo]  # Other memos that the description might refer to.


def history(caller: Caller, what: str) -> History:
    """Return the history of the memo that an id or a description most likely refers to."""
    caller.require_enabled()
    likeliest, *others = resolve.resolve(caller, what, retired=True).memos
    return _history_of(caller, likeliest.id, others)


def with_successors(caller: Caller, memo: Memo) -> History:
    """Return a memo's history, with that of any memo that took its place when a conflict ended."""
    return _history_of(caller, caller.store.memos.head(memo.id), [])


def _history_of(caller: Caller, memo_id: str, others: list[Memo]) -> History:
    memos = caller.store.memos
    with caller.store.reading():
        versions = memos.lineage(memo_id)
        changes = {entry.change for version in versions for entry in memos.history(version.id)}
        events = [_event(caller, change) for change in sorted(changes, key=lambda each: each.at)]
    version_ids = {version.id for version in versions}
    return History(versions, events, [memo for memo in others if memo.id not in version_ids])


def timeline(caller: Caller, filters: Filter, limit: int, skip: int = 0) -> list[Event]:
    """Return the latest changes, newest first."""
    caller.require_enabled()
    search.check_limit(limit)
    with caller.store.reading():
        changes = caller.store.memos.changes(filters, clock.now(), limit, skip)
        return [_event(caller, change) for change in changes]


def injections(caller: Caller, memo: Memo) -> list[Injection]:
    """Return the times that a memo was put before an agent unasked."""
    return caller.store.injections.of(memo.id)


def _event(caller: Caller, change: Change) -> Event:
    memos = []
    for memo in caller.store.memos.touched_by(change.id, _MEMOS_PER_EVENT):
        for entry in caller.store.memos.history(memo.id):
            if entry.change.id == change.id:
                memos.append(memo._replace(state=entry.state))
    return Event(change, memos)
