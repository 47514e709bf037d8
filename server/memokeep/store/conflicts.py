"""Pairs of memos that may contradict each other."""

import json
from collections.abc import Sequence

from memokeep.memo import Filter
from memokeep.store.database import Database
from memokeep.store.filters import visible


class Conflicts:
    """The `conflicts` table, which holds each pair both ways round."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, one: str, other: str) -> bool:
        """Record a conflict, and return whether it is new."""
        known = self._db.value("SELECT 1 FROM conflicts WHERE memo = ? AND rival = ?", (one, other))
        for pair in ((one, other), (other, one)):
            self._db.run("INSERT INTO conflicts VALUES (?, ?) ON CONFLICT DO NOTHING", pair)
        return not known

    def settle(self, memo_id: str) -> None:
        """Remove every conflict of a memo."""
        self._db.run("DELETE FROM conflicts WHERE ? IN (memo, rival)", (memo_id,))

    def settle_pair(self, one: str, other: str) -> None:
        """Remove the conflict between two memos."""
        sql = "DELETE FROM conflicts WHERE memo IN (:one, :other) AND rival IN (:one, :other)"
        self._db.run(sql, {"one": one, "other": other})

    def pairs(self, ids: Sequence[str] | None, filters: Filter, now: int) -> list[tuple[str, str]]:
        """Return each conflict of these memos, or of any, whose other memo is visible."""
        condition, values = visible(filters, now)
        among = "" if ids is None else "AND c.memo IN (SELECT value FROM json_each(:ids))"
        return self._db.rows(
            f"""SELECT c.memo, c.rival FROM conflicts c CROSS JOIN memos m ON m.id = c.rival
                WHERE {condition} {among} ORDER BY m.seq DESC""",
            {**values, "ids": json.dumps(ids)},
        )
