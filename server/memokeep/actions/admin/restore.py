"""Restoring a backup.

It is one transaction in the store's own file, so servers may be running.
"""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from memokeep.actions import projects, trigger_index
from memokeep.actions.admin import backup
from memokeep.actions.caller import Caller
from memokeep.actions.erase import scrub
from memokeep.actions.write import insert, policies
from memokeep.errors import Busy, Damaged, Refused, SettingUp, StoreUnavailable
from memokeep.memo import AUTOMATIC, Origin, Project, new_id
from memokeep.paths import database_file
from memokeep.search import keyword
from memokeep.settings import Settings
from memokeep.store import Store, audit, backups, copying, salvage
from memokeep.store.backups import BackupDir
from memokeep.store.salvage import CorruptDatabase, MovedDatabase

_RECOVERING = "A damaged store is being recovered. If that was cut off, run `memokeep doctor`."

_RECOVERED = "recovered"


class Restored(NamedTuple):
    source: str  # Empty if a damaged store had no backup.
    memos: int = 0
    saved: str = ""  # The backup of what was replaced, if there was anything.
    set_aside: str = ""  # Where a damaged store went.
    salvaged: int | None = 0  # None if no memo in it could be read.
    doubt: str = ""  # What the backup's own audit chain says against it.
    passed_over: Sequence[str] = ()  # Newer backups that are not sound, or could not be read.


def restore(settings: Settings, name: str, by: Origin) -> Restored:
    """Without a name it takes the newest sound backup, and all that a damaged store still has."""
    home, is_sound = settings.home, _is_sound(settings.file)
    with BackupDir(home) as backup_dir:
        source, passed_over = (_path(home, name), []) if name else _newest(home)
        cut_off = salvage.unfinished(home) if is_sound and not name else None
        if is_sound and not (name or cut_off):
            _check_newest(source)
        with _staged(backup_dir, source) as staged:
            shown, doubt = os.path.basename(source).removesuffix(".db"), staged.audit.faults()
            done = Restored(shown, doubt=next(iter(doubt), ""), passed_over=passed_over)
            if cut_off:
                salvaged = _salvage_into(cut_off, backup_dir, staged)
                done = done._replace(set_aside=cut_off.folder, salvaged=salvaged)
            elif not is_sound:
                aside, salvaged = _move_aside_and_salvage(
                    home, backup_dir, staged, with_memos=not name
                )
                done = done._replace(set_aside=aside, salvaged=salvaged)
            with Store(settings.file) as store:
                if done.set_aside:
                    _refill(store, home, staged, by)
                else:
                    done = done._replace(saved=_go_back(store, home, backup_dir, staged, by))
                salvage.mark_finished(home)
                return done._replace(memos=store.memos.total())


def finish_recovery(store: Store, home: str, lock_timeout: float) -> None:
    """Await a recovery, or complete one that was cut off. Until then the store is blank."""
    if not salvage.unfinished(home):
        return
    if store.is_hook:
        raise SettingUp(_RECOVERING)
    try:
        with BackupDir(home, seconds=lock_timeout) as backup_dir:
            if cut_off := salvage.unfinished(home):
                with _staged(backup_dir, _newest(home)[0]) as staged:
                    _salvage_into(cut_off, backup_dir, staged)
                    _refill(store, home, staged, AUTOMATIC)
                salvage.mark_finished(home)
    except BlockingIOError:
        raise Busy(_RECOVERING) from None
    except OSError as error:
        step = "Check the disk and its free space, then try again."
        raise StoreUnavailable(f"Cannot recover the store: {error.strerror}. {step}") from error


def _check_newest(source: str) -> None:
    if not source:
        raise Refused("There is no sound backup. `memokeep backup list` shows what there is.")
    if source.endswith(f"-{_RECOVERED}.db"):
        raise Refused(
            "The store is recovered already, and nothing was changed. To go back to a backup, "
            "give its name. `memokeep backup list` shows them."
        )


def _go_back(store: Store, home: str, backup_dir: BackupDir, staged: Store, by: Origin) -> str:
    """The name of the backup of what it replaced."""
    with store.writing():  # So that no write falls between the saving and the replacing.
        saved = (
            copying.back_up(store, backup_dir, backups.REPLACED).name if store.memos.total() else ""
        )
        _replace(store, home, staged, by)
        copying.back_up(
            store, backup_dir, backups.RESTORED
        )  # Or a recovery would begin from what was just undone.
    return saved


def _refill(store: Store, home: str, staged: Store, by: Origin) -> None:
    """It keeps whatever a server of an older release has written since the damaged store went."""
    with store.writing():
        with closing(CorruptDatabase(database_file(home))) as newest, staged.writing():
            _copy_readable(newest, staged)
        if set(store.memos.ids()) - {*staged.memos.ids(), *(e.memo for e in staged.erasures.all())}:
            raise StoreUnavailable("Some memos could not be read. Check the disk, then try again.")
        _replace(store, home, staged, by)


