"""Restoring a backup, and recovering a damaged store.

Both begin with a staged copy of a backup. A recovery also adds what can still be read from the
damaged store, and moves that out of the way. The staged copy then replaces the store's contents in
one transaction in the store's own file, so servers may be running.
"""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from memokeep import paths
from memokeep.actions import projects, trigger_index
from memokeep.actions.admin import backup
from memokeep.actions.caller import Caller
from memokeep.actions.erase import scrub
from memokeep.actions.write import insert, policies
from memokeep.errors import Busy, Damaged, Refused, SettingUp, StoreUnavailable
from memokeep.memo import AUTOMATIC, Memo, Origin, Project, StateChange, new_id
from memokeep.paths import database_file
from memokeep.search import keyword
from memokeep.settings import Settings
from memokeep.store import Store, audit, backups, copying, retention, salvage
from memokeep.store.backups import BackupDir
from memokeep.store.salvage import CorruptDatabase, MovedDatabase
from memokeep.system import files

_RECOVERING = "A damaged store is being recovered. If that was cut off, run `memokeep doctor`."
_RECOVERED = "recovered"  # Ends the name of the backup that a recovery makes.


class Restored(NamedTuple):
    """What a restore did. The field names are the keys of the command's JSON."""

    source: str  # The backup's name. Empty if a damaged store had no backup.
    memos: int = 0
    saved: str = ""  # The backup of what was replaced, if there was anything.
    set_aside: str = ""  # Where a damaged store went.
    salvaged: int | None = 0  # How many memos it gave. None if no memo in it could be read.
    doubt: str = ""  # How the backup fails to match its own audit chain.
    passed_over: Sequence[str] = ()  # Newer backups that are not sound, or could not be read.


def restore(settings: Settings, name: str, origin: Origin) -> Restored:
    """Replace the store's contents with a backup, given by the start of its name or by its path.

    Without a name it takes the newest sound backup, and all that a damaged store still has.
    """
    home = settings.home
    is_intact = _is_intact(settings.file)
    with BackupDir(home) as backup_dir:
        interrupted = None
        if name:
            source, passed_over = _find_backup(home, name), list[str]()
        else:
            source, passed_over = _newest_good_backup(home)
            if is_intact:
                interrupted = salvage.unfinished(home)
                if not interrupted:
                    _check_default_backup(source)

        with _stage(backup_dir, source) as staged:
            result = Restored(
                source=os.path.basename(source).removesuffix(".db"),
                doubt=next(iter(staged.audit.faults()), ""),
                passed_over=passed_over,
            )
            if interrupted:
                salvaged = _salvage_into(interrupted, backup_dir, staged)
                result = result._replace(set_aside=interrupted.folder, salvaged=salvaged)
            elif not is_intact:
                folder, salvaged = _salvage_and_move(home, backup_dir, staged, with_memos=not name)
                result = result._replace(set_aside=folder, salvaged=salvaged)

            with Store(settings.file) as store:
                if result.set_aside:
                    _fill_new_store(store, home, staged, origin)
                else:
                    saved = _replace_intact_store(store, home, backup_dir, staged, origin)
                    result = result._replace(saved=saved)
                salvage.mark_finished(home)
                files.remove(paths.last_seen_file(home))  # Or this may look like a swap.
                return result._replace(memos=store.memos.total())


def finish_recovery(store: Store, home: str, lock_timeout: float) -> None:
    """Wait for a recovery, or complete one that was interrupted. Until then the store is blank."""
    if not salvage.unfinished(home):
        return
    if store.is_hook:
        raise SettingUp(_RECOVERING)
    try:
        with BackupDir(home, seconds=lock_timeout) as backup_dir:
            if interrupted := salvage.unfinished(home):
                source, _ = _newest_good_backup(home)
                with _stage(backup_dir, source) as staged:
                    _salvage_into(interrupted, backup_dir, staged)
                    _fill_new_store(store, home, staged, AUTOMATIC)
                salvage.mark_finished(home)
    except BlockingIOError:
        raise Busy(_RECOVERING) from None
    except OSError as error:
        advice = "Check the disk and its free space, then try again."
        raise StoreUnavailable(f"Cannot recover the store: {error.strerror}. {advice}") from error


