"""Deletes memos for good, and keeps the tombstones by which their text is recognised again."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memokeep.store.database import Database
from memokeep.store.rows import LISTED


class Tombstone(NamedTuple):
    """What is left of an erased memo."""

    memo: str
    namespace: str
    mark: str  # A hash of the erased text.
    change: str = ""
    at: int = 0


class Erasures:
    """The tombstones, and the list of erasures whose text is not yet scrubbed."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def delete(self, ids: Sequence[str], change_id: str) -> None:
        """Delete memos and the rows about them.

        Their text stays in unused bytes until the change is scrubbed.
        """
        for table, column in (
            ("states", "memo"),
            ("shown", "memo"),
            ("injections", "memo"),
            ("occurrences", "memo"),
            ("readings", "turn"),
            ("conflicts", "memo"),
            ("conflicts", "rival"),
            ("memos", "id"),
        ):
            self._db.run(f"DELETE FROM {table} WHERE {column} {LISTED}", (json.dumps(ids),))
        self._db.run("INSERT INTO unscrubbed VALUES (?)", (change_id,))

    def add(self, erased: Iterable[Tombstone]) -> None:
        """Store tombstones. A memo that already has one keeps it."""
        for row in erased:
            self._db.run("INSERT INTO erasures VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", row)

    def backdate(self, ids: Sequence[str], at: int) -> None:
        """Set the time at which memos were erased, to match another machine's."""
        self._db.run(f"UPDATE erasures SET at = ? WHERE memo {LISTED}", (at, json.dumps(ids)))

    def all(self) -> list[Tombstone]:
        """Return every tombstone, in order of memo id."""
        return list(map(Tombstone._make, self._db.rows("SELECT * FROM erasures ORDER BY memo")))

    def contains(self, namespace: str, memo_id: str, *hashes: str, since: int = 0) -> bool:
        """Return whether a memo's id was erased, or a text with one of these hashes.

        An id is erased for every namespace. A text is erased only for its own, and counts only if
        that was at or after `since`.
        """
        sql = f"""SELECT 1 FROM erasures
                  WHERE memo = ? OR mark {LISTED} AND at >= ? AND namespace = ?"""
        return bool(self._db.value(sql, (memo_id, json.dumps(hashes), since, namespace)))

    def namespace_of(self, memo_id: str) -> str | None:
        """Return the namespace of an erased memo, or None if it was not erased."""
        found: str | None = self._db.value(
            "SELECT namespace FROM erasures WHERE memo = ?", (memo_id,)
        )
        return found

    def any(self) -> bool:
        """Return whether anything was ever erased."""
        return bool(self._db.value("SELECT 1 FROM erasures LIMIT 1"))

    def hashes(self) -> list[tuple[str, str]]:
        """Return the namespace and the text's hash of everything that was erased."""
        return self._db.rows("SELECT DISTINCT namespace, mark FROM erasures ORDER BY 1, 2")

    def any_since(self, moment: int) -> bool:
        """Return whether anything was erased after a time."""
        return bool(self._db.value("SELECT 1 FROM erasures WHERE at > ? LIMIT 1", (moment,)))

    def unscrubbed(self) -> list[str]:
        """Return the ids of the erasures whose text may still be in unused bytes or a backup."""
        return [change_id for (change_id,) in self._db.rows("SELECT change FROM unscrubbed")]

    def mark_scrubbed(self, change_ids: Sequence[str]) -> None:
        """Record that the text of these erasures is gone from every file."""
        with self._db.writing():
            self._db.run(f"DELETE FROM unscrubbed WHERE change {LISTED}", (json.dumps(change_ids),))
