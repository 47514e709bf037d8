"""What every door does first: open the store and work out who is calling."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memokeep import paths
from memokeep.actions import spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.projects import locate
from memokeep.errors import StoreUnavailable
from memokeep.memo import Origin
from memokeep.search import keyword
from memokeep.search.query import Finder
from memokeep.settings import Settings
from memokeep.store import LOCK_TIMEOUT, Store
from memokeep.store.connection import UnexpectedFile
from memokeep.system import files
from memokeep.templates import notices
from memokeep.text import display

_AT_REST_SECONDS = 0.05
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
        self._stamp = ""  # That of the SQLite file when it was last checked.
        self._home_inode = 0  # That of the home when the store was opened.
        self.notice = ""  # What the person should hear of the store: that it was lost, say.

    def store(self, settings: Settings) -> Store:
        """Return the store that the settings name, opening it if need be."""
        if self._location != settings.database:
            self.close()
        stamp = "" if settings.url else _stamp_of(settings.file)
        is_known = stamp == self._stamp if self._store else _was_seen(settings.home, stamp)
        is_unchecked = not (settings.url or (stamp and is_known))
        if self._store and self._store.is_replaced():
            self._let_go(self._store, settings.home)
        is_swapped = False
        if is_unchecked and os.path.exists(settings.file):
            stamp, is_swapped = self._check_for_swap(settings.home)
            if self._store and self._store.is_replaced():  # Another process has moved it aside.
                return self.store(settings)
        if not self._store:
            try:
                self._store = self._open(settings, 0 if is_swapped else _inode_in(stamp))
            except UnexpectedFile:
                return self.store(settings)
            self._location, self._home_inode = settings.database, files.inode_of(settings.home)
            if self._store.is_new:
                stamp = _stamp_of(settings.file)
        if is_swapped:
            from memokeep.actions import trigger_index

            with suppress(StoreUnavailable):
                trigger_index.republish(self._store, settings.home)
        if is_unchecked and stamp and stamp == _stamp_of(settings.file):
            from memokeep.store import swaps

            swaps.note_seen(settings.home, stamp)
        self._stamp = stamp or self._stamp
        return self._store

    def _let_go(self, store: Store, home: str) -> None:
        """Close a stale connection, which may be the last way to read a file that was swapped."""
        if store.is_file:
            from memokeep.actions.admin import swapped_store

            notice = swapped_store.save_old(store, _inode_in(self._stamp), home, self._home_inode)
            self.notice = notice or self.notice
        self.close()

    def _check_for_swap(self, home: str) -> tuple[str, bool]:
        """Make sure that a changed file is safe to use. Return its stamp, and if it was swapped."""
        from memokeep.store import swaps

        swaps.wait_until_written(home, self._lock_timeout)
        stamp = _stamp_of(paths.database_file(home))
        if self._store:
            swaps.drop_cached_pages(self._store)
        if stamp and swaps.is_suspected(home) and _stays(paths.database_file(home), stamp):
            from memokeep.actions.admin import swapped_store

            notice = swapped_store.settle(home, self._lock_timeout, is_hook=self._is_hook)
            self.notice = self.notice or notice
            self.close()  # Not before, since closing would write the old log into the new file.
            return stamp, bool(notice)
        return stamp, False

    def _open(self, settings: Settings, inode: int) -> Store:
        # A hook opens the store several times, and must not wait for a silent server each time.
        if self._failure and time.monotonic() < self._retry_at:
            raise self._failure
        began = time.monotonic()
        try:
            store = Store(
                settings.database,
                lock_timeout=self._lock_timeout,
                is_hook=self._is_hook,
                inode=inode,
            )
        except StoreUnavailable as error:
            waited = time.monotonic() - began
            self._failure = error
            self._retry_at = time.monotonic() + waited
            if isinstance(error.__cause__, ImportError) and (cause := setup_failure(settings.home)):
                self._failure = StoreUnavailable(cause)
                raise self._failure from error
            raise
        try:
            if store.is_new:
                from memokeep.actions.admin import backup, synced_folder

                lost = backup.report_lost_store(store, settings.home)
                self.notice = lost or self.notice or synced_folder.warn_once(settings.home)
            if store.is_file and os.path.exists(paths.recovery_file(settings.home)):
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

    def is_safe_to_close(self) -> bool:
        """Tell whether the file is as it was last checked. Closing writes the log into it."""
        return not (self._store and self._store.is_file) or self._stamp == _stamp_of(self._location)

    def prepare_to_exit(self) -> None:
        """Close the store only if its write-ahead log is long, in a process that is about to exit.

        Closing waits for the disk, so it is put off. But only closing empties that log while no
        server runs, and each new process reads all of it.
        """
        if self._store and self._store.has_long_log() and self.is_safe_to_close():
            self.close()

    def close(self) -> None:
        """Close the store. The next use opens it again."""
        if not (store := self._store):
            return
        self._store, latest = None, (0, 0, "")
        with suppress(StoreUnavailable):
            latest = store.audit.latest() if store.is_file else latest
        store.close()
        if latest[0] and (stamp := _stamp_of(self._location)) not in ("", self._stamp):
            from memokeep.store import swaps

            # Closing has moved the log into the file, which alone now shows what a swap would lose.
            if swaps.last_entry(self._location) == (latest[0], latest[2]):
                swaps.note_seen(os.path.dirname(self._location), stamp)


class SharedSession:
    """A session for a long-lived process, whose threads use it one at a time."""

    def __init__(
        self, find: Finder, *, lock_timeout: float = LOCK_TIMEOUT, is_hook: bool = False
    ) -> None:
        import threading  # Late, since every hook imports this module and has no use for it.

        self._session = Session(find, lock_timeout=lock_timeout, is_hook=is_hook)
        self._lock = threading.Lock()
        self.is_safe_to_close = self._session.is_safe_to_close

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

    def take_notice(self) -> str:
        """Return what the person should hear of the store, and clear it."""
        notice, self._session.notice = self._session.notice, ""
        return notice

    def close(self) -> None:
        """Close the store, once no request holds it."""
        with self._lock:
            self._session.close()


def _stamp_of(path: str) -> str:
    """Return what changes whenever a file is written or replaced, or "" if there is none."""
    try:
        found = os.stat(path)
    except OSError:
        return ""
    return f"{found.st_ino}:{found.st_size}:{found.st_mtime_ns}" if found.st_size else ""


def _inode_in(stamp: str) -> int:
    return int(stamp.partition(":")[0] or 0)


def _stays(path: str, stamp: str) -> bool:
    """Tell whether a file is at rest. In mid-checkpoint, the store's looks like another."""
    time.sleep(_AT_REST_SECONDS)
    return _stamp_of(path) == stamp


def _was_seen(home: str, stamp: str) -> bool:
    """Tell whether another process has already checked the store's file in this state."""
    with suppress(OSError), open(paths.last_seen_file(home), "rb") as note:
        return note.readline().strip() == stamp.encode()
    return False


def setup_failure(home: str) -> str:
    """Return a notice of why this process lacks its packages, if a set-up has failed."""
    if not os.path.exists(paths.setup_failure_file(home)):
        return ""
    from memokeep.system import bootstrap

    cause = bootstrap.last_failure(home)
    return cause and notices.SETUP_FAILED.format(cause=cause)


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
