"""Deleting memos for good, and the marks by which their text is known again."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memokeep.store.database import Database
from memokeep.store.rows import LISTED


class Tombstone(NamedTuple):
    memo: str
    namespace: str
    mark: str
    change: str = ""
    at: int = 0


class Erasures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def delete(self, ids: Sequence[str], change_id: str) -> None:
        """Their text stays in unused bytes until the change is scrubbed."""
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
        for row in erased:
            self._db.run("INSERT INTO erasures VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", row)

    def backdate(self, ids: Sequence[str], at: int) -> None:
        self._db.run(f"UPDATE erasures SET at = ? WHERE memo {LISTED}", (at, json.dumps(ids)))

    def all(self) -> list[Tombstone]:
        return list(map(Tombstone._make, self._db.rows("SELECT * FROM erasures ORDER BY memo")))

    def holds(self, namespace: str, memo_id: str, *marks: str, since: int = 0) -> bool:
        """An id is erased for every namespace, and a text for its own."""
        sql = f"""SELECT 1 FROM erasures
                  WHERE memo = ? OR mark {LISTED} AND at >= ? AND namespace = ?"""
        return bool(self._db.value(sql, (memo_id, json.dumps(marks), since, namespace)))

    def namespace_of(self, memo_id: str) -> str | None:
        found: str | None = self._db.value(
            "SELECT namespace FROM erasures WHERE memo = ?", (memo_id,)
        )
        return found

    def any(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM erasures LIMIT 1"))

    def marks(self) -> list[tuple[str, str]]:
        """The namespace and mark of all that was erased."""
        return self._db.rows("SELECT DISTINCT namespace, mark FROM erasures ORDER BY 1, 2")

    def any_since(self, moment: int) -> bool:
        sql = "SELECT 1 FROM changes WHERE action != 'keep' AND action = 'erase' AND at > ?"
        return bool(self._db.value(sql, (moment,)))

    def unscrubbed(self) -> list[str]:
        return [change_id for (change_id,) in self._db.rows("SELECT change FROM unscrubbed")]

    def mark_scrubbed(self, change_ids: Sequence[str]) -> None:
        with self._db.writing():
            self._db.run(f"DELETE FROM unscrubbed WHERE change {LISTED}", (json.dumps(change_ids),))
