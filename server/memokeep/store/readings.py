"""Which of the person's prompts the reader has read, and what it has stored."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from memokeep.memo import READER, TOOL_DOORS, Filter, Memo
from memokeep.store.database import Database
from memokeep.store.filters import visible
from memokeep.store.rows import LISTED, MEMO, memo_from
from memokeep.store.turns import CONVERSATION

# A turn that a tool wrote is left out, since an agent could put words into the person's mouth.
_UNREAD = f"""memos m LEFT JOIN readings r ON r.turn = m.id
    WHERE m.type = 'turn' AND m.source != 'agent' AND m.door NOT IN {TOOL_DOORS}
        AND m.status IN ('current', 'archived') AND coalesce(r.is_read, 0) = 0
        AND json_extract(m.metadata, '$.speaker') = 'user'"""


class UnreadPrompt(NamedTuple):
    """What the reader needs to know of a prompt to plan its work, without the text."""

    id: str
    namespace: str
    project: str | None
    client: str
    conversation: str
    said_at: int
    length: int
    failures: int  # How often a model's answer about it was unusable.


class Readings:
    """The `readings` table."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def unread(self, namespace: str, project: str | None = None) -> list[UnreadPrompt]:
        """List the unread prompts of a project and the global ones, or all. Oldest first."""
        here = "AND (m.project = :project OR m.project IS NULL)" if project else ""
        rows = self._db.rows(
            f"""SELECT m.id, m.namespace, m.project, m.client, coalesce({CONVERSATION}, ''),
                    m.said_at, length(m.content), coalesce(r.failures, 0)
                FROM {_UNREAD} AND m.namespace = :namespace {here} ORDER BY m.said_at, m.seq""",
            {"namespace": namespace, "project": project},
        )
        return list(map(UnreadPrompt._make, rows))

    def count_unread(self, conversation: str) -> int:
        """Count the unread prompts of one conversation, without a scan of the journal."""
        sql = f"SELECT count(*) FROM {_UNREAD} AND {CONVERSATION} = ?"
        return int(self._db.value(sql, (conversation,)))

    def is_read(self, turn_id: str) -> bool:
        """Return whether the reader has read a prompt."""
        return bool(self._db.value("SELECT is_read FROM readings WHERE turn = ?", (turn_id,)))

    def mark_read(self, turn_ids: Sequence[str]) -> None:
        """Record that the reader has read these prompts."""
        self._upsert(turn_ids, "1, 0", "is_read = 1")

    def mark_failed(self, turn_ids: Sequence[str]) -> None:
        """Count one more unusable answer against each of these prompts."""
        self._upsert(turn_ids, "0, 1", "failures = readings.failures + 1")

    def learned(self, filters: Filter, now: int, after: int) -> list[Memo]:
        """Return the memos that the reader has changed after a moment, in the order stored."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT {MEMO} FROM memos m WHERE {condition} AND m.id IN (
                    SELECT s.memo FROM changes c INDEXED BY changes_by_time
                    CROSS JOIN states s ON s.change = c.id
                    WHERE c.action != 'keep' AND c.at > :after AND c.door = '{READER}')
                ORDER BY m.seq""",
            {**values, "after": after},
        )
        return [memo_from(row) for row in rows]

    def _upsert(self, turn_ids: Sequence[str], initial_values: str, update: str) -> None:
        with self._db.writing():
            self._db.run(
                f"""INSERT INTO readings SELECT id, {initial_values} FROM memos WHERE id {LISTED}
                    ON CONFLICT (turn) DO UPDATE SET {update}""",
                (json.dumps(turn_ids),),
            )
