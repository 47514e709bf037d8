"""Deleting memos for good, and the marks by which their text is known again."""

import json
from collections.abc import Mapping

from memokeep.memo import Change
from memokeep.store.connection import Connection
from memokeep.store.rows import LISTED


class Erasures:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def erase(self, marks: Mapping[str, str], namespace: str, change: Change) -> None:
        """Delete the memos with these ids, keeping only the mark of each."""
        listed = json.dumps(list(marks))
        self.add({key: (namespace, mark) for key, mark in marks.items()}, change.id)
        for table, column in (
            ("states", "memo"),
            ("shown", "memo"),
            ("conflicts", "memo"),
            ("conflicts", "rival"),
            ("memos", "id"),
        ):
            self._db.run(f"DELETE FROM {table} WHERE {column} {LISTED}", (listed,))

    def add(self, marks: Mapping[str, tuple[str, str]], change_id: str = "") -> None:
        for memo_id, (namespace, mark) in marks.items():
            row = (memo_id, namespace, mark, change_id)
            self._db.run("INSERT OR REPLACE INTO erasures VALUES (?, ?, ?, ?)", row)

    def holds(self, namespace: str, memo_id: str, *marks: str) -> bool:
        sql = f"SELECT 1 FROM erasures WHERE (memo = ? OR mark {LISTED}) AND +namespace = ?"
        return bool(self._db.value(sql, (memo_id, json.dumps(marks), namespace)))

    def any_in(self, namespace: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM erasures WHERE namespace = ?", (namespace,)))

    def marks(self) -> list[tuple[str, str]]:
        """The namespace and mark of all that was erased."""
        return self._db.rows("SELECT DISTINCT namespace, mark FROM erasures ORDER BY 1, 2")

    def any_since(self, moment: int) -> bool:
        sql = "SELECT 1 FROM changes WHERE action != 'keep' AND action = 'erase' AND at > ?"
        return bool(self._db.value(sql, (moment,)))
