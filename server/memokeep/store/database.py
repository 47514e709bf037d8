"""The interface that SQLite and PostgreSQL share. SQL is written once, in SQLite's dialect."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

FORMAT = 4  # The number of migrations.
DAMAGED = (
    "It is damaged. Run `memokeep backup restore`, which sets it aside untouched, and recovers "
    "from the newest backup and from all that can still be read."
)
HELD = "Another process is holding it. Try again in a moment, or close that process."
HOOK_STORE_BYTES = 20_000_000  # A hook leaves upgrading or checking a larger store to others.
UPGRADING = "It is bringing its store up to date. Try again in a moment."
# How the names of the search index's tables begin, in every format.
INDEX_PREFIXES = ("passage", "vocabulary", "vectors", "saved_catalog")
NO_LIMIT = 2**62
Values = Sequence[object] | Mapping[str, object]


class Database(Protocol):
    """One connection. Every failure is a `StoreUnavailable`."""

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        """Run a query, and return all its rows."""

    def value(self, sql: str, values: Values = ()) -> Any:
        """Run a query, and return the first value of its first row, or None."""

    def stream(self, sql: str) -> Iterator[Any]:
        """Run a query, and yield its rows without holding them all in memory."""

    def run(self, sql: str, values: Values = ()) -> None:
        """Run a statement that returns nothing."""

    def insert(self, sql: str, values: Values, key: str) -> int:
        """Add one row, and return the number that its `key` column was given."""

    def fill(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Insert many rows into a table."""

    def columns(self, table: str) -> list[str]:
        """Return the names of a table's columns, or none if there is no such table."""

    def writing(self, *, durable: bool = True) -> AbstractContextManager[None]:
        """Open a write transaction.

        It can be nested, and there is one writer at a time across all processes. Unless it is
        `durable`, a power cut may undo it.
        """

    def reading(self) -> AbstractContextManager[None]:
        """Open a read transaction, in which every query sees the same snapshot."""

    def no_wait(self) -> AbstractContextManager[None]:
        """Make statements fail at once on a lock, for a write that is not worth waiting for."""

    def scrub(self) -> None:
        """Clear deleted text from unused bytes. Raise `Busy` if a long reader is in the way."""

    def is_quiet(self) -> bool:
        """Return whether scrubbing could begin without waiting for anyone."""

    def faults(self) -> list[str]:
        """Describe any corruption that the database's own check finds."""

    def describe(self) -> str:
        """Return where the database is, without a password, and its size."""

    def is_replaced(self) -> bool:
        """Return whether this connection is stale, and should be opened again."""

    def has_long_log(self) -> bool:
        """Return whether even a hook should take the time to close the connection."""

    def close(self) -> None:
        """Close the connection."""
