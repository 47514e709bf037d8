"""Restoring a backup.

It is one transaction in the store's own file, so servers may be running.
"""

import os
from contextlib import closing
from typing import NamedTuple

from memokeep.actions import backup, inserting, projects, rescue, scrubbing, triggers
from memokeep.errors import Damaged, Refused
from memokeep.memo import AUTOMATIC, Origin
from memokeep.settings import Settings, database_file
from memokeep.store import Store, audit, backups, copying, salvage
from memokeep.store.backups import Shelf
from memokeep.store.salvage import Wreck


class Restored(NamedTuple):
    source: str  # Empty if a damaged store had no backup.
    memos: int
    saved: str  # The backup of what was replaced, if there was anything.
    set_aside: str  # Where a damaged store went.
    salvaged: int | None  # None if no memo in it could be read.
    doubt: str  # What the backup's own audit chain says against it.
    passed_over: list[str]  # Newer backups that are not sound, or could not be read.


def restore(settings: Settings, name: str, by: Origin) -> Restored:
    """Without a name it takes the newest sound backup, and all that a damaged store still has."""
    home, is_sound = settings.home, _is_sound(settings.file)
    is_resumed = is_sound and not name and salvage.is_unfinished(home)
    source = _path(home, name) if name else _recovered(home) if is_resumed else ""
    source, passed_over = (source, []) if source else _newest(home)
    if is_sound and not source:
        raise Refused("There is no sound backup. `memokeep backup list` shows what there is.")
    with Shelf(home) as shelf, _staged(shelf, source) as staged:
        doubt = next(iter(staged.audit.faults()), "")
        aside, saved = "", ""
        salvaged: int | None = 0
        if not is_sound:
            aside, salvaged = rescue.rescue(settings.database, shelf, staged, with_memos=not name)
        with Store(settings.database) as store:
            with store.writing():  # So that no write falls between the saving and the replacing.
                if aside or is_resumed:
                    _refill(store, home, staged, by)
                else:
                    saved = shelf.add(store, "before-restore").name if store.memos.total() else ""
                    _replace(store, home, staged, by)
                    # Or a later recovery would begin from what was just undone.
                    shelf.add(store, "restored")
                count = store.memos.total()
            salvage.mark_finished(home)
        shown = os.path.basename(source).removesuffix(".db")
        return Restored(shown, count, saved, aside, salvaged, doubt, passed_over)


def finish(store: Store, home: str, shelf: Shelf) -> None:
    """A recovery that was cut off once the damaged store had gone. Its result is a backup."""
    with _staged(shelf, _recovered(home)) as staged, store.writing():
        _refill(store, home, staged, AUTOMATIC)
    salvage.mark_finished(home)


def _recovered(home: str) -> str:
    return next((each.path for each in backups.listed(home) if each.reason == rescue.REASON), "")


def _refill(store: Store, home: str, staged: Store, by: Origin) -> None:
    """It keeps what has been said since the damaged store went."""
    with closing(Wreck(database_file(home))) as newest, staged.writing():
        rescue.absorb(newest, staged)
    _replace(store, home, staged, by)


def _is_sound(path: str) -> bool:
    try:
        with Store(path) as store:
            store.audit.faults()  # It reads the remaining columns by name.
            return not copying.faults(store)
    except Damaged:
        return False


def _path(home: str, name: str) -> str:
    known = backups.listed(home)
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
    for each in backup.verified(home):
        if each.is_good:
            return each.backup.path, passed_over
        passed_over.append(each.backup.name)
    return "", passed_over


def _staged(shelf: Shelf, source: str) -> Store:
    """A copy to work on, in today's format."""
    path = shelf.scratch("restoring")
    if source:
        try:
            backups.inspect(source)
        except Damaged as error:
            step = "Nothing was changed. `memokeep backup list` shows the others."
            raise Refused(f"{error} {step}") from None
        backups.snapshot(source, path)
    return Store(path, is_backup=True)


def _replace(store: Store, home: str, staged: Store, by: Origin) -> None:
    store.erasures.add(backup.erasures(home))
    scrubbing.purge(staged, store.erasures.all(), store.memos.ids())
    off = {
        project: store.projects.aliases(project.id)
        for project in store.projects.all().values()
        if not (project.enabled and project.journal)
    }
    is_broken = bool(store.audit.faults())
    copying.replace_memory(staged, store)
    for was, aliases in off.items():  # An older backup must not switch the journal back on.
        found = projects.adopt(store, was.name, set(aliases))
        store.projects.switch(found._replace(enabled=was.enabled, journal=was.journal))
    inserting.index_the_rest(store)
    triggers.publish_the_rest(store, home)
    store.audit.seal_all(audit.RESTORE, by)
    if is_broken or store.audit.faults():
        store.audit.seal_all(audit.ACCEPT, by)
