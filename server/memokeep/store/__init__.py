"""All SQL. `Store` is the only way in, and each of its parts owns a few tables."""

from memokeep.errors import StoreUnavailable
from memokeep.settings import is_url
from memokeep.store.audit import Audit
from memokeep.store.conflicts import Conflicts
from memokeep.store.connection import Connection
from memokeep.store.database import Database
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


_LOCK_TIMEOUT = 30.0
_PATIENT_SECONDS = 5.0  # A caller with less is a hook, which installs and mends nothing.


class Store:
    """One connection to the SQLite file or to PostgreSQL. Use it from one thread at a time."""

    def __init__(
        self, place: str, *, lock_timeout: float = _LOCK_TIMEOUT, is_backup: bool = False
    ) -> None:
        """Open a path or a URL, creating or upgrading it. A lock is awaited `patience` seconds."""
        self.is_file = not is_url(place)
        self.is_hook = lock_timeout < _PATIENT_SECONDS
        self.db: Database  # For this package alone.
        if self.is_file:
            self.db = file = Connection(place, lock_timeout)
            self.is_new = file.prepare(is_backup=is_backup, hurry=self.is_hook)
            self.index = Index(file)
        else:
            self.db, self.index = _postgres(place, lock_timeout)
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


def _postgres(url: str, lock_timeout: float) -> tuple[Database, Index]:
    from memokeep.system import bootstrap

    bootstrap.use_postgres_packages(install=lock_timeout >= _PATIENT_SECONDS)
    try:
        from memokeep.store.postgres.connection import Postgres
        from memokeep.store.postgres.index import PostgresIndex
    except ImportError as error:
        step = "Install Memokeep with its `postgres` extra, or unset MEMOKEEP_DB."
        raise StoreUnavailable(f"PostgreSQL's driver is missing ({error}). {step}") from error
    db = Postgres(url, lock_timeout)
    db.prepare()
    return db, PostgresIndex(db)
