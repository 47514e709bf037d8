"""The database, and all the SQL. `Store` is the way in, and each of its parts owns a few tables."""

from memokeep.errors import SettingUp, StoreUnavailable
from memokeep.settings import is_url
from memokeep.store.audit import Audit
from memokeep.store.conflicts import Conflicts
from memokeep.store.connection import Connection
from memokeep.store.database import FORMAT, Database
from memokeep.store.erasures import Erasures
from memokeep.store.index import Index
from memokeep.store.injections import Injections
from memokeep.store.key_values import KeyValues
from memokeep.store.keys import Keys
from memokeep.store.memos import Memos
from memokeep.store.notes import Notes
from memokeep.store.occurrences import Occurrences
from memokeep.store.projects import Projects
from memokeep.store.readings import Readings
from memokeep.store.triggers import Triggers
from memokeep.store.turns import Turns

__all__ = ["Store"]


LOCK_TIMEOUT = 30.0


class Store:
    """One connection to the SQLite file or to PostgreSQL. Use it from one thread at a time."""

    def __init__(
        self,
        location: str,
        *,
        lock_timeout: float = LOCK_TIMEOUT,
        is_hook: bool = False,
        is_backup: bool = False,
        inode: int = 0,
    ) -> None:
        """Open a path or a URL, and create or upgrade the store there.

        A hook keeps a person waiting, so for one nothing is installed, repaired or upgraded if
        that would take long. `inode` is that of the only file that may be opened, if it matters.
        """
        self.is_file, self.is_hook = not is_url(location), is_hook
        self.db: Database  # For this package alone.
        if self.is_file:
            self.db = file = Connection(location, lock_timeout, inode)
            self.is_new = _prepare(file, is_hook, is_backup)
            self.index = Index(file)
        else:
            self.db, self.index = _postgres(location, lock_timeout, is_hook)
            self.is_new = False
        db = self.db
        self.audit = Audit(db)
        self.memos: Memos = Memos(db, self.audit)
        self.erasures = Erasures(db)
        self.projects = Projects(db)
        self.turns = Turns(db)
        self.notes = Notes(db)
        self.conflicts = Conflicts(db)
        self.triggers = Triggers(db)
        self.injections = Injections(db)
        self.occurrences = Occurrences(db)
        self.readings = Readings(db)
        self.key_values = KeyValues(db)
        self.keys = Keys(db)
        self.writing = db.writing
        self.reading = db.reading
        self.scrub = db.scrub
        self.is_quiet = db.is_quiet
        self.describe = db.describe
        self.is_replaced = db.is_replaced
        self.has_long_log = db.has_long_log
        self.close = db.close

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _prepare(file: Connection, is_hook: bool, is_backup: bool) -> bool:
    """Bring a file to the current format, and return whether it was new."""
    try:
        if file.prepare() == FORMAT:
            return False
        try:
            from memokeep.store.upgrade import upgrade
        except ImportError as error:
            raise SettingUp("It is still setting itself up. Try again in a moment.") from error
        return upgrade(file, is_hook=is_hook, back_up=not is_backup) == 0
    except BaseException:
        file.close()
        raise


def _postgres(url: str, lock_timeout: float, is_hook: bool) -> tuple[Database, Index]:
    from memokeep.system import bootstrap

    bootstrap.use_postgres_packages(install=not is_hook)
    try:
        from memokeep.store.postgres.connection import Postgres
        from memokeep.store.postgres.index import PostgresIndex
    except ImportError as error:
        advice = "Install Memokeep with its `postgres` extra, or unset MEMOKEEP_DB."
        raise StoreUnavailable(f"PostgreSQL's driver is missing ({error}). {advice}") from error
    db = Postgres(url, lock_timeout)
    db.prepare(is_hook=is_hook)
    return db, PostgresIndex(db)