def _is_sound(path: str) -> bool:
    try:
        with Store(path) as store:
            store.audit.faults()  # It reads the remaining columns by name.
            return not copying.faults(store)
    except Damaged:
        return False


def _path(home: str, name: str) -> str:
    known = backups.list_backups(home)
    fitting = [each.path for each in known if f"{each.name}.db".startswith(name)]
    if len(fitting) == 1:
        return fitting[0]
    if os.path.isfile(name):
        return name
    count = "More than one backup" if fitting else "No backup"
    raise Refused(f"{count} begins with {name[:80]!r}. `memokeep backup list` shows their names.")


def _newest(home: str) -> tuple[str, list[str]]:
    """The path of the first good one, and the names of those before it."""
    passed_over: list[str] = []
    for each in map(backup.verify, backups.list_backups(home)):
        if each.is_good:
            return each.backup.path, passed_over
        passed_over.append(each.backup.name)
    return "", passed_over


def _staged(backup_dir: BackupDir, source: str) -> Store:
    """A copy to work on, in today's format."""
    path = backup_dir.scratch("restoring")
    if source:
        try:
            backups.inspect(source)
        except Damaged as error:
            step = "Nothing was changed. `memokeep backup list` shows the others."
            raise Refused(f"{error} {step}") from None
        backups.snapshot(source, path)
    return Store(path, is_backup=True)


def _replace(store: Store, home: str, staged: Store, by: Origin) -> None:
    store.erasures.add(backup.tombstones_in_backups(home))
    scrub.apply_erasures_to_copy(staged, store.erasures.all(), store.memos.ids())
    off = {
        project: store.projects.aliases(project.id)
        for project in store.projects.all().values()
        if not (project.enabled and project.journal)
    }
    is_broken = bool(store.audit.faults())
    copying.replace_memory(staged, store)
    for was, aliases in off.items():  # An older backup must not switch the journal back on.
        found = projects.get_or_create(store, was.name, set(aliases))
        store.projects.switch(found._replace(enabled=was.enabled, journal=was.journal))
    insert.index_missing(store)
    trigger_index.publish_missing(store, home)
    store.audit.seal_all(audit.RESTORE, by)
    if is_broken or store.audit.faults():
        store.audit.seal_all(audit.ACCEPT, AUTOMATIC)


def _move_aside_and_salvage(
    home: str, backup_dir: BackupDir, staged: Store, *, with_memos: bool
) -> tuple[str, int | None]:
    """Where it went, and what `take` says.

    The result is a backup before the store is moved, so a crash here loses nothing.
    """
    before = _stamp(database_file(home))
    count = _salvage_into(MovedDatabase(home, with_memos), backup_dir, staged)
    copying.back_up(staged, backup_dir, _RECOVERED)
    aside = salvage.put_aside(home, with_memos=with_memos)
    if _stamp(database_file(aside.folder)) != before:
        more = _salvage_into(aside, backup_dir, staged)
        count = count if more is None else (count or 0) + more
    return aside.folder, count


def _salvage_into(damaged: MovedDatabase, backup_dir: BackupDir, staged: Store) -> int | None:
    """How many memos it gave to the staged store, or None if it has none that can be read."""
    scratch = backup_dir.scratch(f"wreck-{new_id()}")
    with (
        closing(CorruptDatabase.of_copy(database_file(damaged.folder), scratch)) as corrupt,
        staged.writing(),
    ):
        living = {memo.id for memo, _ in corrupt.memos()}
        count = _copy_readable(corrupt, staged) if damaged.with_memos else 0
        scrub.apply_erasures_to_copy(staged, corrupt.erasures(), living)
    return count if living else None


def _copy_readable(corrupt: CorruptDatabase, staged: Store) -> int:
    """Add what the staged store lacks, and say how many memos that changed. Call in a write."""
    for project, aliases in corrupt.projects().items():
        staged.projects.learn(project, aliases)
        if not (project.enabled and project.journal):
            staged.projects.switch(project)
    count = 0
    for memo, steps in corrupt.memos():
        project = Project(memo.state.project or "", "")
        caller = Caller(staged, "", memo.namespace, project, "", AUTOMATIC, keyword.find)
        known = {step.change.id for step in staged.memos.history(memo.id)}
        later = [step for step in steps if step.change.id not in known]
        try:
            conflicts = [] if known else corrupt.conflicts(memo)
            insert.insert_memo(caller, memo, steps, policies.SALVAGE, conflicts=conflicts)
        except insert.ErasedEarlier:
            continue
        except insert.AlreadyKnown:
            for change, state in later:
                caller.record(change, [(memo.id, state)])
        staged.occurrences.add(memo.id, corrupt.occurrences(memo))
        if corrupt.is_read(memo):
            staged.readings.mark_read([memo.id])
        count += bool(later)
    return count


def _stamp(path: str) -> list[int]:
    return [os.stat(each).st_mtime_ns for each in (path, f"{path}-wal") if os.path.exists(each)]