def _is_intact(path: str) -> bool:
    """Tell whether a database opens and passes its integrity checks."""
    try:
        with Store(path) as store:
            store.audit.faults()  # It reads the remaining columns by name.
            return not copying.faults(store)
    except Damaged:
        return False


# Choosing and staging a backup


def _find_backup(home: str, name: str) -> str:
    """Return the path of the one backup whose name begins so, or else `name` if it is a file."""
    matching = [
        each.path for each in backups.list_backups(home) if f"{each.name}.db".startswith(name)
    ]
    if len(matching) == 1:
        return matching[0]
    if os.path.isfile(name):
        return name
    count = "More than one backup" if matching else "No backup"
    raise Refused(f"{count} begins with {name[:80]!r}. `memokeep backup list` shows their names.")


def _newest_good_backup(home: str) -> tuple[str, list[str]]:
    """Return the path of the newest sound backup, or "", and the names of the newer ones."""
    passed_over: list[str] = []
    for candidate in backups.list_backups(home):
        if backup.verify(candidate).is_good:
            return candidate.path, passed_over
        passed_over.append(candidate.name)
    return "", passed_over


def _check_default_backup(source: str) -> None:
    """Refuse to restore an intact store from no backup, or from the result of its own recovery."""
    if not source:
        raise Refused("There is no sound backup. `memokeep backup list` shows what there is.")
    if source.endswith(f"-{_RECOVERED}.db"):
        raise Refused(
            "The store is recovered already, and nothing was changed. To go back to a backup, "
            "give its name. `memokeep backup list` shows them."
        )


def _stage(backup_dir: BackupDir, source: str) -> Store:
    """Open a working copy of a backup, in the current format. With no `source`, it is empty."""
    path = backup_dir.scratch("restoring")
    if source:
        try:
            backups.inspect(source)
        except Damaged as error:
            advice = "Nothing was changed. `memokeep backup list` shows the others."
            raise Refused(f"{error} {advice}") from None
        backups.snapshot(source, path)
    return Store(path, is_backup=True)


# Salvaging a damaged store


def _salvage_and_move(
    home: str, backup_dir: BackupDir, staged: Store, *, with_memos: bool
) -> tuple[str, int | None]:
    """Salvage the damaged store and move it away. Return its new folder and the salvaged count.

    The staged store is backed up before the move, so a crash here loses nothing.
    """
    modified_at = _modification_times(database_file(home))
    count = _salvage_into(MovedDatabase(home, with_memos), backup_dir, staged)
    copying.back_up(staged, backup_dir, _RECOVERED)
    moved = salvage.put_aside(home, with_memos=with_memos)
    if _modification_times(database_file(moved.folder)) != modified_at:  # A server wrote to it.
        more = _salvage_into(moved, backup_dir, staged)
        if more is not None:
            count = (count or 0) + more
    return moved.folder, count


def _salvage_into(damaged: MovedDatabase, backup_dir: BackupDir, staged: Store) -> int | None:
    """Apply a damaged store's erasures to the staged one, and copy its memos if they are wanted.

    Return how many memos that added or changed, or None if it has none that can be read.
    """
    scratch = backup_dir.scratch(f"damaged-{new_id()}")
    with (
        closing(CorruptDatabase.of_copy(database_file(damaged.folder), scratch)) as corrupt,
        staged.writing(),
    ):
        readable_ids = {memo.id for memo, _ in corrupt.memos()}
        count = _copy_readable(corrupt, staged) if damaged.with_memos else 0
        scrub.apply_erasures_to_copy(staged, corrupt.erasures(), readable_ids)
    return count if readable_ids else None


