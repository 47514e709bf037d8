"""How far a memo is believed: confirming, dropping or rejecting it, and ending its quarantine."""

from memokeep.actions import anchors, trigger_index
from memokeep.actions.caller import Caller
from memokeep.actions.write.build import TRUST, WITHHELD_TRUST
from memokeep.errors import Refused
from memokeep.git.worktree import UNHURRIED_SECONDS, Worktree
from memokeep.memo import (
    INJECTED_TRUST,
    STANDING,
    Action,
    CodeSnapshot,
    Memo,
    Source,
    Status,
    Trigger,
)

_CONFIRMATION = 0.1
_MOST_FROM_AN_AGENT = 0.9
_REJECTION = 0.4  # After two, any memo has too little trust to be shown unasked.


def confirm(caller: Caller, memo_id: str) -> Memo:
    """Say that a memo still holds: raise its trust, and anchor it to the code as it is now."""
    memo = caller.current(memo_id)
    snapshot = memo.snapshot
    if any(snapshot) and caller.folder and memo.state.project == caller.project.id:
        snapshot = anchors.refresh_snapshot(Worktree(caller.folder, UNHURRIED_SECONDS), snapshot)
    kept = [each for each in memo.triggers if each not in anchors.file_triggers(memo.snapshot)]
    with caller.store.writing():
        memo = caller.current(memo_id)
        state = memo.state._replace(trust=_raised(caller, memo))
        triggers = tuple(dict.fromkeys([*kept, *anchors.file_triggers(snapshot)]))
        memo = memo._replace(state=state, snapshot=snapshot, triggers=triggers)
        caller.store.triggers.renew(memo)
        trigger_index.publish(caller, memo)
        caller.record(caller.change(Action.CONFIRM), [(memo.id, state)])
    return memo


def restore_anchors(
    caller: Caller, memo_id: str, snapshot: CodeSnapshot, triggers: tuple[Trigger, ...]
) -> None:
    """Give a memo back the anchors and triggers that it had before it was confirmed."""
    with caller.store.writing():
        memo = caller.memo(memo_id)._replace(snapshot=snapshot, triggers=triggers)
        caller.store.triggers.renew(memo)
        trigger_index.publish(caller, memo)


def drop(caller: Caller, memo_id: str) -> Memo:
    """Keep a memo or a turn out of the brief, by lowering its trust. Confirming it brings it back.

    A memo is still shown where a prompt or a tool call bears on it. A turn is only searched.
    """
    with caller.store.writing():
        memo = caller.current(memo_id)
        most = INJECTED_TRUST if memo.type in STANDING else WITHHELD_TRUST
        state = memo.state._replace(trust=min(memo.state.trust, most), pinned=False)
        return caller.set_state(memo, Action.REJECT, state)


def reject(caller: Caller, memo_id: str) -> Memo:
    """Say that a memo is wrong or unhelpful, which lowers its trust."""
    with caller.store.writing():
        memo = caller.current(memo_id)
        caller.require_may_alter(memo)
        lowered = max(round(memo.state.trust - _REJECTION, 2), 0)
        return caller.set_state(memo, Action.REJECT, memo.state._replace(trust=lowered))


def quarantined(caller: Caller, memo_id: str) -> Memo:
    """Fetch a memo, and refuse one that is not in quarantine."""
    memo = caller.memo(memo_id)
    if memo.state.status is not Status.QUARANTINED:
        raise Refused(f"{memo.id} is {memo.state.status}, not quarantined. A review lists those.")
    return memo


def release(caller: Caller, memo_id: str) -> Memo:
    """Put a quarantined memo into use. The caller must have the person's approval."""
    with caller.store.writing():
        memo = quarantined(caller, memo_id)
        state = memo.state._replace(status=Status.CURRENT, released=True)
        return caller.set_state(memo, Action.RELEASE, state)


def _raised(caller: Caller, memo: Memo) -> float:
    if caller.origin.source is Source.USER:
        return TRUST[Source.USER]
    changes = [entry.change for entry in caller.store.memos.history(memo.id)]
    if any(each.action is Action.REJECT and each.origin.source is Source.USER for each in changes):
        return memo.state.trust  # An agent does not outvote the person.
    return max(
        memo.state.trust, min(round(memo.state.trust + _CONFIRMATION, 2), _MOST_FROM_AN_AGENT)
    )
