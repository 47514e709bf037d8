"""Taking a memo out of use: forgetting hides it and can be undone, erasing destroys it."""

import os
from collections.abc import Callable, Mapping
from glob import glob
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import reference, spool, triggers
from memokeep.actions.caller import Caller
from memokeep.actions.drafting import fingerprint
from memokeep.actions.reference import Meant
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, Action, Memo, Status
from memokeep.rules import echo
from memokeep.rules.sameness import erasure_mark


class Erasure(NamedTuple):
    ids: list[str]
    scrubbed: bool  # False if the text is still in the file's unused bytes.


def candidates(caller: Caller, what: str) -> Meant:
    """What forgetting by an id, a description or "that" would hide."""
    meant = reference.resolve(caller, what)
    return meant._replace(memos=[_forgettable(caller, memo.id) for memo in meant.memos])


def _forgettable(caller: Caller, memo_id: str) -> Memo:
    memo = caller.memo(memo_id)
    if memo.state.status is Status.REPLACED:
        raise Refused(
            f"{memo.id} is already out of use: {memo.state.replaced_by} replaced it. "
            "Forget that one, or erase both."
        )
    if memo.state.status not in (Status.CURRENT, Status.QUARANTINED, Status.ARCHIVED):
        raise Refused(f"{memo.id} is already {memo.state.status}. Erase it to destroy its text.")
    return memo


def forget(caller: Caller, memo_id: str) -> Memo:
    with caller.store.writing():
        memo = _forgettable(caller, memo_id)
        change = caller.change(Action.FORGET)
        state = memo.state.ended(Status.FORGOTTEN, change.at)
        caller.record(change, [(memo.id, state)])
    return memo._replace(state=state)


def erasable(caller: Caller, memo_id: str) -> list[Memo]:
    """All that erasing this memo destroys: every version, and the copies of their text."""
    memos, now = caller.store.memos, clock.now()
    versions = memos.lineage(caller.memo(memo_id).id)
    anywhere = caller.here._replace(project=None, retired=True)
    twins = (twin for memo in versions for twin in memos.twins(fingerprint(memo), anywhere, now))
    copies = [twin for twin in twins if not twin.is_current(now)]
    echoes = [each for memo in versions if memo.type in STANDING for each in _echoes(caller, memo)]
    return list({memo.id: memo for memo in (*copies, *versions, *echoes)}.values())


def _echoes(caller: Caller, memo: Memo) -> list[Memo]:
    """The turns that repeat it, the notes that quote it, and its summaries and links."""
    history = caller.store.history
    return [
        *(
            each
            for each in history.holding(caller.namespace, *echo.pieces(memo.content))
            if (echo.repeats if each.conversation else echo.quotes)(each.content, memo.content)
        ),
        *history.citing(caller.namespace, memo.id),
    ]


def erase(caller: Caller, memo_id: str) -> Erasure:
    """The door must have the person's approval."""
    return destroy(
        caller, lambda: {memo.id: erasure_mark(memo.content) for memo in erasable(caller, memo_id)}
    )


def destroy(caller: Caller, choose: Callable[[], Mapping[str, str]]) -> Erasure:
    """`choose` gives the mark of each memo by its id, and is asked under the write lock."""
    spool.drain(caller)  # A copy still waiting there would bring the text back.
    with caller.store.writing():
        marks = choose()
        ids = list(marks)
        change = caller.change(Action.ERASE)
        caller.record(change, [])
        caller.store.index.remove(ids)
        caller.store.memos.erase(marks, caller.namespace, change)
        triggers.republish(caller)
    backups = glob(os.path.join("backups", "format-*"), root_dir=caller.home)
    for path in (
        *(os.path.join(caller.home, name) for name in backups),
        *spool.debris(caller.home),
    ):
        os.remove(path)
    try:
        return Erasure(ids, caller.store.scrub())
    except StoreUnavailable:
        return Erasure(ids, scrubbed=False)
