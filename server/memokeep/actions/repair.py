"""Putting right what can be made again. It changes no memo."""

import os
import stat
from collections.abc import Iterator
from glob import glob

from memokeep.actions import chores, inserting, spool, triggers
from memokeep.actions.caller import Caller
from memokeep.store import derived

_OURS = ("memokeep.db*", "memokeep.log*", "settings.json", "triggers")
_OUR_FOLDERS = ("backups", "conversations", "damaged", "spool")
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def fix(caller: Caller) -> None:
    """The vectors are dropped, for the door to make again."""
    store, home = caller.store, caller.home
    for path in exposed(home):
        os.chmod(path, os.stat(path).st_mode & ~_OTHERS)
    with store.writing():
        derived.clear(store)
        inserting.index_the_rest(store)
        triggers.republish(store, home)
    spool.sweep(home)
    spool.drain(caller)
    chores.do(store, home, insist=True)


def exposed(home: str) -> Iterator[str]:
    """Our files that others can read. The home may hold the person's own, which are left alone."""
    for pattern in (*_OURS, *(f"{folder}/**" for folder in _OUR_FOLDERS)):
        for name in glob(pattern, root_dir=home, recursive=True):
            try:
                if os.stat(path := os.path.join(home, name)).st_mode & _OTHERS:
                    yield path
            except (FileNotFoundError, NotADirectoryError):
                continue
