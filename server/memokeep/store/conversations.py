"""Which memos each conversation has already been shown."""

from collections.abc import Iterable

from memokeep.store.connection import Connection


class Conversations:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def shown(self, conversation: str) -> set[str]:
        rows = self._db.rows("SELECT memo FROM shown WHERE conversation = ?", (conversation,))
        return {memo_id for (memo_id,) in rows}

    def mark_shown(self, conversation: str, ids: Iterable[str], now: int) -> None:
        with self._db.writing(durable=False):
            for memo_id in ids:
                self._db.run(
                    "INSERT OR IGNORE INTO shown VALUES (?, ?, ?)", (conversation, memo_id, now)
                )

    def reset(self, conversation: str) -> None:
        with self._db.writing(durable=False):
            self._db.run("DELETE FROM shown WHERE conversation = ?", (conversation,))

    def prune(self, before: int) -> None:
        with self._db.writing(durable=False):
            self._db.run("DELETE FROM shown WHERE at < ?", (before,))
