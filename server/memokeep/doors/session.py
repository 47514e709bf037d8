"""What every door does first: open the store and work out who is calling."""

import os
import time

from memokeep.actions.caller import Caller
from memokeep.actions.projects import project_of
from memokeep.errors import StoreUnavailable
from memokeep.memo import Origin
from memokeep.search import keyword
from memokeep.search.query import Finder
from memokeep.settings import Settings, recovery_file
from memokeep.store import Store


def open_store(settings: Settings) -> Store:
    """For work that has no caller. Close it afterwards."""
    return Session(keyword.find).store(settings)


class Session:
    """A store that opens on first use, and again if its file is replaced."""

    def __init__(self, find: Finder, *, patience: float = 30.0) -> None:
        self._find = find
        self._patience = patience
        self._store: Store | None = None
        self._place, self._retry_at = "", 0.0
        self._failure: StoreUnavailable | None = None
        self.notice = ""

    def store(self, settings: Settings) -> Store:
        if self._store and (self._store.is_replaced() or self._place != settings.database):
            self.close()
        if not self._store:
            self._store, self._place = self._open(settings), settings.database
        return self._store

    def _open(self, settings: Settings) -> Store:
        # A hook opens the store several times, and must not wait for a silent server each time.
        if self._failure and time.monotonic() < self._retry_at:
            raise self._failure
        began = time.monotonic()
        try:
            store = Store(settings.database, patience=self._patience)
        except StoreUnavailable as error:
            self._failure, self._retry_at = error, 2 * time.monotonic() - began
            raise
        try:
            if store.is_new:
                from memokeep.actions import backup

                self.notice = backup.note_loss(store, settings.home)
            if store.is_file and os.path.exists(recovery_file(settings.home)):
                from memokeep.actions import recovery

                recovery.finish(store, settings.home, self._patience)
        except BaseException:
            store.close()
            raise
        return store

    def caller(self, settings: Settings, folder: str, origin: Origin) -> Caller:
        store = self.store(settings)
        project = project_of(store, folder)
        return Caller(store, settings.home, settings.namespace, project, folder, origin, self._find)

    def leave(self) -> None:
        """For a process that is about to exit at once.

        Closing waits for the disk, so it is put off. But only closing empties the write-ahead log
        while no server runs, and each new process reads all of that log.
        """
        if self._store and self._store.has_long_log():
            self.close()

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None
