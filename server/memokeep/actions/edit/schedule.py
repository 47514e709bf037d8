"""Memos and time: when one holds, and reminders."""

import re

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.write.remember import Receipt, remember
from memokeep.errors import Refused
from memokeep.memo import Action, Draft, Memo, MemoType, Status
from memokeep.rules.reminders import due_time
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
            state = state._replace(valid_from=_time(start, now, ahead=False).first)
        if end:
            never = end.strip().lower() in _NO_END
            state = state._replace(valid_to=None if never else _time(end, now, ahead=True).last)
        if state.valid_to is not None and state.valid_to <= state.valid_from:
            began = clock.minute(state.valid_from)
            raise Refused(f"It would end before it begins, on {began}. Give an earlier start too.")
        return caller.set_state(memo, Action.SCHEDULE, state)


def reminders(caller: Caller) -> list[Memo]:
    """Those that are not finished, soonest first."""
    caller.require_enabled()
    filters = caller.here._replace(types=(MemoType.REMINDER,))
    found = caller.store.memos.newest(filters, clock.now(), limits.RESULTS)
    return sorted(found, key=lambda memo: memo.state.due or 0)


def remind(caller: Caller, content: str, when: str) -> Receipt:
    return remember(caller, Draft(content, MemoType.REMINDER, due=due_time(when, clock.now())))


def snooze(caller: Caller, memo_id: str, until: str) -> Memo:
    with caller.store.writing():
        memo = _reminder(caller, memo_id)
        due = due_time(until or "tomorrow", clock.now())
        return caller.set_state(memo, Action.SCHEDULE, memo.state._replace(due=due))


def finish(caller: Caller, memo_id: str) -> Memo:
    with caller.store.writing():
        memo = _reminder(caller, memo_id)
        return caller.set_state(memo, Action.FINISH, memo.state.ended(Status.FINISHED, clock.now()))


def _reminder(caller: Caller, memo_id: str) -> Memo:
    memo = caller.current(memo_id)
    if memo.type is not MemoType.REMINDER:
        raise Refused(f"{memo.id} is a {memo.type}, not a reminder. List the reminders to find it.")
    return memo


def _time(text: str, now: int, *, ahead: bool) -> dates.Period:
    """ "Friday" is the coming one for an end, and the last one for a start."""
    looks_back = re.search(r"(?i)\d{4}|\b(?:ago|last|yesterday|now|today)\b", text)
    if looks_back or not (ahead or re.match(r"(?i)\s*(?:tomorrow|next|in)\b", text)):
        return dates.period(text, now)
    at = due_time(text, now)
    whole_day = dates.period(clock.day(at), now)
    return whole_day if whole_day.first == at else dates.Period(at, at)
