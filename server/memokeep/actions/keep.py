"""Putting text into the store. History goes straight in, since it corrects nothing."""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.drafting import drafted, fingerprint
from memokeep.actions.screening import screened
from memokeep.memo import HISTORY, Action, Draft, Memo
from memokeep.rules import words
from memokeep.rules.passages import passages
from memokeep.store.index import Span


def keep(caller: Caller, draft: Draft, instead_of: Memo | None = None) -> Memo:
    """Screen and store a turn or a note, perhaps as the next version of one. Call in a write."""
    return keep_screened(caller, screened(draft), instead_of)


def keep_screened(caller: Caller, draft: Draft, instead_of: Memo | None = None) -> Memo:
    now = clock.now()
    memo = drafted(caller, draft, now)
    states = [(memo.id, memo.state)]
    if instead_of:
        ended = instead_of.state.replaced(memo.id, now)
        states = [(instead_of.id, ended), (memo.id, memo.state._replace(valid_from=now))]
    insert(caller, memo)
    caller.record(caller.change(Action.KEEP), states)
    return memo


def insert(caller: Caller, memo: Memo) -> None:
    """Add screened text and its full-text rows. Vectors follow, so no write awaits a model."""
    caller.store.memos.add(memo, fingerprint(memo))
    about = words.terms(" ".join([memo.context, *memo.tags]))
    for start, stop in passages(memo.content):
        terms = words.terms(memo.content[start:stop])
        span, is_standing = Span(memo.id, start, stop), memo.type not in HISTORY
        caller.store.index.add(span, terms if start else terms + about, is_standing=is_standing)
    if memo.triggers:
        from memokeep.actions import triggers

        triggers.publish(caller, memo)