def _copy_readable(corrupt: CorruptDatabase, staged: Store) -> int:
    """Add what the staged store lacks, and return how many memos that changed. Call in a write."""
    for project, aliases in corrupt.projects().items():
        staged.projects.add(project, aliases)
        if not project.keeps_journal:
            staged.projects.save_switches(project)
    return sum(_copy_memo(corrupt, staged, memo, history) for memo, history in corrupt.memos())


def _copy_memo(
    corrupt: CorruptDatabase, staged: Store, memo: Memo, history: list[StateChange]
) -> bool:
    """Add a memo, or its later changes, to the staged store. Tell whether there were any."""
    project = Project(memo.state.project or "", "")
    caller = Caller(staged, "", memo.namespace, project, "", AUTOMATIC, keyword.find)
    staged_change_ids = {entry.change.id for entry in staged.memos.history(memo.id)}
    missing = [entry for entry in history if entry.change.id not in staged_change_ids]
    try:
        conflicts = [] if staged_change_ids else corrupt.conflicts(memo)
        insert.insert_memo(caller, memo, history, policies.SALVAGE, conflicts=conflicts)
    except insert.ErasedEarlier:
        return False
    except insert.AlreadyKnown:
        for change, state in missing:
            caller.record(change, [(memo.id, state)])
    staged.occurrences.add(memo.id, corrupt.occurrences(memo))
    if corrupt.is_read(memo):
        staged.readings.mark_read([memo.id])
    return bool(missing)


def _modification_times(database: str) -> list[int]:
    files = (database, f"{database}-wal")
    return [os.stat(file).st_mtime_ns for file in files if os.path.exists(file)]


# Putting the staged store in place


def _replace_intact_store(
    store: Store, home: str, backup_dir: BackupDir, staged: Store, origin: Origin
) -> str:
    """Back the store up and replace its contents. Return that backup's name, or "" if empty."""
    saved = ""
    with store.writing():  # So that no write falls between the saving and the replacing.
        if store.memos.total():
            saved = copying.back_up(store, backup_dir, retention.REPLACED).name
        _replace_contents(store, home, staged, origin)
        # Without this backup, a later recovery would begin from what was just undone.
        copying.back_up(store, backup_dir, retention.RESTORED)
    return saved


def _fill_new_store(store: Store, home: str, staged: Store, origin: Origin) -> None:
    """Fill the blank store that took a damaged one's place.

    It keeps whatever a server of an older release has written there meanwhile.
    """
    with store.writing():
        with closing(CorruptDatabase(database_file(home))) as new_database, staged.writing():
            _copy_readable(new_database, staged)
        erased_ids = {tombstone.memo for tombstone in staged.erasures.all()}
        if set(store.memos.ids()) - set(staged.memos.ids()) - erased_ids:
            raise StoreUnavailable("Some memos could not be read. Check the disk, then try again.")
        _replace_contents(store, home, staged, origin)


def _replace_contents(store: Store, home: str, staged: Store, origin: Origin) -> None:
    """Copy the staged store over the store. What was erased or switched off stays so."""
    store.erasures.add(backup.tombstones_in_backups(home))
    scrub.apply_erasures_to_copy(staged, store.erasures.all(), store.memos.ids())
    switched_off = {
        project: store.projects.aliases(project.id)
        for project in store.projects.all().values()
        if not project.keeps_journal
    }
    had_audit_faults = bool(store.audit.faults())

    copying.replace_memory(staged, store)
    # An older backup must not switch the journal back on.
    for before, aliases in switched_off.items():
        restored = projects.get_or_create(store, before.name, set(aliases))
        store.projects.save_switches(
            restored._replace(enabled=before.enabled, journal=before.journal)
        )
    insert.index_missing(store)
    trigger_index.publish_missing(store, home)
    store.audit.seal_all(audit.RESTORE, origin)
    if had_audit_faults or store.audit.faults():
        store.audit.seal_all(audit.ACCEPT, AUTOMATIC)
