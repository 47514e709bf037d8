"""What every door does first: open the store and work out who is calling."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memokeep.actions import spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.projects import project_of
from memokeep.errors import StoreUnavailable
from memokeep.memo import Origin
from memokeep.paths import recovery_file
from memokeep.search import keyword
from memokeep.search.query import Finder
from memokeep.settings import Settings
from memokeep.store import Store
from memokeep.templates import notices
from memokeep.text import display


def open_store(settings: Settings) -> Store:
    """For work that has no caller. Close it afterwards."""
    return Session(keyword.find).store(settings)


class Session:
    """A store that opens on first use, and again if its file is replaced."""

    def __init__(self, find: Finder, *, lock_timeout: float = 30.0) -> None:
        self._find = find
        self._lock_timeout = lock_timeout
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
            store = Store(settings.database, lock_timeout=self._lock_timeout)
        except StoreUnavailable as error:
            self._failure, self._retry_at = error, 2 * time.monotonic() - began
            raise
        try:
            if store.is_new:
                from memokeep.actions.admin import backup

                self.notice = backup.report_lost_store(store, settings.home)
            if store.is_file and os.path.exists(recovery_file(settings.home)):
                from memokeep.actions.admin import restore

                restore.finish_recovery(store, settings.home, self._lock_timeout)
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


class SharedSession:
    def __init__(self, find: Finder, *, lock_timeout: float = 30.0) -> None:
        self._session = Session(find, lock_timeout=lock_timeout)
        self._turn = threading.Lock()

    @contextmanager
    def open_caller(self, settings: Settings, folder: str, origin: Origin) -> Iterator[Caller]:
        """What waits in the spool is stored first."""
        with self._turn:
            caller = self._session.caller(settings, folder, origin)
            with suppress(StoreUnavailable):
                spool.drain(caller)
            refresh_team_memos(caller)
            yield caller

    @contextmanager
    def opened(self, settings: Settings) -> Iterator[Store]:
        """The bare store, for a caller who has no folder on this machine."""
        with self._turn:
            yield self._session.store(settings)

    def close(self) -> None:
        with self._turn:
            self._session.close()


def refresh_team_memos(caller: Caller) -> list[str]:
    """What the person should be told."""
    with suppress(StoreUnavailable, OSError, ImportError):  # It is tried again at the next call.
        if stamp := team_files.changed_stamp(caller):
            from memokeep.sources import team_folder

            faults = list(team_folder.apply(caller, stamp).items())[:1]
            return [
                notices.TEAM_FILE_LEFT_OUT.format(path=display.one_line(path, 200), cause=cause)
                for path, cause in faults
            ]
    return []
