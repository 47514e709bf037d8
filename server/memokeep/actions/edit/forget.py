"""Forgetting: taking a memo out of use in a way that can be undone."""

from memokeep.actions.caller import Caller
from memokeep.actions.read import resolve
from memokeep.actions.read.resolve import Candidates
from memokeep.errors import Refused
from memokeep.memo import Action, Memo, Status, as_id


def candidates(caller: Caller, what: str) -> Candidates:
    """Find the memos that forgetting by an id, a description or "that" might hide."""
    if as_id(what):
        return Candidates([_forgettable(caller, what)], sure=True)
    found = resolve.resolve(caller, what)
    return found._replace(memos=[_forgettable(caller, memo.id) for memo in found.memos])


def forget(caller: Caller, memo_id: str) -> Memo:
    """Hide a memo from search and from agents, and return it as it now stands."""
    with caller.store.writing():
        memo = _forgettable(caller, memo_id)
        change = caller.change(Action.FORGET)
        state = memo.state.ended(Status.FORGOTTEN, change.at)
        caller.record(change, [(memo.id, state)])
    return memo._replace(state=state)


def _forgettable(caller: Caller, memo_id: str) -> Memo:
    memo = caller.memo_even_if_off(memo_id)
    if memo.state.status is Status.REPLACED:
        raise Refused(
            f"{memo.id} is already out of use: {memo.state.replaced_by} replaced it. "
            "Forget that one, or erase both."
        )
    if memo.state.status not in (Status.CURRENT, Status.QUARANTINED, Status.ARCHIVED):
        raise Refused(f"{memo.id} is already {memo.state.status}. Erase it to destroy its text.")
    return memo
