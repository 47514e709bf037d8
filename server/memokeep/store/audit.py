"""The audit chain: who changed what, when and through which door. It holds no memo text.

Each entry's hash covers the one before it, and a seal of every step that the entry wrote. Seals
and hashes are stored, so how they are made can never change.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.memo import Action, Origin, Source
from memokeep.store.database import Database
from memokeep.system import sha256

# Each of these seals the whole store anew. The last also passes over any break before it.
UPGRADE, RESTORE, ACCEPT = "upgrade", "restore", "accept"

_FIELDS = "at, action, source, door, client, conversation, namespace, change, seals"
# Without the project, which is renamed when two turn out to be one.
_STEPS = """SELECT s.memo, m.namespace, m.type, m.content, m.context, m.tags, m.said_at,
        c.id, c.action, c.at, c.source, c.door, c.client, c.conversation,
        s.believed_from, s.status, s.valid_from, s.valid_to, s.trust, s.pinned, s.replaced_by,
        s.spell, s.due, s.released
    FROM states s JOIN memos m ON m.id = s.memo JOIN changes c ON c.id = s.change"""


class Entry(NamedTuple):
    number: int
    at: int
    action: str
    origin: Origin
    change: str
    memos: list[str]
    hash: str


class Audit:
    def __init__(self, db: Database) -> None:
        self._db = db

    def append(
        self, action: str, by: Origin, namespace: str, memos: Iterable[str] = (), change: str = ""
    ) -> None:
        """Record something that left no memo in a new state. Call inside its write."""
        self._append(action, by, namespace, change, memos)

    def seal(self, action: str, by: Origin, namespace: str, change: str, since: int) -> None:
        """Record a change with its steps, which are the rows of `states` from `since` on."""
        steps = self._db.rows(f"{_STEPS} WHERE s.seq >= ?", (since,))
        self._append(action, by, namespace, change, map(_seal, steps))

    def seal_all(self, action: str, by: Origin) -> None:
        self._append(action, by, "", "", map(_seal, self._db.stream(_STEPS)))

    def entries(self, namespace: str, memo_id: str, limit: int) -> list[Entry]:
        """Newest first. Without an id, those about any memo or about the whole store."""
        rows = self._db.rows(
            f"""SELECT seq, {_FIELDS}, hash FROM audit
                WHERE namespace = :namespace AND instr(seals, :id) > 0
                    OR :id = '' AND namespace IN (:namespace, '')
                ORDER BY seq DESC LIMIT :limit""",
            {"namespace": namespace, "id": memo_id, "limit": limit},
        )
        return [
            Entry(number, at, action, Origin(Source(source), *way), change, _ids(its, seals), end)
            for number, at, action, source, *way, its, change, seals, end in rows
        ]

    def latest(self) -> tuple[int, int, str]:
        """The last entry's number, time and hash."""
        found = self._db.rows("SELECT seq, at, hash FROM audit ORDER BY seq DESC LIMIT 1")
        return tuple(found[0]) if found else (0, 0, "")

    def continues(self, earlier: "Audit") -> bool:
        number, _, head = earlier.latest()
        return bool(self._db.value("SELECT hash FROM audit WHERE seq = ?", (number,)) == head)

    def faults(self) -> list[str]:
        """Where the chain is broken, and where the store is not as the chain says."""
        with self._db.reading():
            broken, sealed, erased = self._walk()
            erased -= {memo_id for (memo_id,) in self._db.stream("SELECT memo FROM erasures")}
            found = set(map(_seal, self._db.stream(_STEPS)))
        odd = sorted({seal.partition(":")[0] for seal in sealed ^ found} | erased)
        return [
            *(f"Entry {number} was altered, or one before it was removed" for number in broken),
            *(f"Memo {memo_id} was changed from outside Memokeep" for memo_id in odd),
        ]

    def _walk(self) -> tuple[list[int], set[str], set[str]]:
        broken: list[int] = []
        sealed: set[str] = set()
        erased: set[str] = set()
        before = ""
        for number, *fields, found in self._db.stream(
            f"SELECT seq, {_FIELDS}, hash FROM audit ORDER BY seq"
        ):
            action, seals = fields[1], str(fields[-1]).split()
            if action in (UPGRADE, RESTORE, ACCEPT):
                broken, sealed, erased = [] if action == ACCEPT else broken, set(), set()
            if found != _hash(before, fields):
                broken.append(number)
            if action == Action.ERASE:
                erased.update(seals)
            sealed.update(seal for seal in seals if ":" in seal)
            before = found
        return broken, {seal for seal in sealed if seal.partition(":")[0] not in erased}, erased

    def _append(
        self, action: str, by: Origin, namespace: str, change: str, seals: Iterable[str]
    ) -> None:
        number, _, before = self.latest()
        fields = (clock.now(), action, *by, namespace, change, " ".join(seals))
        self._db.run(
            f"INSERT INTO audit (seq, {_FIELDS}, hash) VALUES (?{', ?' * len(fields)}, ?)",
            (number + 1, *fields, _hash(before, fields)),
        )


def _seal(step: Sequence[object]) -> str:
    return f"{step[0]}:{_digest(step)[:12]}"


def _hash(before: str, fields: Sequence[object]) -> str:
    return _digest([before, *fields])


def _digest(values: Sequence[object]) -> str:
    return sha256.hexdigest(json.dumps(list(values), default=repr).encode())


def _ids(namespace: str, seals: str) -> list[str]:
    """An entry about the whole store names no memo, since it spans namespaces."""
    return [seal.partition(":")[0] for seal in seals.split()] if namespace else []
