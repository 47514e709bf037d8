"""Queries on notes: by their key, by the file they came from, and by the memos they cite."""

import json
from collections.abc import Mapping
from typing import Any

from memokeep.memo import Filter, Memo
from memokeep.store.database import Database
from memokeep.store.filters import visible
from memokeep.store.rows import MEMO, memo_from


class Notes:
    """Finds and updates the memos of type `note`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def citing(self, namespace: str, memo_id: str) -> list[Memo]:
        """Find the notes in any project whose metadata names a memo."""
        rows = self._db.rows(
            f"""SELECT {MEMO} FROM memos m WHERE m.type = 'note' AND m.namespace = :namespace
                AND instr(m.metadata, :id) > 0""",
            {"namespace": namespace, "id": f'"{memo_id}"'},
        )
        return [memo_from(row) for row in rows]

    def files(
        self, prefix: str, filters: Filter, now: int
    ) -> list[tuple[str, str | None, str | None]]:
        """Return the distinct file, root and project of the notes whose key has a prefix."""
        condition, values = visible(filters, now)
        return self._db.rows(
            f"""SELECT DISTINCT json_extract(m.metadata, '$.file'),
                    json_extract(m.metadata, '$.root'), m.project
                FROM memos m INDEXED BY memos_by_key
                WHERE m.key != '' AND m.key BETWEEN :prefix AND :prefix || '~' AND m.type = 'note'
                    AND json_type(m.metadata, '$.file') = 'text' AND {condition}""",
            {**values, "prefix": prefix},
        )

    def keyed(self, prefix: str, filters: Filter, now: int, holding: str = "") -> list[Memo]:
        """Return the notes whose key has a prefix and whose context holds a text, newest first."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT {MEMO} FROM memos m INDEXED BY memos_by_key
                WHERE m.key != '' AND m.key BETWEEN :prefix AND :prefix || '~' AND m.type = 'note'
                    AND (:holding = '' OR instr(m.context, :holding) > 0) AND {condition}
                ORDER BY m.said_at DESC, m.seq DESC""",
            {**values, "prefix": prefix, "holding": holding},
        )
        return [memo_from(row) for row in rows]

    def relocate(self, memo_id: str, metadata: Mapping[str, Any], fingerprint: str) -> None:
        """Record that a note has moved within its file.

        Its text is the same, so no change is logged.
        """
        sql = "UPDATE memos SET metadata = ?, fingerprint = ? WHERE id = ?"
        self._db.run(sql, (json.dumps(metadata, ensure_ascii=False), fingerprint, memo_id))
