"""Clearing erased text from unused bytes, backups and stray files.

An erasure is on record as unscrubbed until all of that is done, so after a crash it is resumed.
"""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from glob import glob

from memokeep import clock, files
from memokeep.actions import copies, spool, triggers
from memokeep.actions.drafting import mark_of
from memokeep.actions.erased import marks_of
from memokeep.errors import Damaged, StoreUnavailable
from memokeep.memo import AUTOMATIC, Action, Change, Memo, new_id
from memokeep.store import Store, backups
from memokeep.store.backups import Backup, Shelf
from memokeep.store.erasures import Erased


def scrub(store: Store, home: str) -> str:
    """What stood in the way, if anything."""
    try:
        with Shelf(home):
            scrub_holding_shelf(store, home)
    except StoreUnavailable as error:
        return str(error)
    except OSError as error:
        return f"{error.strerror}: {error.filename or home}."
    return ""


def is_clear_to_begin(store: Store, home: str) -> bool:
    """Whether nobody is reading the store or a backup. It waits for no one."""
    return store.is_quiet() and all(map(backups.is_quiet, backups.listed(home)))


def scrub_holding_shelf(store: Store, home: str) -> None:
    """A step that fails holds up no other, and its error is raised at the end."""
    with store.reading():
        due, erased, living = store.erasures.unscrubbed(), store.erasures.all(), store.memos.ids()
    steps: list[Callable[[], None]] = [
        partial(_clear_files, store, home),
        store.scrub,
        *(partial(_clear_backup, each, erased, living) for each in backups.listed(home)),
    ]
    if hindrances := list(_hindrances(steps)):
        raise hindrances[0]
    files.flush_folder(backups.folder(home))  # Or a backup's deleted log could come back.
    store.erasures.mark_scrubbed(due)


def purge(copy: Store, erased: Sequence[Erased], living: Collection[str]) -> None:
    """Repeat in a copy of the store the erasures that it has missed."""
    with copy.writing():
        known = {each.memo for each in copy.erasures.all()}
        missed = [each for each in erased if each.memo not in known]
        doomed = _doomed(copy, missed, living) if missed else []
        for namespace in {memo.namespace for memo in doomed}:
            change = Change(new_id(), Action.ERASE, clock.now(), AUTOMATIC)
            marks = {memo.id: mark_of(memo) for memo in doomed if memo.namespace == namespace}
            copies.destroy(copy, change, (namespace, None), marks)
        copy.erasures.add(missed)


def _doomed(copy: Store, missed: Sequence[Erased], living: Collection[str]) -> list[Memo]:
    """After a restore, a backup may hold versions and retellings that the store never had."""
    absent = copy.memos.get([key for key in copy.memos.ids() if key not in living])
    ids, marks = {each.memo for each in missed}, {(each.namespace, each.mark) for each in missed}
    found = {
        key: memo
        for key, memo in absent.items()
        if key in ids or any((memo.namespace, mark) in marks for mark in marks_of(memo))
    }
    if len(found) < len(absent):
        for memo in list(found.values()):
            found |= {each.id: each for each in copies.copies(copy, memo) if each.id in absent}
    return list(found.values())


def _hindrances(steps: Sequence[Callable[[], None]]) -> Iterator[Exception]:
    for step in steps:
        try:
            step()
        except (StoreUnavailable, OSError) as error:
            yield error


def _clear_files(store: Store, home: str) -> None:
    spool.sweep(home)
    with store.writing():  # Nobody else writes the triggers meanwhile.
        for name in glob("triggers*", root_dir=home):
            if name.endswith(".partial"):
                os.remove(os.path.join(home, name))
        triggers.rewrite(store, home)


def _clear_backup(backup: Backup, erased: Sequence[Erased], living: Collection[str]) -> None:
    try:
        with Store(backup.path, is_backup=True) as copy:
            purge(copy, erased, living)
            if due := copy.erasures.unscrubbed():
                copy.scrub()
                copy.erasures.mark_scrubbed(due)
    except Damaged:  # It could not be restored, and cannot be cleared.
        backups.discard(backup)
