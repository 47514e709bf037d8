"""Storing turns and notes. They go straight in, since they correct nothing."""

from contextlib import suppress

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write import policies
from memokeep.actions.write.build import build_memo
from memokeep.actions.write.insert import Skipped, insert_memo
from memokeep.actions.write.policies import Policy
from memokeep.actions.write.validation import validate
from memokeep.memo import Action, Draft, Memo, StateChange, Status
from memokeep.rules.turns import AGENT
from memokeep.text import overlap
from memokeep.text.quotations import tombstones_quoted

_LONGEST_EXCHANGE = 600 * clock.SECOND  # Assumed where its prompt is not on record.
_LONGEST_CONVERSATION = (
    7 * clock.DAY
)  # Comparing takes milliseconds, so it does not go on for ever.
_FORGOTTEN_COMPARED = 10


def append(
    caller: Caller, draft: Draft, instead_of: Memo | None = None, policy: Policy = policies.LIVE
) -> Memo:
    """Validate and store a turn or a note, perhaps as another's next version. Call in a write."""
    return _append(caller, validate(draft), instead_of, policy)


def append_turn(caller: Caller, turn: Draft, policy: Policy = policies.LIVE) -> None:
    """Store a live conversation's validated turn, unless it is there already."""
    with caller.store.writing(durable=False), suppress(Skipped):
        if turn.metadata.get("speaker") != AGENT:
            _append(caller, turn, None, policy)  # A hook that redoes the work gives the same id.
        else:
            _append_reply(caller, turn, policy)


def _append_reply(caller: Caller, reply: Draft, policy: Policy) -> None:
    """Store a reply. One that reports an erasure or a forget is apt to retell what went."""
    store, now = caller.store, clock.now()
    before = store.turns.of(caller.origin.conversation, caller.here._replace(retired=True), now, 1)
    # A hook that gave up on the worker does the same work again.
    if any(m.content == reply.content and m.metadata.get("speaker") == AGENT for m in before):
        return
    said_at = reply.said_at or now
    asked_at = min(before[0].said_at, said_at) if before else said_at - _LONGEST_EXCHANGE
    if store.erasures.any_since(asked_at) or _quotes_erased(caller, reply, now):
        return
    turn = _append(caller, reply, None, policy)
    for memo in store.memos.forgotten(caller.here, now, _FORGOTTEN_COMPARED):
        if (memo.state.valid_to or 0) > asked_at and overlap.is_about(turn.content, [memo.content]):
            change = store.memos.history(memo.id)[-1].change
            if change.action is Action.FORGET and turn.state.status is Status.CURRENT:
                # It joins that change, so that a revert brings it back too.
                caller.record(change, [(turn.id, turn.state.ended(Status.FORGOTTEN, now))])
                return


def _quotes_erased(caller: Caller, reply: Draft, now: int) -> bool:
    """Tell whether a reply quotes what was lately erased, which its agent may still see."""
    erasures, since = caller.store.erasures, now - _LONGEST_CONVERSATION
    if not erasures.any_since(since):
        return False
    return erasures.contains(caller.namespace, "", *tombstones_quoted(reply.content), since=since)


def _append(caller: Caller, draft: Draft, instead_of: Memo | None, policy: Policy) -> Memo:
    now = caller.now()
    memo = build_memo(caller, draft, now)
    state, retires = memo.state, []
    if instead_of:
        state = state._replace(valid_from=now)
        retires = [instead_of._replace(state=instead_of.state.replaced(memo.id, now))]
    history = [StateChange(caller.change(Action.KEEP), state)]
    insert_memo(caller, memo, history, policy, retires=retires)
    return memo
