"""Taking a memo out of use: forgetting hides it and can be undone, erasing destroys it."""

import os
from collections.abc import Mapping
from glob import glob
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import reference, spool, triggers
from memokeep.actions.caller import Caller
from memokeep.actions.drafting import fingerprint, mark_of
from memokeep.actions.keep import insert
from memokeep.actions.reference import Meant
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, Action, Memo, Status, new_id
from memokeep.rules import echo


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
    """The history that says it too, and its summaries and links."""
    history = caller.store.history
    holding = history.holding(caller.namespace, *echo.pieces(memo.content))
    return [
        *(each for each in holding if _is_echo(each, memo)),
        *history.citing(caller.namespace, memo.id),
    ]


def _is_echo(said: Memo, memo: Memo) -> bool:
    """A few common words turn up by chance, so they count only near where the memo was said."""
    is_near = memo.state.project in (None, said.state.project)
    if not echo.is_distinctive(memo.content):
        if said.conversation and said.conversation == memo.origin.conversation:
            return echo.quotes(said.content, memo.content)
        return is_near and bool(said.conversation) and echo.adds_nothing(said.content, memo.content)
    loosely = is_near and said.conversation
    return (echo.repeats if loosely else echo.quotes)(said.content, memo.content)


def erase(caller: Caller, memo_id: str) -> Erasure:
    """The door must have the person's approval."""
    spool.drain(caller)  # A copy still waiting there would bring the text back.
    with caller.store.writing():
        doomed = erasable(caller, memo_id)
        destroy(caller, {memo.id: mark_of(memo) for memo in doomed})
        if said := [memo.content for memo in doomed if memo.type in STANDING]:
            for turn in (memo for memo in doomed if memo.conversation):
                _keep_the_rest(caller, turn, echo.without(turn.content, said))
    return scrubbed(caller, [memo.id for memo in doomed])


def _keep_the_rest(caller: Caller, turn: Memo, rest: str) -> None:
    if rest:
        remnant = turn._replace(id=new_id(), content=rest)
        insert(caller, remnant)
        caller.record(caller.change(Action.KEEP), [(remnant.id, remnant.state)])


def destroy(caller: Caller, marks: Mapping[str, str]) -> None:
    """Leave only these marks of the memos with these ids. Call inside a write, then `scrubbed`."""
    change = caller.change(Action.ERASE)
    caller.record(change, [])
    caller.store.index.remove(list(marks))
    caller.store.erasures.erase(marks, caller.namespace, change)
    triggers.republish(caller)


def scrubbed(caller: Caller, ids: list[str]) -> Erasure:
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
