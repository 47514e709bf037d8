"""Deciding what is sensitive, and so is never sent to a model, a synced folder or a team.

That is a memo with the `sensitive` tag, every other version of it, and any text that repeats one
of those.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memokeep.memo import SENSITIVE, Memo
from memokeep.store import Store
from memokeep.store.rows import LISTED
from memokeep.text import overlap


class Sensitive(NamedTuple):
    """The sensitive memos of a store at one moment."""

    ids: frozenset[str]  # Of every version, and of its exact duplicates.
    texts: frozenset[str]

    def covers(self, memo: Memo) -> bool:
        """Tell whether a memo must stay on this machine. It need not be stored yet."""
        if memo.is_sensitive or memo.id in self.ids:
            return True
        return any(self.is_repeated_by(text) for text in (memo.content, memo.context) if text)

    def is_repeated_by(self, text: str) -> bool:
        """Tell whether a text says what a sensitive memo says, in the same words or nearly."""
        return any(overlap.repeats(text, each) for each in self.texts)

    def leave_out(self, memos: Iterable[Memo]) -> list[Memo]:
        """Return those of the memos that may leave this machine."""
        return [memo for memo in memos if not self.covers(memo)]


def find(store: Store, namespace: str | None = None) -> Sensitive:
    """Collect the sensitive memos of one namespace, or of all."""
    tagged = store.db.rows(
        f"""SELECT id, namespace FROM memos INDEXED BY sensitive_memos
            WHERE tags LIKE '%"{SENSITIVE}"%'"""
    )
    if not tagged:
        return Sensitive(frozenset(), frozenset())
    versions = [
        version
        for memo_id, its_namespace in tagged
        if namespace in (None, its_namespace)
        for version in store.memos.lineage(memo_id)
    ]
    ids = _with_duplicates(store, [version.id for version in versions])
    return Sensitive(ids, frozenset(version.content for version in versions))


def _with_duplicates(store: Store, ids: Sequence[str]) -> frozenset[str]:
    sql = f"""SELECT id FROM memos
              WHERE fingerprint IN (SELECT fingerprint FROM memos WHERE id {LISTED})"""
    return frozenset(memo_id for (memo_id,) in store.db.rows(sql, (json.dumps(ids),)))
