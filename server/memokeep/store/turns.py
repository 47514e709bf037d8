"""Queries on the journal's turns."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep.memo import FIX_KEY, TOOL_DOORS, Filter, Memo
from memokeep.store.database import NO_LIMIT, Database
from memokeep.store.filters import visible
from memokeep.store.rows import MEMO, memo_from, same

CONVERSATION = "CAST(json_extract(m.metadata, '$.sessionId') AS TEXT)"
_TURNS = "memos m INDEXED BY turns_by_conversation WHERE m.type = 'turn'"


class Conversation(NamedTuple):
    """A conversation's count of turns, and the times of its first and last."""

    id: str
    turns: int
    first: int
    last: int
    opening: str  # The id of its first turn.


class Turns:
    """Finds the memos of type `turn`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, conversation: str, filters: Filter, now: int, limit: int = NO_LIMIT) -> list[Memo]:
        """Return the last turns of a conversation, oldest first."""
        condition, values = visible(filters, now)
        return self._select(
            f"""{_TURNS} AND {CONVERSATION} = :conversation AND {condition}
                ORDER BY m.said_at DESC, m.seq DESC LIMIT :limit""",
            {**values, "conversation": conversation, "limit": limit},
        )[::-1]

    def count_since(self, conversation: str, since: int) -> int:
        """Count the turns of a conversation that were said after a time."""
        sql = f"SELECT count(*) FROM {_TURNS} AND {CONVERSATION} = ? AND m.said_at > ?"
        return int(self._db.value(sql, (conversation, since)))

    def has_several(self, conversation: str) -> bool:
        """Tell whether a conversation has more than one turn, in any status."""
        sql = f"SELECT 1 FROM {_TURNS} AND {CONVERSATION} = ? LIMIT 1 OFFSET 1"
        return bool(self._db.value(sql, (conversation,)))

    def around(self, turn: Memo, filters: Filter, now: int, before: int, after: int) -> list[Memo]:
        """Return a turn with up to so many turns before and after it, oldest first."""
        condition, values = visible(filters, now)
        same_project = same("m.project", "turn_project", turn.state.project)
        values |= {
            "conversation": turn.conversation,
            "turn_project": turn.state.project,
            "at": turn.said_at,
            "id": turn.id,
        }

        def nearest(side: str, order: str, count: int) -> list[Memo]:
            return self._select(
                f"""{_TURNS} AND {CONVERSATION} = :conversation AND {condition} AND {same_project}
                    AND (m.said_at, m.seq) {side} (:at, (SELECT seq FROM memos WHERE id = :id))
                    ORDER BY m.said_at {order}, m.seq {order} LIMIT :count""",
                {**values, "count": count},
            )

        return [*reversed(nearest("<", "DESC", before)), turn, *nearest(">", "ASC", after)]

    def latest_turns(self, imported: str, filters: Filter, now: int, limit: int) -> list[Memo]:
        """Return one project's live turns and those imported from one client, newest first."""
        condition, values = visible(filters._replace(project=None), now)
        return self._select(
            f"""memos m INDEXED BY turns_by_time
                WHERE m.type = 'turn' AND m.project = :here AND m.client != ''
                    AND (m.client = :imported OR m.door != 'cli')
                    AND m.door NOT IN {TOOL_DOORS} AND {condition}
                ORDER BY m.said_at DESC, m.seq DESC LIMIT :limit""",
            {**values, "here": filters.project, "imported": imported, "limit": limit},
        )

    def latest_prompts(self, filters: Filter, now: int, limit: int) -> list[Memo]:
        """Return the prompts that hooks recorded in one project, newest first."""
        condition, values = visible(filters._replace(project=None), now)
        return self._select(
            f"""memos m INDEXED BY memos_by_start
                WHERE m.valid_from >= :since AND m.type = 'turn' AND m.source = 'user'
                    AND m.client != '' AND (m.project = :here OR m.project IS NULL)
                    AND m.door NOT IN {TOOL_DOORS} AND {condition}
                ORDER BY m.valid_from DESC LIMIT :limit""",
            {**values, "here": filters.project, "limit": limit},
        )

    def conversations(self, filters: Filter, now: int) -> list[Conversation]:
        """Return the conversations that have visible turns, the most lately active first."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT session_id, turns, first, last, (SELECT id FROM memos WHERE seq = opening)
                FROM (
                    SELECT coalesce({CONVERSATION}, '') AS session_id, count(*) AS turns,
                        min(m.said_at) AS first, max(m.said_at) AS last, min(m.seq) AS opening
                    FROM memos m WHERE m.type = 'turn' AND {condition} GROUP BY 1) AS conversations
                ORDER BY last DESC""",
            values,
        )
        return list(map(Conversation._make, rows))

    def every_turn(self, conversation: str, filters: Filter) -> list[tuple[str, str, int, str]]:
        """Return the id, text, time and conversation of turns, to choose some to erase.

        It takes turns in any status, even where Memokeep is switched off, and the notes of fixes
        that were found in them. `conversation` is the start of an id, or empty for all.
        """
        return self._db.rows(
            f"""SELECT m.id, m.content, m.said_at, coalesce({CONVERSATION}, '') FROM memos m
                WHERE (m.type = 'turn' OR m.type = 'note' AND m.key LIKE '{FIX_KEY}%')
                    AND m.namespace = :namespace
                    AND (:project IS NULL OR m.project = :project)
                    AND (:since IS NULL OR m.said_at >= :since)
                    AND (:until IS NULL OR m.said_at <= :until)
                    AND (:conversation = ''
                        OR substr({CONVERSATION}, 1, length(:conversation)) = :conversation)""",
            {**filters._asdict(), "conversation": conversation},
        )

    def texts_from_elsewhere(
        self, namespace: str, conversation_id: str, door: str, client: str
    ) -> list[str]:
        """Return the texts of a conversation's turns that came by another interface or client."""
        sql = f"""SELECT m.content FROM {_TURNS} AND {CONVERSATION} = ? AND m.namespace = ?
                  AND (m.door, m.client) != (?, ?)"""
        return [row[0] for row in self._db.rows(sql, (conversation_id, namespace, door, client))]

    def containing(
        self, namespace: str, pieces: Sequence[str], at_least: int, after: int
    ) -> list[Memo]:
        """Return the turns and notes that hold `at_least` of these lower-case pieces of text.

        It looks in every project, at those written after the revision `after`. LIKE is twice as
        fast as `instr`, but stops at a NUL, so any text with one is returned too.
        """
        return self._select(
            """memos m WHERE m.type IN ('turn', 'note') AND +m.namespace = :namespace
               AND m.revision > :after AND (instr(m.content, :nul) > 0
                    OR (SELECT count(*) FROM json_each(:pieces)
                        WHERE m.content LIKE '%' || value || '%') >= :at_least)""",
            {
                "namespace": namespace,
                "pieces": json.dumps(pieces),
                "at_least": at_least,
                "after": after,
                "nul": "\0",
            },
        )

    def _select(self, rest: str, values: Mapping[str, object]) -> list[Memo]:
        return [memo_from(row) for row in self._db.rows(f"SELECT {MEMO} FROM {rest}", values)]
