"""What the parts of the store need of a database. They write SQL once, in SQLite's dialect."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

FORMAT = 3  # The number of migrations.
DAMAGED = (
    "It is damaged. Run `memokeep backup restore`, which sets it aside untouched, and recovers "
    "from the newest backup and from all that can still be read."
)
HELD = "Another process is holding it. Try again in a moment, or close that process."
NO_LIMIT = 2**62
Values = Sequence[object] | Mapping[str, object]


class Database(Protocol):
    """One connection. Every failure is a `StoreUnavailable`."""

    def rows(self, sql: str, values: Values = ()) -> list[Any]: ...

    def value(self, sql: str, values: Values = ()) -> Any: ...

    def stream(self, sql: str) -> Iterator[Any]:
        """Rows in flat memory."""

    def run(self, sql: str, values: Values = ()) -> None: ...

    def insert(self, sql: str, values: Values, key: str) -> int:
        """Add one row, and return the number that its `key` column was given."""

    def fill(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> None: ...

    def columns(self, table: str) -> list[str]:
        """Empty if there is no such table."""

    def writing(self, *, durable: bool = True) -> AbstractContextManager[None]:
        """All or nothing, nestable, and one writer at a time across all processes."""

    def reading(self) -> AbstractContextManager[None]:
        """Several reads of one unchanging snapshot."""

    def no_wait(self) -> AbstractContextManager[None]:
        """Fail at once on a lock, for a write that is not worth waiting for."""

    def scrub(self) -> None:
        """Clear deleted text from unused bytes. It is `Busy` if a long reader is in the way."""

    def is_quiet(self) -> bool:
        """Whether scrubbing could begin without waiting for anyone."""

    def faults(self) -> list[str]: ...

    def describe(self) -> str:
        """Where it is, without a password, and its size."""

    def is_replaced(self) -> bool:
        """Whether it should be opened again."""

    def has_long_log(self) -> bool: ...

    def close(self) -> None: ...
