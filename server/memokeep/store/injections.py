"""Which memos each conversation has been shown, and when and why each was last injected."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from memokeep.memo import Origin
from memokeep.store.database import Database
from memokeep.store.rows import LISTED


class Injection(NamedTuple):
    """The last time that a memo was injected for one reason, and how often it has been."""

    reason: str
    at: int
    client: str
    conversation: str
    times: int


def is_step_audience(audience: str) -> bool:
    """Tell whether `step_audience` made a name."""
    return "/step " in audience


def step_audience(conversation: str, agent_id: str = "") -> str:
    """Return the name under which what is shown at an agent's tool calls is recorded.

    A subagent sees none of what its parent was shown, and a prompt may be long past.
    """
    return f"{conversation}/step {agent_id[:100]!a}"


class Injections:
    """The `shown` and `injections` tables."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def shown(self, conversation: str) -> set[str]:
        """Return the ids of the memos that a conversation has been shown."""
        rows = self._db.rows("SELECT memo FROM shown WHERE conversation = ?", (conversation,))
        return {memo_id for (memo_id,) in rows}

    def mark_shown(self, conversation: str, ids: Sequence[str], now: int) -> None:
        """Record that a conversation has been shown these memos."""
        if not ids:
            return
        with self._db.writing(durable=False):
            for memo_id in ids:
                self._db.run(
                    "INSERT INTO shown VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                    (conversation, memo_id, now),
                )

    def mark_briefed(self, conversation: str, ids: Sequence[str], now: int) -> None:
        """Mark a brief's memos as shown. It never waits for a lock."""
        with self._db.no_wait():
            self.mark_shown(conversation, ids, now)

    def note_injected(self, ids: Sequence[str], reason: str, to: Origin, now: int) -> None:
        """Count an injection of each of these memos. It never waits for a lock."""
        if not ids:
            return
        with self._db.no_wait(), self._db.writing(durable=False):
            self._db.run(
                f"""INSERT INTO injections SELECT id, ?, ?, ?, ?, 1 FROM memos WHERE id {LISTED}
                    ON CONFLICT (memo, reason) DO UPDATE SET times = injections.times + 1,
                    at = excluded.at, client = excluded.client, conversation = excluded.conversation
                    """,
                (reason, now, to.client, to.conversation, json.dumps(ids)),
            )

    def of(self, memo_id: str) -> list[Injection]:
        """Return a memo's injections, one for each reason, the latest first."""
        sql = (
            f"SELECT {', '.join(Injection._fields)} FROM injections WHERE memo = ? ORDER BY at DESC"
        )
        return list(map(Injection._make, self._db.rows(sql, (memo_id,))))

    def since(self, namespace: str, moment: int) -> list[tuple[str, Injection]]:
        """Return the injections whose last time is after a moment, each with its memo's id."""
        rows = self._db.rows(
            f"""SELECT i.memo, {", ".join(f"i.{name}" for name in Injection._fields)}
                FROM injections i CROSS JOIN memos m ON m.id = i.memo
                WHERE i.at > ? AND m.namespace = ? ORDER BY i.at DESC""",
            (moment, namespace),
        )
        return [(row[0], Injection._make(row[1:])) for row in rows]

    def shown_since(self, moment: int) -> list[tuple[str, str, int]]:
        """Return the audience, the memo and the time of each showing after a moment, in order."""
        sql = "SELECT conversation, memo, at FROM shown WHERE at > ? ORDER BY at"
        return self._db.rows(sql, (moment,))

    def reset(self, conversation: str) -> None:
        """Forget what a conversation has been shown."""
        with self._db.writing(durable=False):
            # Its tool calls and subagents are recorded as "conversation/...".
            self._db.run(
                """DELETE FROM shown WHERE conversation = :name
                   OR conversation BETWEEN :name || '/' AND :name || '/~'""",
                {"name": conversation},
            )

    def take(self, conversation: str, memo_id: str) -> bool:
        """Remove the record that a conversation was shown a memo, and return whether it had one."""
        where = "FROM shown WHERE conversation = ? AND memo = ?"
        found = bool(self._db.value(f"SELECT 1 {where}", (conversation, memo_id)))
        if found:
            self._db.run(f"DELETE {where}", (conversation, memo_id))
        return found

    def prune(self, before: int) -> None:
        """Forget what conversations were shown before a time."""
        with self._db.writing(durable=False):
            self._db.run("DELETE FROM shown WHERE at < ?", (before,))
