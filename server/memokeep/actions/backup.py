"""Making backups, and telling how they stand."""

from contextlib import closing
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import trouble
from memokeep.errors import StoreUnavailable, runnable
from memokeep.store import Store, backups, salvage
from memokeep.store.backups import Backup, Shelf
from memokeep.store.erasures import Erased
from memokeep.store.salvage import Wreck
from memokeep.templates import notices


class Verified(NamedTuple):
    backup: Backup
    memos: int  # Versions of every kind, turns and notes included.
    fault: str = ""
    doubt: str = ""  # It can be read, but does not match its audit chain.

    @property
    def is_good(self) -> bool:
        return not (self.fault or self.doubt)


def create(store: Store, home: str) -> Verified:
    with Shelf(home) as shelf:
        return verify(shelf.add(store, "manual"))


def verified(home: str) -> list[Verified]:
    """Each is read through again, newest first."""
    if not backups.listed(home):
        return []
    with Shelf(home):
        return list(map(verify, backups.listed(home)))


def is_due(store: Store, home: str) -> bool:
    """Whether a day has passed since the last, and something has changed.

    A database that many machines share is not copied to each of them unasked.
    """
    if not store.is_file:
        return False
    newest = next((each.at for each in backups.listed(home) if not each.is_misdated), 0)
    return clock.now() - newest >= clock.DAY and store.audit.latest()[1] > newest


def erasures(home: str) -> list[Erased]:
    """Every backup has the marks, so they outlive a store that is lost."""
    found: list[Erased] = []
    for each in backups.listed(home):
        with closing(Wreck(each.path)) as copy:
            found += copy.erasures()
    return found


def note_loss(store: Store, home: str) -> str:
    """For a new store. If it has backups, the old one was lost, and this is the notice of that."""
    if not (found := backups.listed(home)):
        return ""
    with store.writing():
        store.erasures.add(erasures(home))
    if salvage.unfinished(home):
        return ""
    message = runnable(notices.STARTED_AFRESH.format(name=found[0].name))
    trouble.log(home, message)
    trouble.leave_for_next_start(home, message)
    return message


def verify(backup: Backup) -> Verified:
    """Call while holding the shelf."""
    try:
        return Verified(backup, backups.inspect(backup.path), doubt=backups.doubt(backup.path))
    except StoreUnavailable as error:
        return Verified(backup, 0, str(error))
