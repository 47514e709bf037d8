"""Small values by key, in the table `requests`.

Most record a write that must be done only once, though it may be asked for again. Others are the
reader's lease and the stamps of imported files.
"""

from memokeep.store.database import Database


class KeyValues:
    """The `requests` table."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str) -> str | None:
        """Return the outcome saved under a key, or None if there is none."""
        found: str | None = self._db.value("SELECT outcome FROM requests WHERE key = ?", (key,))
        return found

    def put(self, key: str, now: int, outcome: str = "") -> None:
        """Save an outcome, which must hold no memo text. Call inside the write that it records."""
        self._db.run(
            """INSERT INTO requests VALUES (?, ?, ?)
               ON CONFLICT (key) DO UPDATE SET at = excluded.at, outcome = excluded.outcome""",
            (key, now, outcome),
        )

    def delete(self, key: str) -> None:
        """Delete a key. Call inside a write."""
        self._db.run("DELETE FROM requests WHERE key = ?", (key,))

    def prune(self, kind: str, before: int) -> None:
        """Delete the old keys whose first word is `kind`. It never waits for a lock."""
        with self._db.no_wait(), self._db.writing():
            self._db.run("DELETE FROM requests WHERE at < ? AND key LIKE ?", (before, f"{kind} %"))
