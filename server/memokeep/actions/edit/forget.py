"""Forgetting: taking a memo out of use in a way that can be undone."""

from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.edit import exchanges
from memokeep.actions.read import resolve
from memokeep.errors import Refused
from memokeep.memo import KEPT, STANDING, Action, Filter, Memo, MemoType, Status, as_id
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.text import overlap

# Those that share most words with the memo, since reading every turn takes seconds.
_TURNS_COMPARED = 100


class Candidates(NamedTuple):
    """The memos that someone may mean to forget, likeliest first."""

    memos: list[Memo]
    sure: bool  # The first is the only one that fits.
    turns: list[list[Memo]]  # For each memo, the turns that would be hidden with it.


def candidates(caller: Caller, what: str) -> Candidates:
    """Find the memos that forgetting by an id, a description or "that" might hide."""
    ids, sure = [what], True
    if not as_id(what):
        found = resolve.resolve(caller, what)
        ids, sure = [memo.id for memo in found.memos], found.sure
    memos = [_forgettable(caller, memo_id) for memo_id in ids]
    if sure:
        caller.require_may_alter(memos[0])
    return Candidates(memos, sure, [_turns_to_hide(caller, memo) for memo in memos])


def forget(caller: Caller, memo_id: str) -> Memo:
    """Hide a memo and the agent's acknowledgement of it, and return the memo as it now stands.

    It is one change, so that one revert brings all of it back.
    """
    with caller.store.writing():
        memo = _forgettable(caller, memo_id)
        caller.require_may_alter(memo)
        change = caller.change(Action.FORGET)
        states = {
            each.id: each.state.ended(Status.FORGOTTEN, change.at)
            for each in (memo, *_turns_to_hide(caller, memo))
        }
        caller.record(change, states.items())
    return memo._replace(state=states[memo.id])


def _turns_to_hide(caller: Caller, memo: Memo) -> list[Memo]:
    """List the replies that acknowledged a memo, and the prompts that said nothing else."""
    versions = caller.store.memos.lineage(memo.id)
    statements = [each.content for each in versions if each.type in STANDING]
    repeating = [turn for text in statements for turn in _repeating(caller, memo, text)]
    prompts, replies = exchanges.find(caller.store, versions, repeating)
    telling = [turn for turn in prompts if overlap.is_about(turn.content, statements)]
    bare = [turn for turn in telling if not overlap.redact(turn.content, statements)]
    hidden = [turn for turn in (*bare, *replies) if turn.state.status in KEPT]
    return sorted(hidden, key=lambda turn: turn.said_at)


def _repeating(caller: Caller, memo: Memo, statement: str) -> list[Memo]:
    """Find the turns that say a statement, wherever its memo holds."""
    filters = Filter.everything(memo.namespace)._replace(types=(MemoType.TURN,))
    matches = keyword.find(caller.store, Query(statement, filters, _TURNS_COMPARED)).matches
    found = caller.store.memos.get([match.span.memo for match in matches]).values()
    return [
        turn for turn in found if memo.was_said_near(turn) and overlap.says(turn.content, statement)
    ]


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
