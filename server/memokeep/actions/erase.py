"""Destroying a memo for good."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import copies, scrubbing, spool, team_access, trouble
from memokeep.actions.caller import Caller
from memokeep.actions.drafting import mark_of
from memokeep.actions.inserting import insert
from memokeep.errors import StoreUnavailable
from memokeep.memo import STANDING, Action, Memo, Status, new_id
from memokeep.rules import echo
from memokeep.store import salvage

_MOST_COMPARED = 500  # With more, the whole log goes.


class Erasure(NamedTuple):
    ids: list[str]
    hindrance: str = ""  # Why the text may still be in unused bytes or in a backup.
    set_aside: Sequence[str] = ()  # Damaged stores, which are never written to.
    twins: Sequence[str] = ()  # Memos of their own, still in use, that say the same.
    shared: Sequence[str] = ()  # The repository's files that hold it, which are git's to change.

    @property
    def scrubbed(self) -> bool:
        return not self.hindrance


def erasable(caller: Caller, memo_id: str) -> list[Memo]:
    """All that erasing this memo destroys."""
    return copies.copies(caller.store, caller.memo_even_if_off(memo_id))


def erase(caller: Caller, memo_id: str) -> Erasure:
    """The door must have the person's approval."""
    spool.drain(caller)  # A copy may be waiting there.
    return scrubbed(caller, delete(caller, memo_id))


def delete(caller: Caller, memo_id: str) -> list[Memo]:
    """The part of erasing that is one transaction. Pass what it returns to `scrubbed`."""
    store = caller.store
    with store.reading():  # Reading all history takes seconds, and need not hold up any writer.
        revision, seen = store.index.marks().revision, erasable(caller, memo_id)
    with store.writing():
        now = copies.copies(store, caller.memo_even_if_off(memo_id), after=revision)
        if _statements(now) != _statements(seen):
            now = erasable(caller, memo_id)
        ids = list(dict.fromkeys(memo.id for memo in (*seen, *now)))
        still = store.memos.get(ids)
        doomed = [still[key] for key in ids if key in still]
        read = {memo.id for memo in doomed if store.readings.is_read(memo.id)}
        if is_turn := bool(caller.memo_even_if_off(memo_id).conversation):
            restore_replaced(caller, [memo.id for memo in doomed])
        destroy(caller, {memo.id: mark_of(memo) for memo in doomed})
        if not is_turn and (said := _statements(doomed)):
            for turn in (memo for memo in doomed if memo.conversation):
                _keep_the_rest(caller, turn, echo.without(turn.content, said), turn.id in read)
    return doomed


def restore_replaced(caller: Caller, going: Sequence[str]) -> None:
    """Put back in use what was replaced by quotes that go with their turns. Call inside a write."""
    memos, now = caller.store.memos, clock.now()
    current = {memo.id for memo in memos.get(going).values() if memo.is_current(now)}
    for old in memos.predecessors(going):
        if old.id not in going and memos.head(old.id) in current:
            state = old.state._replace(status=Status.CURRENT, replaced_by=None, valid_to=None)
            caller.restate(
                old, Action.REVERT, state._replace(valid_from=now, spell=state.spell + 1)
            )


def destroy(caller: Caller, marks: Mapping[str, str]) -> None:
    """Leave only these marks of the memos with these ids. Call inside a write, then `scrubbed`."""
    texts = [memo.content for memo in caller.store.memos.get(list(marks)[:_MOST_COMPARED]).values()]
    texts += [json.dumps(text)[1:-1] for text in texts]

    def is_telling(text: str) -> bool:
        return len(marks) > _MOST_COMPARED or any(echo.repeats(text, each) for each in texts)

    # Before the commit, after which nothing would know the text.
    trouble.strike(caller.home, is_telling)
    spool.strike(caller.home, is_telling)
    scope = (caller.namespace, caller.project.id)
    copies.destroy(caller.store, caller.change(Action.ERASE), scope, marks)


def scrubbed(caller: Caller, gone: Sequence[Memo]) -> Erasure:
    hindrance = scrubbing.scrub(caller.store, caller.home)
    try:
        spool.drain(caller)  # Hooks have spooled while the store was held.
    except StoreUnavailable as error:
        hindrance = hindrance or str(error)
    wrecks, shared = salvage.wrecks(caller.home), team_access.holding(caller, gone)
    return Erasure([memo.id for memo in gone], hindrance, wrecks, twins_left(caller, gone), shared)


def twins_left(caller: Caller, gone: Sequence[Memo]) -> list[str]:
    twins = copies.twins(caller.store, gone)
    return list(dict.fromkeys(twin.id for twin in twins if twin.type in STANDING))


def _statements(memos: Sequence[Memo]) -> list[str]:
    return [memo.content for memo in memos if memo.type in STANDING]


def _keep_the_rest(caller: Caller, turn: Memo, rest: str, is_read: bool) -> None:
    if rest:
        remnant = turn._replace(id=new_id(), content=rest)
        insert(caller, remnant)
        caller.record(caller.change(Action.KEEP), [(remnant.id, remnant.state)])
        if is_read:
            caller.store.readings.mark_read([remnant.id])
