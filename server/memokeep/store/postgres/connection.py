"""The PostgreSQL `Database`: connecting, transactions, and turning its errors into ours."""

import select
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from typing import Any

import psycopg
from psycopg import errors
from psycopg.adapt import Buffer, Loader
from psycopg.conninfo import conninfo_to_dict

from memokeep.errors import Busy, Refused, SettingUp, StoreUnavailable
from memokeep.store.database import FORMAT, HELD, HOOK_STORE_BYTES, UPGRADING, Values
from memokeep.store.postgres import dialect, schema

# Writers take turns, as in SQLite. That keeps the audit chain one line, and revisions in order.
_TAKE_WRITE_LOCK = "SELECT pg_advisory_xact_lock(7882826992157879664)"
_PAGE = 1000
_ADVICE = {
    errors.LockNotAvailable: HELD,
    errors.DeadlockDetected: "Try again in a moment.",
    errors.DiskFull: "Free some disk space, then try again.",
    errors.InsufficientPrivilege: "Have its owner run `CREATE EXTENSION vector`, and grant CREATE.",
    errors.FeatureNotSupported: "It needs pgvector 0.7 or later. Install that on the server.",
    errors.UndefinedFile: "It needs pgvector 0.7 or later. Install that on the server.",
    errors.UndefinedObject: "It needs pgvector 0.7 or later. Install that on the server.",
    psycopg.OperationalError: "Check that it is running, and that its URL is right.",
}


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        return dialect.unescape(str(data, "utf-8"))


