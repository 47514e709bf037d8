"""Destroying a memo for good."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import errorlog, spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.erase import copies, scrub
from memokeep.actions.journal import session_state
from memokeep.actions.journal.conversations import resolve_id
from memokeep.actions.write import policies
from memokeep.actions.write.build import tombstone_hash
from memokeep.actions.write.insert import insert_memo
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, Action, Filter, Memo, StateChange, Status, new_id
from memokeep.store import salvage
from memokeep.text import overlap
from memokeep.text.fingerprints import tombstone_of_conversation, tombstone_of_turn

_MOST_COMPARED = 500  # With more, the whole log goes.


class Erasure(NamedTuple):
    ids: list[str]
    error: str = ""  # Why the text may still be in unused bytes or in a backup.
    set_aside: Sequence[str] = ()  # Damaged stores, which are never written to.
    duplicates: Sequence[str] = ()  # Memos of their own, still in use, that say the same.
    shared: Sequence[str] = ()  # The repository's files that hold it, which are git's to change.

    @property
    def scrubbed(self) -> bool:
        return not self.error


def preview(caller: Caller, memo_id: str) -> list[Memo]:
    """All that erasing this memo destroys."""
    return copies.find_copies(caller.store, caller.memo_even_if_off(memo_id))


def erase(caller: Caller, memo_id: str) -> Erasure:
    """The door must have the person's approval."""
    spool.drain(caller)  # A copy may be waiting there.
    return finish_erasure(caller, delete(caller, memo_id))


def delete(caller: Caller, memo_id: str) -> list[Memo]:
    """The part of erasing that is one transaction. Pass what it returns to `scrubbed`."""
    store = caller.store
    with store.reading():  # Reading all history takes seconds, and need not hold up any writer.
        revision, seen = store.index.position().revision, preview(caller, memo_id)
    with store.writing():
        now = copies.find_copies(store, caller.memo_even_if_off(memo_id), after=revision)
        if _statements(now) != _statements(seen):
            now = preview(caller, memo_id)
        ids = list(dict.fromkeys(memo.id for memo in (*seen, *now)))
        still = store.memos.get(ids)
        to_erase = [still[key] for key in ids if key in still]
        read = {memo.id for memo in to_erase if store.readings.is_read(memo.id)}
        if is_turn := bool(caller.memo_even_if_off(memo_id).conversation):
            restore_replaced(caller, [memo.id for memo in to_erase])
        replace_with_tombstones(caller, {memo.id: tombstone_hash(memo) for memo in to_erase})
        if not is_turn and (said := _statements(to_erase)):
            for turn in (memo for memo in to_erase if memo.conversation):
                _keep_the_rest(caller, turn, overlap.without(turn.content, said), turn.id in read)
    return to_erase


def restore_replaced(caller: Caller, going: Sequence[str]) -> None:
    """Put back in use what was replaced by quotes that go with their turns. Call inside a write."""
    memos, now = caller.store.memos, clock.now()
    current = {memo.id for memo in memos.get(going).values() if memo.is_current(now)}
    for old in memos.predecessors(going):
        if old.id not in going and memos.head(old.id) in current:
            state = old.state._replace(status=Status.CURRENT, replaced_by=None, valid_to=None)
            caller.set_state(
                old, Action.REVERT, state._replace(valid_from=now, spell=state.spell + 1)
            )


def replace_with_tombstones(caller: Caller, marks: Mapping[str, str]) -> None:
    """Leave only these marks of the memos with these ids. Call inside a write, then `scrubbed`."""
    texts = [memo.content for memo in caller.store.memos.get(list(marks)[:_MOST_COMPARED]).values()]
    texts += [json.dumps(text)[1:-1] for text in texts]

    def is_telling(text: str) -> bool:
        return len(marks) > _MOST_COMPARED or any(overlap.repeats(text, each) for each in texts)

    # Before the commit, after which nothing would know the text.
    errorlog.redact(caller.home, is_telling)
    spool.redact(caller.home, is_telling)
    scope = (caller.namespace, caller.project.id)
    copies.delete_rows(caller.store, caller.change(Action.ERASE), scope, marks)


def finish_erasure(caller: Caller, gone: Sequence[Memo]) -> Erasure:
    error = scrub.scrub(caller.store, caller.home)
    try:
        spool.drain(caller)  # Hooks have spooled while the store was held.
    except StoreUnavailable as failure:
        error = error or str(failure)
    wrecks, shared = salvage.damaged_stores(caller.home), team_files.files_holding(caller, gone)
    return Erasure(
        [memo.id for memo in gone], error, wrecks, remaining_duplicates(caller, gone), shared
    )


def remaining_duplicates(caller: Caller, gone: Sequence[Memo]) -> list[str]:
    duplicates = copies.duplicates_of(caller.store, gone)
    return list(
        dict.fromkeys(duplicate.id for duplicate in duplicates if duplicate.type in STANDING)
    )


def _statements(memos: Sequence[Memo]) -> list[str]:
    return [memo.content for memo in memos if memo.type in STANDING]


def _keep_the_rest(caller: Caller, turn: Memo, rest: str, is_read: bool) -> None:
    if rest:
        remnant = turn._replace(id=new_id(), content=rest)
        history = [StateChange(caller.change(Action.KEEP), remnant.state)]
        insert_memo(caller, remnant, history, policies.LIVE)
        if is_read:
            caller.store.readings.mark_read([remnant.id])


class TurnRange(NamedTuple):
    marks: dict[str, str]  # The erasure mark of each turn, by its id.
    conversations: set[str]
    first: int
    last: int
    is_whole: bool  # Its conversations go entirely, with what only their transcripts have.
    learned: dict[str, str]  # Likewise for the memos that the reader quoted from these turns.


def select_turns(caller: Caller, filters: Filter, name: str) -> TurnRange:
    """The turns that erasing would destroy."""
    rows = caller.store.turns.every_turn(name.encode(errors="replace").decode(), filters)
    if name:
        meant = resolve_id(name, {conversation for *_, conversation in rows})
        rows = [row for row in rows if row[-1] == meant]
    if not rows:
        raise Refused("No turn matches. `memokeep journal list` shows what there is.")
    ids, texts, times, conversations = zip(*rows, strict=True)
    marks = dict(zip(ids, map(tombstone_of_turn, texts, conversations), strict=True))
    is_whole = filters.since is None and filters.until is None
    said_at = set(zip(conversations, times, strict=True))
    quoted = copies.quoted_from(caller.store, caller.namespace, marks, said_at)
    learned = {memo.id: tombstone_hash(memo) for memo in quoted}
    return TurnRange(marks, set(conversations), min(times), max(times), is_whole, learned)


def erase_turns(caller: Caller, to_erase: TurnRange) -> Erasure:
    """The door must have the person's approval."""
    spool.drain(caller)
    for conversation in to_erase.conversations:
        session_state.drop_edits(caller.home, conversation)
    whole = to_erase.conversations if to_erase.is_whole else ()
    with caller.store.writing():
        conversations = {new_id(): tombstone_of_conversation(each) for each in whole}
        restore_replaced(caller, list(to_erase.learned))
        replace_with_tombstones(caller, to_erase.marks | to_erase.learned | conversations)
    return finish_erasure(caller, [])._replace(ids=list(to_erase.marks))
