"""The audit chain: who changed what, when and through which interface. It holds no memo text.

Each entry's hash covers the one before it, and a seal of every state that the entry wrote. Seals
and hashes are stored, so how they are made can never change.
"""

import json
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from memokeep import clock
from memokeep.memo import Action, Origin, Source
from memokeep.store.database import Database
from memokeep.system import sha256

# Each of these seals the whole store anew. The last also passes over any break before it.
UPGRADE, RESTORE, ACCEPT = "upgrade", "restore", "accept"

_FIELDS = "at, action, source, door, client, conversation, namespace, change, seals"
# Without the project, which is renamed when two turn out to be one.
_SEALED_STATES = """SELECT s.memo, m.namespace, m.type, m.content, m.context, m.tags, m.said_at,
        c.id, c.action, c.at, c.source, c.door, c.client, c.conversation,
        s.believed_from, s.status, s.valid_from, s.valid_to, s.trust, s.pinned, s.replaced_by,
        s.spell, s.due, s.released
    FROM states s JOIN memos m ON m.id = s.memo JOIN changes c ON c.id = s.change"""
_CHAIN = f"SELECT seq, {_FIELDS}, hash FROM audit ORDER BY seq"
_ERASED = "SELECT memo FROM erasures"
_to_json = json.JSONEncoder(default=repr, check_circular=False).encode


class Entry(NamedTuple):
    """One entry of the chain, with the ids of the memos that it concerns."""

    number: int
    at: int
    action: str
    origin: Origin
    change: str
    memos: list[str]
    hash: str


class Audit:
    """Appends to the chain, reads it and verifies it."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def append(
        self, action: str, by: Origin, namespace: str, memos: Iterable[str] = (), change: str = ""
    ) -> None:
        """Record something that left no memo in a new state. Call inside its write."""
        self._append(action, by, namespace, change, memos)

    def seal(self, action: str, by: Origin, namespace: str, change: str, since: int) -> None:
        """Record a change with its states, which are the rows of `states` from `since` on."""
        states = self._db.rows(f"{_SEALED_STATES} WHERE s.seq >= ?", (since,))
        self._append(action, by, namespace, change, map(_seal, states))

    def seal_all(self, action: str, by: Origin) -> None:
        """Record an event after which every state in the store is taken as it is."""
        self._append(action, by, "", "", map(_seal, self._db.stream(_SEALED_STATES)))

    def entries(self, namespace: str, memo_id: str, limit: int) -> list[Entry]:
        """Return a memo's entries, newest first.

        Without an id, return those about any memo of the namespace or about the whole store.
        """
        rows = self._db.rows(
            f"""SELECT seq, {_FIELDS}, hash FROM audit
                WHERE namespace = :namespace AND instr(seals, :id) > 0
                    OR :id = '' AND namespace IN (:namespace, '')
                ORDER BY seq DESC LIMIT :limit""",
            {"namespace": namespace, "id": memo_id, "limit": limit},
        )
        return [_entry(row) for row in rows]

    def latest(self) -> tuple[int, int, str]:
        """Return the last entry's number, time and hash."""
        found = self._db.rows("SELECT seq, at, hash FROM audit ORDER BY seq DESC LIMIT 1")
        return tuple(found[0]) if found else (0, 0, "")

    def continues(self, earlier: "Audit") -> bool:
        """Return whether this chain holds the last entry of another, and so grew from it."""
        number, _, head = earlier.latest()
        return bool(self._db.value("SELECT hash FROM audit WHERE seq = ?", (number,)) == head)

    def faults(self) -> list[str]:
        """Describe where the chain is broken, and where the store is not as the chain says."""
        sha256.use_openssl()
        with self._db.reading():
            broken, sealed, erased = self._verify_chain()
            erased -= {memo_id for (memo_id,) in self._db.stream(_ERASED)}
            found = set(map(_seal, self._db.stream(_SEALED_STATES)))
        altered = sorted({seal.partition(":")[0] for seal in sealed ^ found} | erased)
        return [
            *(f"Entry {number} was altered, or one before it was removed" for number in broken),
            *(f"Memo {memo_id} was changed from outside Memokeep" for memo_id in altered),
        ]

    def read_through(self) -> None:
        """Read all that `faults` reads without hashing it, which raises if any of it is garbled."""
        for sql in (_CHAIN, _ERASED, _SEALED_STATES):
            deque(self._db.stream(sql), maxlen=0)

    def _verify_chain(self) -> tuple[list[int], set[str], set[str]]:
        """Return the numbers of broken entries, the seals in force, and the ids of erased memos."""
        broken: list[int] = []
        sealed: set[str] = set()
        erased: set[str] = set()
        previous_hash = ""
        for number, *fields, stored_hash in self._db.stream(_CHAIN):
            action, seals = fields[1], str(fields[-1]).split()
            if action in (UPGRADE, RESTORE, ACCEPT):
                sealed.clear()
                erased.clear()
            if action == ACCEPT:
                broken.clear()
            if stored_hash != _hash(previous_hash, fields):
                broken.append(number)
            if action == Action.ERASE:
                erased.update(seals)
            sealed.update(seal for seal in seals if ":" in seal)
            previous_hash = stored_hash
        return broken, {seal for seal in sealed if seal.partition(":")[0] not in erased}, erased

    def _append(
        self, action: str, by: Origin, namespace: str, change: str, seals: Iterable[str]
    ) -> None:
        number, _, previous_hash = self.latest()
        fields = (clock.now(), action, *by, namespace, change, " ".join(seals))
        self._db.run(
            f"INSERT INTO audit (seq, {_FIELDS}, hash) VALUES (?{', ?' * len(fields)}, ?)",
            (number + 1, *fields, _hash(previous_hash, fields)),
        )


def _seal(state_row: Sequence[object]) -> str:
    return f"{state_row[0]}:{_digest(state_row)[:12]}"


def _hash(previous_hash: str, fields: Sequence[object]) -> str:
    return _digest([previous_hash, *fields])


def _digest(values: Sequence[object]) -> str:
    return sha256.hexdigest(_to_json(values).encode())


def _entry(row: Sequence[Any]) -> Entry:
    number, at, action, source, door, client, conversation, namespace, change, seals, digest = row
    # An entry about the whole store names no memo, since it spans namespaces.
    ids = [seal.partition(":")[0] for seal in seals.split()] if namespace else []
    origin = Origin(Source(source), door, client, conversation)
    return Entry(number, at, action, origin, change, ids, digest)
