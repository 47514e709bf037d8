"""The triggers and anchors of memos."""

import json
from collections.abc import Iterable

from memokeep.memo import Filter, Memo, Trigger
from memokeep.store.database import Database
from memokeep.store.filters import visible
from memokeep.store.rows import triggers_from


class Triggers:
    """Finds memos by their triggers and anchors, and updates those."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def by_memo(self, filters: Filter, now: int) -> dict[str, tuple[Trigger, ...]]:
        """Return the triggers of each visible memo that has any, by the memo's id."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT m.id, m.triggers FROM memos m INDEXED BY memos_by_triggers
                WHERE m.triggers != '[]' AND {condition} ORDER BY m.seq DESC""",
            values,
        )
        return {memo_id: triggers_from(listed) for memo_id, listed in rows}

    def anchored(self, filters: Filter, now: int) -> list[str]:
        """List the ids of memos with anchors."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT m.id FROM memos m INDEXED BY standing_by_revision
                WHERE m.type NOT IN ('turn', 'note') AND json_array_length(m.grounding, '$[2]') > 0
                AND {condition} ORDER BY m.seq DESC""",
            values,
        )
        return [memo_id for (memo_id,) in rows]

    def all(self) -> Iterable[Trigger]:
        """Yield the triggers of every memo, in any namespace or status."""
        rows = self._db.rows("SELECT DISTINCT triggers FROM memos WHERE triggers != '[]'")
        return (trigger for (listed,) in rows for trigger in triggers_from(listed))

    def renew(self, memo: Memo) -> None:
        """Save a memo's code snapshot and its triggers."""
        values = (
            json.dumps(memo.snapshot),
            json.dumps(memo.triggers, ensure_ascii=False),
            memo.id,
        )
        self._db.run("UPDATE memos SET grounding = ?, triggers = ? WHERE id = ?", values)
