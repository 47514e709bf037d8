"""`memokeep doctor`: checking that memory works by using it, and repairing what can be rebuilt.

Each check that fails names its remedy.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from glob import escape, glob
from typing import Literal, NamedTuple

from memokeep import clock, paths
from memokeep.actions import errorlog, spool, trigger_index
from memokeep.actions.admin import backup, maintenance, surroundings
from memokeep.actions.caller import Caller
from memokeep.actions.write import insert
from memokeep.actions.write.remember import remember
from memokeep.errors import MemokeepError, StoreUnavailable, runnable
from memokeep.memo import Draft, new_id
from memokeep.search import keyword
from memokeep.search.query import Query, SearchStatus
from memokeep.settings import Settings
from memokeep.store import Store, copying, derived, retention, salvage
from memokeep.store.database import DAMAGED
from memokeep.system import bootstrap
from memokeep.system.platform import disk
from memokeep.text import display

_LOG_LINES = 5
_FIX = "Run `memokeep doctor --fix`."
# SQLite does most of the work of these checks, and lets Python run meanwhile.
_IN_BACKGROUND = ("index", "store", "backups")

Level = Literal["ok", "note", "fail"]  # A "note" is for what works in a lesser way.
_Outcome = tuple[Level, str]  # With the detail for the person.
_StoreCheck = Callable[[Caller, Settings], _Outcome]


class Check(NamedTuple):
    """The result of one check."""

    name: str
    level: Level
    detail: str


class _RollBack(Exception):
    """Raised to roll a trial write back."""


def run_checks(settings: Settings, open_caller: Callable[[], Caller]) -> list[Check]:
    """Run every check. If the store does not open, the rest of the home is still checked."""
    try:
        caller = open_caller()
    except StoreUnavailable as error:
        of_home = (
            _run_check(n, partial(check, None, settings)) for n, check in _HOME_CHECKS.items()
        )
        return [Check("store", "fail", str(error)), *of_home]
    return _run_side_by_side({**_STORE_CHECKS, **_HOME_CHECKS}, caller, settings)


def fix(caller: Caller, settings: Settings, *, rebuild: bool = False) -> None:
    """Make the files private, repair the indexes, drain the spool and run the tasks that are due.

    The search index is rebuilt if it has a fault, or with `rebuild`. That drops the vectors, and
    the entry point that called this must compute them again.
    """
    store, home = caller.store, caller.home
    for path in _exposed_files(home):
        os.chmod(path, os.stat(path).st_mode & ~disk.OTHERS)
    with suppress(StoreUnavailable):  # It is tried again after a rebuild.
        trigger_index.republish(store, home)
    if rebuild or _needs_rebuild(caller, settings):
        with store.writing():
            derived.clear(store)
            insert.index_missing(store)
            trigger_index.republish(store, home)
    spool.sweep(home)
    spool.drain(caller)
    maintenance.run_due(store, home, insist=True)


def _needs_rebuild(caller: Caller, settings: Settings) -> bool:
    """Tell whether the search index has a fault. A model that is missing is none."""
    checks = (
        _run_check(name, partial(_STORE_CHECKS[name], caller, settings))
        for name in ("index", "write", "model")
    )
    return copying.lacks_an_index(caller.store) or any(
        each.level == "fail" and (each.name != "model" or "doctor --fix" in each.detail)
        for each in checks
    )


def _run_side_by_side(
    checks: Mapping[str, _StoreCheck], caller: Caller, settings: Settings
) -> list[Check]:
    """Run checks, and each of `_IN_BACKGROUND` in a thread with a connection of its own."""

    def run_apart(name: str) -> _Outcome:
        with Store(settings.database) as store:
            return checks[name](caller._replace(store=store), settings)

    def run(name: str) -> Check:
        return _run_check(name, partial(checks[name], caller, settings))

    done = {"write": run("write")}  # First, since checking the index holds the write lock.
    with ThreadPoolExecutor(len(_IN_BACKGROUND)) as pool:
        apart = {name: pool.submit(run_apart, name) for name in _IN_BACKGROUND}
        done |= {name: run(name) for name in checks if name not in (*done, *apart)}
        done |= {name: _run_check(name, future.result) for name, future in apart.items()}
    return [done[name] for name in checks]


def _run_check(name: str, check: Callable[[], _Outcome]) -> Check:
    """Run one check. Any error makes it fail, so that the others still run."""
    try:
        level, detail = check()
    except MemokeepError as error:
        level, detail = "fail", str(error)
    except OSError as error:
        level, detail = "fail", f"{error}. Check its permissions and the disk's free space."
    except Exception as error:
        level, detail = "fail", f"It met an unexpected {type(error).__name__}. {_FIX}"
    return Check(name, level, runnable(detail))


def _check_project(caller: Caller, _: Settings) -> _Outcome:
    counts = caller.store.memos.count(caller.here, clock.now())
    contents = (
        ", ".join(display.counted(count, kind) for kind, count in counts.items()) or "no memos yet"
    )
    if not caller.project.enabled:
        return "note", f"{caller.project.name} is switched off. `memokeep on` switches it on."
    return "ok", f"{caller.project.name}, namespace {caller.namespace}: {contents}"


def _check_integrity(caller: Caller, _: Settings) -> _Outcome:
    if faults := copying.faults(caller.store):
        return "fail", f"{caller.store.describe()}: {faults[0]}. {DAMAGED}"
    return "ok", caller.store.describe()


def _check_round_trip(caller: Caller, _: Settings) -> _Outcome:
    """Store a trial memo, search for it, and roll it back."""
    store, unique_word = caller.store, new_id()
    trial_caller = caller._replace(project=caller.project._replace(enabled=True), find=keyword.find)
    with store.writing():  # Only a commit shows that the disk takes a write.
        store.key_values.put("doctor", clock.now())
        with suppress(_RollBack), store.writing():
            memo = remember(trial_caller, Draft(f"trial {unique_word}")).memo
            matches = keyword.find(store, Query(unique_word, caller.here, 1)).matches
            raise _RollBack
    if [match.span.memo for match in matches] != [memo.id]:
        return "fail", f"A trial memo was not found again. {_FIX}"
    return "ok", "a trial memo was stored, indexed, found and taken out again"


def _check_audit_chain(caller: Caller, _: Settings) -> _Outcome:
    if faults := caller.store.audit.faults():
        more = f", and {len(faults) - 1:,} more" if len(faults) > 1 else ""
        return "fail", (
            f"{faults[0]}{more}. Go back with `memokeep backup restore NAME`, or keep the store "
            "as it is with `memokeep audit --accept`."
        )
    count, _at, head = caller.store.audit.latest()
    if not count:
        return "ok", "nothing has changed yet"
    return "ok", f"it holds up to entry {count:,}, {head[:16]}"


def _check_index(caller: Caller, _: Settings) -> _Outcome:
    if faults := derived.faults(caller.store):
        return "fail", f"{faults[0]}. {_FIX}"
    if not trigger_index.is_published(caller.store, caller.home):
        return "fail", f"The file of triggers is out of date. {_FIX}"
    return "ok", f"all {caller.store.memos.total():,} versions are in the full-text index"


def _check_model(caller: Caller, settings: Settings) -> _Outcome:
    ranking = caller.find(caller.store, Query("trial", caller.here, 1))
    if ranking.status is SearchStatus.COMPLETE:
        return "ok", f"{settings.choices.model} is loaded, and every passage has its vectors"
    if ranking.status is SearchStatus.NO_MODEL:
        return "fail", ranking.notice
    if ranking.status is SearchStatus.MODEL_CANNOT_RUN:
        return "note", f"Keyword search only: {bootstrap.why_model_cannot_run()}"
    return "note", ranking.notice


def _check_erasures(caller: Caller, _: Settings) -> _Outcome:
    if caller.store.erasures.unscrubbed():
        return "fail", "Erased text may linger on disk. Run `memokeep doctor --scrub`."
    if moved := salvage.damaged_stores(caller.home):
        return "note", f"A damaged store lies in {moved[0]}. Delete it once you no longer need it."
    return "ok", "no erasure is unfinished"


def _check_permissions(_: Caller | None, settings: Settings) -> _Outcome:
    if exposed := next(_exposed_files(settings.home), None):
        return "fail", f"Others can read {exposed}. {_FIX}"
    if os.path.exists(settings.home) and not os.access(settings.home, os.W_OK):
        return "fail", f"{settings.home} is read-only. Make it writable, or set MEMOKEEP_HOME."
    if not disk.OTHERS:
        return (
            "note",
            f"Not checked on this system. The files take their rights from {settings.home}.",
        )
    return "ok", "only their owner can read the files"


def _check_spool(_: Caller | None, settings: Settings) -> _Outcome:
    if unreadable := spool.unreadable(settings.home):
        return "fail", f"{unreadable[0]} cannot be read. Store its text by hand, then delete it."
    if waiting := spool.waiting(settings.home):
        return "note", f"{len(waiting):,} wait until the store takes writes again."
    return "ok", "nothing is waiting"


def _check_backups(caller: Caller | None, settings: Settings) -> _Outcome:
    """Check that backups are readable and recent, and that none is far larger than the store."""
    verified = backup.check_all(settings.home)
    if faults := [each.fault for each in verified if each.fault]:
        return "fail", f"{faults[0]} Delete it, and run `memokeep backup create`."
    if caller and backup.is_due(caller.store, settings.home):
        level: Level = "fail" if maintenance.has_backup_failed(settings.home) else "note"
        return level, "There is no backup from the last day. Run `memokeep backup create`."
    if not verified and settings.url:
        return "note", "Memokeep does not back PostgreSQL up. Use pg_dump."
    if not verified:
        return "ok" if caller else "note", "there is none yet"
    if caller:
        largest = max(verified, key=lambda each: each.memos)
        versions = caller.store.memos.total()
        if largest.memos > 2 * versions + 1:
            return "note", (
                f"The store holds {versions:,} versions, and a backup {largest.memos:,}. If you "
                f"did not mean that, run `memokeep backup restore {largest.backup.name}`."
            )
    size = retention.size_of([each.backup for each in verified])
    by_hand = [each.backup for each in verified if each.backup.reason == retention.MANUAL]
    if by_hand and size > retention.BUDGET:
        return "note", (
            f"They take {size / 1e6:,.0f} MB. Those that you made are kept, so delete any that you "
            f"no longer need, such as {by_hand[-1].path}."
        )
    return "ok", f"{len(verified)} verified, the newest from {clock.minute(verified[0].backup.at)}"


def _check_log(_: Caller | None, settings: Settings) -> _Outcome:
    since = clock.minute(clock.now() - clock.DAY)
    # Each line begins with its time, written so that it sorts as text.
    if lines := [line for line in errorlog.recent(settings.home, _LOG_LINES) if line >= since]:
        return "note", "\n".join(lines)
    return "ok", "no hook has failed in the last day"


def _exposed_files(home: str) -> Iterator[str]:
    """Yield our files that others can read. The person's own files in the home are left alone."""
    files = (
        paths.database_file(home),
        paths.log_file(home),
        paths.settings_file(home),
        paths.triggers_file(home),
    )
    folders = (
        paths.backups_folder(home),
        paths.conversations_folder(home),
        paths.damaged_folder(home),
        paths.spool_folder(home),
    )
    patterns = [f"{escape(file)}*" for file in files]
    patterns += [f"{escape(folder)}/**" for folder in folders]
    for pattern in patterns:
        for path in glob(pattern, recursive=True):
            with suppress(FileNotFoundError, NotADirectoryError):
                if os.stat(path).st_mode & disk.OTHERS:
                    yield path


# The checks by name, in the order shown. The first group needs an open store.
_STORE_CHECKS = {
    "project": _check_project,
    "store": _check_integrity,
    "write": _check_round_trip,
    "chain": _check_audit_chain,
    "index": _check_index,
    "model": _check_model,
    "erasures": _check_erasures,
}
_HOME_CHECKS = {
    "permissions": _check_permissions,
    "folder": surroundings.check_folder,
    "servers": surroundings.check_servers,
    "spool": _check_spool,
    "backups": _check_backups,
    "log": _check_log,
}
