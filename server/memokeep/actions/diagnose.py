"""Checking that memory works, by using it. Each failure names its remedy."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import spool, trouble
from memokeep.actions.caller import Caller
from memokeep.actions.remember import remember
from memokeep.errors import NOT_ARRIVED, MemokeepError
from memokeep.memo import Draft, new_id
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.settings import Settings

_LOG_LINES = 5


class Check(NamedTuple):
    name: str
    level: str  # "ok", "note" for what works in a lesser way, or "fail".
    detail: str


class _Rehearsal(Exception):
    """Rolls a trial write back."""


def diagnose(caller: Caller, settings: Settings) -> list[Check]:
    found = []
    for name, check in _CHECKS.items():
        try:
            found.append(Check(name, *check(caller, settings)))
        except MemokeepError as error:
            found.append(Check(name, "fail", str(error)))
    return found


def _project(caller: Caller, _: Settings) -> tuple[str, str]:
    counts = caller.store.memos.count(caller.here, clock.now())
    held = ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or "no memos yet"
    if not caller.project.enabled:
        return "note", f"{caller.project.name} is switched off. `memokeep on` switches it on."
    return "ok", f"{caller.project.name}, namespace {caller.namespace}: {held}"


def _store(caller: Caller, settings: Settings) -> tuple[str, str]:
    if faults := caller.store.faults():
        return "fail", f"{faults[0]}. Run `memokeep export`, move the store aside, and import."
    return "ok", f"{settings.database}, {os.path.getsize(settings.database) / 1e6:.1f} MB"


def _round_trip(caller: Caller, _: Settings) -> tuple[str, str]:
    word = new_id()
    trial = caller._replace(project=caller.project._replace(enabled=True))
    with suppress(_Rehearsal), caller.store.writing():
        memo = remember(trial, Draft(f"trial {word}")).memo
        matches = keyword.find(caller.store, Query(word, caller.here, 1)).matches
        raise _Rehearsal
    if [match.span.memo for match in matches] != [memo.id]:
        return "fail", "A trial memo was not found again. Export, move the store aside, and import."
    return "ok", "a trial memo was written, found and rolled back"


def _model(caller: Caller, settings: Settings) -> tuple[str, str]:
    ranking = caller.find(caller.store, Query("trial", caller.here, 1))
    if ranking.notice:
        return (
            "note" if ranking.by_meaning or NOT_ARRIVED in ranking.notice else "fail",
            ranking.notice,
        )
    return "ok", f"{settings.choices.model} is loaded, and every passage is indexed"


def _permissions(_: Caller, settings: Settings) -> tuple[str, str]:
    if os.stat(settings.database).st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return "fail", f"Others can read the store. Run: chmod -R go-rwx '{settings.home}'"
    return "ok", "only its owner can read the store"


def _spool(caller: Caller, _: Settings) -> tuple[str, str]:
    applied = spool.drain(caller)
    if unread := spool.debris(caller.home):
        return "fail", f"{unread[0]} cannot be read. Store its text by hand, then delete it."
    return "ok", f"stored {applied} that had been waiting" if applied else "nothing is waiting"


def _log(_: Caller, settings: Settings) -> tuple[str, str]:
    since = clock.minute(clock.now() - clock.DAY)
    lately = [line for line in trouble.recent(settings.home, _LOG_LINES) if line >= since]
    return ("note", "\n".join(lately)) if lately else ("ok", "no failure in the last day")


_CHECKS: dict[str, Callable[[Caller, Settings], tuple[str, str]]] = {
    "project": _project,
    "store": _store,
    "write": _round_trip,
    "model": _model,
    "permissions": _permissions,
    "spool": _spool,
    "log": _log,
}
