"""What every door does first: open the store and work out who is calling."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memokeep.actions import spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.projects import locate
from memokeep.errors import StoreUnavailable
from memokeep.memo import Origin
from memokeep.paths import recovery_file
from memokeep.search import keyword
from memokeep.search.query import Finder
from memokeep.settings import Settings
from memokeep.store import LOCK_TIMEOUT, Store
from memokeep.templates import notices
from memokeep.text import display

HOOK_LOCK_TIMEOUT = 1.0  # Seconds. After that, what a hook would store goes to the spool.


def open_store(settings: Settings) -> Store:
    """Open the store for work that has no caller. Close it afterwards."""
    return Session(keyword.find).store(settings)


class Session:
    """A store that opens on first use, and again if its file is replaced."""

    def __init__(
        self, find: Finder, *, lock_timeout: float = LOCK_TIMEOUT, is_hook: bool = False
    ) -> None:
        """Set up a session that searches with `find`. A hook's has a lock timeout of its own."""
        self._find = find
        self._is_hook = is_hook
        self._lock_timeout = HOOK_LOCK_TIMEOUT if is_hook else lock_timeout
        self._store: Store | None = None
        self._location = ""
        self._retry_at = 0.0
        self._failure: StoreUnavailable | None = None
        self.notice = ""  # Set if the store turned out to have been lost.

    def store(self, settings: Settings) -> Store:
        """Return the store that the settings name, opening it if need be."""
        if self._store and (self._store.is_replaced() or self._location != settings.database):
            self.close()
        if not self._store:
            self._store, self._location = self._open(settings), settings.database
        return self._store

    def _open(self, settings: Settings) -> Store:
        # A hook opens the store several times, and must not wait for a silent server each time.
        if self._failure and time.monotonic() < self._retry_at:
            raise self._failure
        began = time.monotonic()
        try:
            store = Store(settings.database, lock_timeout=self._lock_timeout, is_hook=self._is_hook)
        except StoreUnavailable as error:
            waited = time.monotonic() - began
            self._failure = error
            self._retry_at = time.monotonic() + waited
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

    def caller(self, settings: Settings, folder: str, origin: Origin, launch: str = "") -> Caller:
        """Open the store, and work out the project of a folder.

        `launch` is where the client was started, if the work has moved from there.
        """
        store = self.store(settings)
        project, folder, package, outer = locate(store, folder, launch)
        home, namespace = settings.home, settings.namespace
        return Caller(store, home, namespace, project, folder, origin, self._find, package, outer)

    def prepare_to_exit(self) -> None:
        """Close the store only if its write-ahead log is long, in a process that is about to exit.

        Closing waits for the disk, so it is put off. But only closing empties that log while no
        server runs, and each new process reads all of it.
        """
        if self._store and self._store.has_long_log():
            self.close()

    def close(self) -> None:
        """Close the store. The next use opens it again."""
        if self._store:
            self._store.close()
            self._store = None


class SharedSession:
    """A session for a long-lived process, whose threads use it one at a time."""

    def __init__(
        self, find: Finder, *, lock_timeout: float = LOCK_TIMEOUT, is_hook: bool = False
    ) -> None:
        import threading  # Late, since every hook imports this module and has no use for it.

        self._session = Session(find, lock_timeout=lock_timeout, is_hook=is_hook)
        self._lock = threading.Lock()

    @contextmanager
    def open_caller(
        self, settings: Settings, folder: str, origin: Origin, launch: str = ""
    ) -> Iterator[Caller]:
        """Hold the session for one request, and catch up before it."""
        with self._lock:
            caller = self._session.caller(settings, folder, origin, launch)
            catch_up(caller)
            yield caller

    @contextmanager
    def open_store(self, settings: Settings) -> Iterator[Store]:
        """Hold the session and yield its store, for a caller with no folder on this machine."""
        with self._lock:
            yield self._session.store(settings)

    def close(self) -> None:
        """Close the store, once no request holds it."""
        with self._lock:
            self._session.close()


def catch_up(caller: Caller) -> list[str]:
    """Store what waits in the spool and the team's folder, and return notices for the person.

    A hook does the two separately, since it has a time limit and reports on the spool.
    """
    with suppress(StoreUnavailable):
        spool.drain(caller)
    return refresh_team_memos(caller)


def refresh_team_memos(caller: Caller) -> list[str]:
    """Apply any changes to the team's folder, and return notices for the person."""
    with suppress(StoreUnavailable, OSError, ImportError):  # It is tried again at the next call.
        if stamp := team_files.changed_stamp(caller):
            from memokeep.sources import team_folder

            faults = list(team_folder.apply(caller, stamp).items())[:1]
            return [
                notices.TEAM_FILE_LEFT_OUT.format(path=display.one_line(path, 200), cause=cause)
                for path, cause in faults
            ]
    return []
