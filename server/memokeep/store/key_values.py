"""Writes that may be asked for again, as a spool's are after a crash, and must be done once."""

from memokeep.store.database import Database


class KeyValues:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str) -> str | None:
        """None if it has not been done."""
        found: str | None = self._db.value("SELECT outcome FROM requests WHERE key = ?", (key,))
        return found

    def put(self, key: str, now: int, outcome: str = "") -> None:
        """Call inside the write that does it. The outcome must hold no memo text."""
        self._db.run(
            """INSERT INTO requests VALUES (?, ?, ?)
               ON CONFLICT (key) DO UPDATE SET at = excluded.at, outcome = excluded.outcome""",
            (key, now, outcome),
        )

    def prune(self, kind: str, before: int) -> None:
        with self._db.no_wait(), self._db.writing():
            self._db.run("DELETE FROM requests WHERE at < ? AND key LIKE ?", (before, f"{kind} %"))
