"""Storing turns and notes. They go straight in, since they correct nothing."""

from contextlib import suppress

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import policies
from memokeep.actions.write.build import build_memo
from memokeep.actions.write.insert import Skipped, insert_memo
from memokeep.actions.write.policies import Policy
from memokeep.actions.write.validation import validate
from memokeep.memo import Action, Draft, Memo, Source, StateChange

_LONGEST_EXCHANGE = 600 * clock.SECOND  # Assumed where its prompt is not on record.


def append(
    caller: Caller, draft: Draft, instead_of: Memo | None = None, policy: Policy = policies.LIVE
) -> Memo:
    """Validate and store a turn or a note, perhaps as another's next version. Call in a write."""
    return _append(caller, validate(draft), instead_of, policy)


def append_turn(caller: Caller, turn: Draft, policy: Policy = policies.LIVE) -> None:
    """Store a live conversation's validated turn, unless it is there already."""
    store, speaker, now = caller.store, turn.metadata.get("speaker"), clock.now()
    with store.writing(durable=False):
        filters = caller.here._replace(retired=True)
        before = store.turns.of(caller.origin.conversation, filters, now, 1)
        # A hook that gave up on the worker does the same work again.
        if any((m.content, m.metadata.get("speaker")) == (turn.content, speaker) for m in before):
            return
        # A reply that reports an erasure is apt to quote what was erased.
        asked_at = before[0].said_at if before else now - _LONGEST_EXCHANGE
        if caller.origin.source is Source.USER or not store.erasures.any_since(asked_at):
            with suppress(Skipped):
                _append(caller, turn, None, policy)


def _append(caller: Caller, draft: Draft, instead_of: Memo | None, policy: Policy) -> Memo:
    now = clock.now()
    memo = build_memo(caller, draft, now)
    state, retires = memo.state, []
    if instead_of:
        state = state._replace(valid_from=now)
        retires = [instead_of._replace(state=instead_of.state.replaced(memo.id, now))]
    history = [StateChange(caller.change(Action.KEEP), state)]
    insert_memo(caller, memo, history, policy, retires=retires)
    return memo
