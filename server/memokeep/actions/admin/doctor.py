"""Checking that memory works, by using it. Each failure names its remedy."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from glob import escape, glob
from typing import NamedTuple

from memokeep import clock, paths
from memokeep.actions import errorlog, spool, trigger_index
from memokeep.actions.admin import backup, maintenance
from memokeep.actions.caller import Caller
from memokeep.actions.write import insert
from memokeep.actions.write.remember import remember
from memokeep.errors import MemokeepError, StoreUnavailable, runnable
from memokeep.memo import Draft, new_id
from memokeep.search import keyword
from memokeep.search.query import Query, SearchStatus
from memokeep.settings import Settings
from memokeep.store import copying, derived, salvage
from memokeep.store.database import DAMAGED

_LOG_LINES = 5
_FIX = "Run `memokeep doctor --fix`."
Finding = tuple[str, str]

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


class Check(NamedTuple):
    name: str
    level: str  # "ok", "note" for what works in a lesser way, or "fail".
    detail: str


class _RollBack(Exception):
    """Rolls a trial write back."""


def run_checks(settings: Settings, call: Callable[[], Caller]) -> list[Check]:
    """With a store that does not open, it checks all that lies beside it."""
    caller: Caller | None = None
    try:
        caller = opened = call()
    except StoreUnavailable as error:
        found = [Check("store", "fail", str(error))]
    else:
        found = [_run(name, partial(check, opened, settings)) for name, check in _INSIDE.items()]
    return found + [_run(name, partial(check, caller, settings)) for name, check in _BESIDE.items()]


def _run(name: str, check: Callable[[], Finding]) -> Check:
    try:
        level, detail = check()
    except MemokeepError as error:
        level, detail = "fail", str(error)
    except OSError as error:
        level, detail = "fail", f"{error}. Check its permissions and the disk's free space."
    except Exception as error:
        level, detail = "fail", f"It met an unexpected {type(error).__name__}. {_FIX}"
    return Check(name, level, runnable(detail))


def _project(caller: Caller, _: Settings) -> Finding:
    counts = caller.store.memos.count(caller.here, clock.now())
    held = ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or "no memos yet"
    if not caller.project.enabled:
        return "note", f"{caller.project.name} is switched off. `memokeep on` switches it on."
    return "ok", f"{caller.project.name}, namespace {caller.namespace}: {held}"


def _store(caller: Caller, _: Settings) -> Finding:
    if faults := copying.faults(caller.store):
        return "fail", f"{caller.store.describe()}: {faults[0]}. {DAMAGED}"
    return "ok", caller.store.describe()


def _round_trip(caller: Caller, _: Settings) -> Finding:
    word, store = new_id(), caller.store
    trial = caller._replace(project=caller.project._replace(enabled=True), find=keyword.find)
    with store.writing():  # Only a commit shows that the disk takes a write.
        store.key_values.put("doctor", clock.now())
        with suppress(_RollBack), store.writing():
            memo = remember(trial, Draft(f"trial {word}")).memo
            matches = keyword.find(store, Query(word, caller.here, 1)).matches
            raise _RollBack
    if [match.span.memo for match in matches] != [memo.id]:
        return "fail", f"A trial memo was not found again. {_FIX}"
    return "ok", "a trial memo was stored, indexed, found and taken out again"


def _chain(caller: Caller, _: Settings) -> Finding:
    if faults := caller.store.audit.faults():
        more = f", and {len(faults) - 1:,} more" * (len(faults) > 1)
        return "fail", (
            f"{faults[0]}{more}. Go back with `memokeep backup restore NAME`, or keep the store "
            "as it is with `memokeep audit --accept`."
        )
    count, _at, head = caller.store.audit.latest()
    return (
        "ok",
        f"it holds up to entry {count:,}, {head[:16]}" if count else "nothing has changed yet",
    )


def _index(caller: Caller, _: Settings) -> Finding:
    if faults := derived.faults(caller.store):
        return "fail", f"{faults[0]}. {_FIX}"
    if not trigger_index.is_published(caller.store, caller.home):
        return "fail", f"The file of triggers is out of date. {_FIX}"
    return "ok", f"all {caller.store.memos.total():,} versions are in the full-text index"


def _model(caller: Caller, settings: Settings) -> Finding:
    ranking = caller.find(caller.store, Query("trial", caller.here, 1))
    if ranking.notice:
        return "fail" if ranking.status is SearchStatus.NO_MODEL else "note", ranking.notice
    return "ok", f"{settings.choices.model} is loaded, and every passage has its vectors"


def _erasures(caller: Caller, _: Settings) -> Finding:
    if caller.store.erasures.unscrubbed():
        return "fail", "Erased text may linger on disk. Run `memokeep doctor --scrub`."
    if aside := salvage.damaged_stores(caller.home):
        return "note", f"A damaged store lies in {aside[0]}. Delete it once you no longer need it."
    return "ok", "no erasure is unfinished"


def _permissions(_: Caller | None, settings: Settings) -> Finding:
    if exposed := next(exposed_files(settings.home), None):
        return "fail", f"Others can read {exposed}. {_FIX}"
    if os.path.exists(settings.home) and not os.access(settings.home, os.W_OK):
        return "fail", f"{settings.home} is read-only. Make it writable, or set MEMOKEEP_HOME."
    return "ok", "only their owner can read the files"


def _spool(_: Caller | None, settings: Settings) -> Finding:
    if unread := spool.unreadable(settings.home):
        return "fail", f"{unread[0]} cannot be read. Store its text by hand, then delete it."
    if waiting := spool.waiting(settings.home):
        return "note", f"{len(waiting):,} wait until the store takes writes again."
    return "ok", "nothing is waiting"


def _backups(caller: Caller | None, settings: Settings) -> Finding:
    found = backup.verify_all(settings.home)
    if bad := [each for each in found if each.fault]:
        return "fail", f"{bad[0].fault} Delete it, and run `memokeep backup create`."
    if caller and backup.is_due(caller.store, settings.home):
        level = "fail" if maintenance.has_backup_failed(settings.home) else "note"
        return level, "There is no backup from the last day. Run `memokeep backup create`."
    if not found and settings.url:
        return "note", "Memokeep does not back PostgreSQL up. Use pg_dump."
    if not found:
        return "ok" if caller else "note", "there is none yet"
    fullest = max(found, key=lambda each: each.memos)
    if caller and fullest.memos > 2 * (held := caller.store.memos.total()) + 1:
        return "note", (
            f"The store holds {held:,} versions, and a backup {fullest.memos:,}. If you did not "
            f"mean that, run `memokeep backup restore {fullest.backup.name}`."
        )
    return "ok", f"{len(found)} verified, the newest from {clock.minute(found[0].backup.at)}"


def _log(_: Caller | None, settings: Settings) -> Finding:
    since = clock.minute(clock.now() - clock.DAY)
    lately = [line for line in errorlog.recent(settings.home, _LOG_LINES) if line >= since]
    return ("note", "\n".join(lately)) if lately else ("ok", "no hook has failed in the last day")


_INSIDE = {
    "project": _project,
    "store": _store,
    "write": _round_trip,
    "chain": _chain,
    "index": _index,
    "model": _model,
    "erasures": _erasures,
}
_BESIDE = {"permissions": _permissions, "spool": _spool, "backups": _backups, "log": _log}


def fix(caller: Caller) -> None:
    """The vectors are dropped, for the door to make again."""
    store, home = caller.store, caller.home
    for path in exposed_files(home):
        os.chmod(path, os.stat(path).st_mode & ~_OTHERS)
    with store.writing():
        derived.clear(store)
        insert.index_missing(store)
        trigger_index.republish(store, home)
    spool.sweep(home)
    spool.drain(caller)
    maintenance.run_due(store, home, insist=True)


def exposed_files(home: str) -> Iterator[str]:
    """Yield our files that others can read. The person's own files in the home are left alone."""
    single = (paths.database_file, paths.log_file, paths.settings_file, paths.triggers_file)
    folders = (
        paths.backups_folder,
        paths.conversations_folder,
        paths.damaged_folder,
        paths.spool_folder,
    )
    patterns = [f"{escape(path_in(home))}*" for path_in in single]
    patterns += [f"{escape(path_in(home))}/**" for path_in in folders]
    for pattern in patterns:
        for path in glob(pattern, recursive=True):
            with suppress(FileNotFoundError, NotADirectoryError):
                if os.stat(path).st_mode & _OTHERS:
                    yield path
