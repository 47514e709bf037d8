"""Sets when a memo holds, and creates, lists, snoozes and finishes reminders."""

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.write.remember import Receipt, remember
from memokeep.errors import Refused
from memokeep.memo import Action, Draft, Memo, MemoType, Status
from memokeep.text import dates

_NO_END = ("never", "none", "forever")


def set_validity(caller: Caller, memo_id: str, start: str, end: str) -> Memo:
    """Correct when a memo holds. An empty time is left as it is."""
    if not (start or end):
        raise Refused('Give when it began to hold, when it stops, or both. The end may be "never".')
    now = clock.now()
    with caller.store.writing():
        memo = caller.memo(memo_id)
        caller.require_may_alter(memo)
        state = memo.state
        if state.status is not Status.CURRENT:
            raise Refused(f"{memo.id} is {state.status}. Revert that first.")
        if start:
            state = state._replace(valid_from=dates.validity_period(start, now, is_end=False).first)
        if end.strip().lower() in _NO_END:
            state = state._replace(valid_to=None)
        elif end:
            state = state._replace(valid_to=dates.validity_period(end, now, is_end=True).last)
        if state.valid_to is not None and state.valid_to <= state.valid_from:
            began = clock.minute(state.valid_from)
            raise Refused(f"It would end before it begins, on {began}. Give an earlier start too.")
        return caller.set_state(memo, Action.SCHEDULE, state)


def reminders(caller: Caller) -> list[Memo]:
    """List the reminders that are not finished, soonest first."""
    caller.require_enabled()
    filters = caller.here._replace(types=(MemoType.REMINDER,))
    found = caller.store.memos.newest(filters, clock.now(), limits.RESULTS)
    return sorted(found, key=lambda memo: memo.state.due or 0)


def remind(caller: Caller, content: str, when: str) -> Receipt:
    """Store a reminder that is due at the time that `when` names."""
    due = dates.due_time(when, clock.now())
    return remember(caller, Draft(content, MemoType.REMINDER, due=due))


def snooze(caller: Caller, memo_id: str, until: str) -> Memo:
    """Put a reminder off until another time, which is tomorrow if `until` is empty."""
    with caller.store.writing():
        memo = _reminder(caller, memo_id)
        due = dates.due_time(until or "tomorrow", clock.now())
        return caller.set_state(memo, Action.SCHEDULE, memo.state._replace(due=due))


def finish(caller: Caller, memo_id: str) -> Memo:
    """Mark a reminder as done."""
    with caller.store.writing():
        memo = _reminder(caller, memo_id)
        return caller.set_state(
            memo, Action.FINISH, memo.state.ended(Status.FINISHED, caller.now())
        )


def _reminder(caller: Caller, memo_id: str) -> Memo:
    memo = caller.current(memo_id)
    caller.require_may_alter(memo)
    if memo.type is not MemoType.REMINDER:
        raise Refused(f"{memo.id} is a {memo.type}, not a reminder. List the reminders to find it.")
    return memo