class Postgres:
    """A `Database` on a PostgreSQL server."""

    def __init__(self, url: str, lock_timeout: float) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # Its message would quote the password.
            raise Refused("The database's URL is not like postgresql://user@host/name.") from None
        self._location = f"PostgreSQL at {given.get('host', 'localhost')}/{given.get('dbname', '')}"
        self._depth, self._has_write_lock, self._cursors = 0, False, count()
        self._lock_timeout = f"{int(lock_timeout * 1000)}ms"
        defaults = {
            "connect_timeout": max(2, min(int(lock_timeout), 10)),
            "tcp_user_timeout": 30_000,
        }
        settings: dict[str, Any] = defaults | given | {"client_encoding": "utf8"}
        with self._translating_errors():
            # Values are quoted here, so that the server need not guess a parameter's type.
            self._db = psycopg.connect(
                **settings, autocommit=True, cursor_factory=psycopg.ClientCursor
            )
        self._db.adapters.register_loader("text", _TextLoader)

    def prepare(self, *, is_hook: bool = False) -> None:
        """Set the session up, and create or upgrade the schema.

        A hook leaves the upgrade of a large store to others. On failure, close the connection.
        """
        try:
            self._script(schema.SESSION.format(wait=self._lock_timeout))
            if not self.columns("format"):
                self._create()
            if self.value("SELECT version FROM format") in schema.UPGRADES:
                if is_hook and self.value("SELECT pg_table_size('vectors')") > HOOK_STORE_BYTES:
                    raise SettingUp(UPGRADING)
                self._upgrade()
            self._check_format()
        except BaseException:
            self.close()
            raise

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        with self._translating_errors():
            found = self._db.execute(dialect.statement(sql), dialect.parameters(values))
            return found.fetchall() if found.description else []

    def value(self, sql: str, values: Values = ()) -> Any:
        found = self.rows(sql, values)
        return found[0][0] if found else None

    def stream(self, sql: str) -> Iterator[Any]:
        name = f"stream_{next(self._cursors)}"
        self.run(f"DECLARE {name} CURSOR {'' if self._depth else 'WITH HOLD'} FOR {sql}")
        while page := self.rows(f"FETCH {_PAGE} FROM {name}"):
            yield from page
        self.run(f"CLOSE {name}")

    def run(self, sql: str, values: Values = ()) -> None:
        self.rows(sql, values)

    def insert(self, sql: str, values: Values, key: str) -> int:
        return int(self.value(f"{sql} RETURNING {key}", values))

    def fill(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        command = f"COPY {table} ({', '.join(columns)}) FROM STDIN"
        with self._translating_errors(), self._db.cursor() as cursor, cursor.copy(command) as copy:
            for row in rows:
                copy.write_row([dialect.escape(value) for value in row])
        for key in {"seq", "id"}.intersection(columns):
            if counter := self.value("SELECT pg_get_serial_sequence(?, ?)", (table, key)):
                self.run(
                    f"SELECT setval(?, greatest(max({key}), nextval(?))) FROM {table}",
                    (counter, counter),
                )

    def columns(self, table: str) -> list[str]:
        sql = """SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass(?)
                 AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
        return [name for (name,) in self.rows(sql, (f"memokeep.{table}",))]

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[None]:
        had_lock = self._has_write_lock
        take_lock = "" if had_lock else f"; {_TAKE_WRITE_LOCK}"
        self._has_write_lock = True
        try:
            if self._depth:
                rollback = "ROLLBACK TO part; RELEASE part"
                yield from self._transaction(f"SAVEPOINT part{take_lock}", "RELEASE part", rollback)
            else:
                relax_commit = "" if durable else "; SET LOCAL synchronous_commit = off"
                begin = f"BEGIN ISOLATION LEVEL READ COMMITTED{relax_commit}{take_lock}"
                yield from self._transaction(begin, "COMMIT", "ROLLBACK")
        finally:
            self._has_write_lock = had_lock

    @contextmanager
    def reading(self) -> Iterator[None]:
        if self._depth:
            yield
        else:
            yield from self._transaction(
                "BEGIN ISOLATION LEVEL REPEATABLE READ", "COMMIT", "ROLLBACK"
            )

    def no_wait(self) -> AbstractContextManager[None]:
        return self._waiting_at_most("1ms")

    @contextmanager
    def _waiting_at_most(self, time: str) -> Iterator[None]:
        self._script(f"SET lock_timeout = '{time}'")
        try:
            yield
        finally:
            self._script(f"SET lock_timeout = '{self._lock_timeout}'")

    def scrub(self) -> None:
        """Rewrite the tables that held text.

        The server's log and its own backups are beyond reach.
        """
        with self._waiting_at_most("500ms"):  # Every reader queues behind a waiting VACUUM FULL.
            for table in ("memos", "passage_terms", "vocabulary", "saved_catalog"):
                self._script(f"VACUUM FULL {table}")
            self._script("VACUUM vectors")

    def is_quiet(self) -> bool:
        return not self.value(
            """SELECT 1 FROM pg_locks l JOIN pg_database d ON d.oid = l.database
               WHERE d.datname = current_database() AND l.pid != pg_backend_pid()
                   AND l.relation IN (to_regclass('memos'), to_regclass('passage_terms'))"""
        )

    def faults(self) -> list[str]:
        return []  # The server checks its own pages as it reads them.

    def describe(self) -> str:
        size = self.value("SELECT pg_database_size(current_database())")
        return f"{self._location}, {size / 1e6:.1f} MB"

    def is_replaced(self) -> bool:
        """Return whether the server has hung up, the only time an idle socket is readable."""
        return self._db.closed or (
            not self._depth and bool(select.select([self._db.fileno()], [], [], 0)[0])
        )

    def has_long_log(self) -> bool:
        return True  # The server logs every connection that is dropped without being closed.

    def close(self) -> None:
        self._db.close()

    def _transaction(self, begin: str, commit: str, rollback: str) -> Iterator[None]:
        self._depth += 1
        try:
            self._script(begin)
            if self._depth == 1:
                self._check_format()
            yield
            if self._db.info.transaction_status is psycopg.pq.TransactionStatus.INERROR:
                raise StoreUnavailable(
                    f"A write to {self._location} failed. Try again in a moment."
                )
            self._script(commit)
        except BaseException:
            with suppress(StoreUnavailable):
                self._script(rollback)
            raise
        finally:
            self._depth -= 1

    def _create(self) -> None:
        if self.value("SHOW server_encoding") != "UTF8":
            raise Refused(f"{self._location} is not in UTF-8. Create it with ENCODING 'UTF8'.")
        self._script(f"BEGIN; {_TAKE_WRITE_LOCK}")
        if not self.value("SELECT 1 FROM pg_tables WHERE schemaname = 'memokeep'"):
            self._script(schema.TABLES)
        self._script(f"COMMIT; {schema.SESSION.format(wait=self._lock_timeout)}")

    def _upgrade(self) -> None:
        """Run every step up to the current format in one transaction, in turn with the writers."""
        self._script(f"BEGIN ISOLATION LEVEL READ COMMITTED; {_TAKE_WRITE_LOCK}")
        while step := schema.UPGRADES.get(self.value("SELECT version FROM format")):
            self._script(f"{step}; UPDATE format SET version = version + 1")
        self._script("COMMIT")

    def _check_format(self) -> None:
        if (found := self.value("SELECT version FROM format")) != FORMAT:
            raise StoreUnavailable(
                f"{self._location} has format {found}, and this Memokeep reads {FORMAT}. "
                "Update Memokeep; the store was left as it is."
            )

    def _script(self, sql: str) -> None:
        with self._translating_errors():
            self._db.execute(sql)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            matching = (advice for kind, advice in _ADVICE.items() if isinstance(error, kind))
            # Later lines, and all of a complaint about data, may quote a memo.
            is_safe = not isinstance(error, psycopg.DataError)
            cause = str(error).partition("\n")[0] if is_safe else type(error).__name__
            advice = next(matching, "Run `memokeep doctor`.")
            failure = Busy if isinstance(error, errors.LockNotAvailable) else StoreUnavailable
            raise failure(f"Cannot use {self._location}: {cause}. {advice}") from None
