"""Each time that the person said what a memo says. A memo's count is its number of rows."""

import json
from collections.abc import Iterable, Sequence

from memokeep.memo import Filter, Memo, Occurrence
from memokeep.store.database import Database
from memokeep.store.filters import visible
from memokeep.store.rows import LISTED, MEMO, memo_from


class Occurrences:
    """The `occurrences` table."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, memo_id: str, occurrences: Iterable[Occurrence]) -> None:
        """Record occurrences of a memo. One that is on record already is passed over."""
        for turn, at in occurrences:
            sql = "INSERT INTO occurrences VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
            self._db.run(sql, (memo_id, turn, at))

    def of(self, memo_id: str) -> list[Occurrence]:
        """Return a memo's occurrences, oldest first."""
        sql = "SELECT turn, at FROM occurrences WHERE memo = ? ORDER BY at, turn"
        return list(map(Occurrence._make, self._db.rows(sql, (memo_id,))))

    def counts(self, ids: Sequence[str]) -> dict[str, int]:
        """Count the occurrences of each of these memos that has any."""
        sql = f"SELECT memo, count(*) FROM occurrences WHERE memo {LISTED} GROUP BY memo"
        return dict(self._db.rows(sql, (json.dumps(ids),)))

    def most_repeated(self, filters: Filter, now: int, limit: int) -> list[Memo]:
        """Return the memos with the most occurrences, and among equals the latest said."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT {MEMO} FROM (SELECT memo, count(*) AS times, max(at) AS latest
                                    FROM occurrences GROUP BY memo) AS o
                CROSS JOIN memos m ON m.id = o.memo
                WHERE {condition} ORDER BY o.times DESC, o.latest DESC, m.seq DESC LIMIT :limit""",
            {**values, "limit": limit},
        )
        return [memo_from(row) for row in rows]
