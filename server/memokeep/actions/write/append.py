"""Storing turns and notes. They go straight in, since they correct nothing."""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write.build import build_memo
from memokeep.actions.write.insert import insert
from memokeep.actions.write.validation import validate
from memokeep.memo import Action, Draft, Memo, Source

_LONGEST_EXCHANGE = 600 * clock.SECOND  # Assumed where its prompt is not on record.


def append(caller: Caller, draft: Draft, instead_of: Memo | None = None) -> Memo:
    """Screen and store a turn or a note, perhaps as the next version of one. Call in a write."""
    return append_validated(caller, validate(draft), instead_of)


def append_validated(caller: Caller, draft: Draft, instead_of: Memo | None = None) -> Memo:
    now = clock.now()
    memo = build_memo(caller, draft, now)
    states = [(memo.id, memo.state)]
    if instead_of:
        ended = instead_of.state.replaced(memo.id, now)
        states = [(instead_of.id, ended), (memo.id, memo.state._replace(valid_from=now))]
    insert(caller, memo)
    caller.record(caller.change(Action.KEEP), states)
    return memo


def append_turn(caller: Caller, turn: Draft) -> None:
    """Store a live conversation's screened turn, unless it is there already."""
    store, speaker, now = caller.store, turn.metadata.get("speaker"), clock.now()
    with store.writing(durable=False):
        filters = caller.here._replace(retired=True)
        before = store.turns.of(caller.origin.conversation, filters, now, 1)
        # A hook that gave up on the worker does the same work again.
        if any((m.content, m.metadata.get("speaker")) == (turn.content, speaker) for m in before):
            return
        if turn.id and store.memos.get([turn.id]):
            return
        # A reply that reports an erasure is apt to quote what was erased.
        asked_at = before[0].said_at if before else now - _LONGEST_EXCHANGE
        if caller.origin.source is Source.USER or not store.erasures.any_since(asked_at):
            append_validated(caller, turn)
