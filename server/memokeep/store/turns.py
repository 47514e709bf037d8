"""Queries on the journal's turns."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep.memo import TOOL_DOORS, Filter, Memo
from memokeep.store.database import NO_LIMIT, Database
from memokeep.store.filters import visible
from memokeep.store.rows import MEMO, memo_from, same

CONVERSATION = "CAST(json_extract(m.metadata, '$.sessionId') AS TEXT)"
_TURNS = "memos m INDEXED BY turns_by_conversation WHERE m.type = 'turn'"


class Conversation(NamedTuple):
    id: str
    turns: int
    first: int
    last: int
    opening: str  # The id of its first turn.


class Turns:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, conversation: str, filters: Filter, now: int, limit: int = NO_LIMIT) -> list[Memo]:
        """The last turns of a conversation, oldest first."""
        condition, values = visible(filters, now)
        return self._select(
            f"""{_TURNS} AND {CONVERSATION} = :talk AND {condition}
                ORDER BY m.said_at DESC, m.seq DESC LIMIT :limit""",
            {**values, "talk": conversation, "limit": limit},
        )[::-1]

    def around(self, turn: Memo, filters: Filter, now: int, count: int) -> list[Memo]:
        """The turn, between up to `count` turns from either side of it."""
        condition, values = visible(filters, now)
        beside = same("m.project", "its", turn.state.project)
        before, after = (
            self._select(
                f"""{_TURNS} AND {CONVERSATION} = :talk AND {condition} AND {beside}
                    AND (m.said_at, m.seq) {side} (:at, (SELECT seq FROM memos WHERE id = :id))
                    ORDER BY m.said_at {order}, m.seq {order} LIMIT :count""",
                values
                | {"talk": turn.conversation, "its": turn.state.project}
                | {"at": turn.said_at, "id": turn.id, "count": count},
            )
            for side, order in (("<", "DESC"), (">", "ASC"))
        )
        return [*before[::-1], turn, *after]

    def latest_turns(self, imported: str, filters: Filter, now: int, limit: int) -> list[Memo]:
        """One project's live turns, and those imported from one client, newest first."""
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
        """Return the prompts that hooks heard in one project, newest first."""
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
        """The most lately active first."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""SELECT talk, turns, first, last, (SELECT id FROM memos WHERE seq = opening) FROM (
                    SELECT coalesce({CONVERSATION}, '') AS talk, count(*) AS turns,
                        min(m.said_at) AS first, max(m.said_at) AS last, min(m.seq) AS opening
                    FROM memos m WHERE m.type = 'turn' AND {condition} GROUP BY 1) AS talks
                ORDER BY last DESC""",
            values,
        )
        return list(map(Conversation._make, rows))

    def every_turn(self, conversation: str, filters: Filter) -> list[tuple[str, str, int, str]]:
        """Id, text, time and conversation, in any status and even where memory is switched off."""
        return self._db.rows(
            f"""SELECT m.id, m.content, m.said_at, coalesce({CONVERSATION}, '') FROM memos m
                WHERE m.type = 'turn' AND m.namespace = :namespace
                    AND (:project IS NULL OR m.project = :project)
                    AND (:since IS NULL OR m.said_at >= :since)
                    AND (:until IS NULL OR m.said_at <= :until)
                    AND (:talk = '' OR substr({CONVERSATION}, 1, length(:talk)) = :talk)""",
            {**filters._asdict(), "talk": conversation},
        )

    def heard_otherwise(
        self, namespace: str, conversation_id: str, door: str, client: str
    ) -> list[str]:
        """The text of a conversation's turns that came in by another way than this one."""
        sql = f"""SELECT m.content FROM {_TURNS} AND {CONVERSATION} = ? AND m.namespace = ?
                  AND (m.door, m.client) != (?, ?)"""
        return [row[0] for row in self._db.rows(sql, (conversation_id, namespace, door, client))]

    def holding(self, namespace: str, pieces: Sequence[str], least: int, after: int) -> list[Memo]:
        """History anywhere, written after a revision, with `least` of these lower-case pieces."""
        return self._select(
            """memos m WHERE m.type IN ('turn', 'note') AND +m.namespace = :namespace
               AND m.revision > :after AND (SELECT count(*) FROM json_each(:pieces)
                    WHERE instr(lower(m.content), value) > 0) >= :least""",
            {"namespace": namespace, "pieces": json.dumps(pieces), "least": least, "after": after},
        )

    def _select(self, rest: str, values: Mapping[str, object]) -> list[Memo]:
        return [memo_from(row) for row in self._db.rows(f"SELECT {MEMO} FROM {rest}", values)]
