"""The bearer keys of the HTTP server. Only a key's hash is kept."""

from typing import NamedTuple

from memokeep.store.database import Database

_FIELDS = "id, name, namespace, read_only, made_at, revoked_at"


class Key(NamedTuple):
    """An API key's record, without its secret."""

    id: str
    name: str
    namespace: str
    read_only: bool
    made_at: int
    revoked_at: int | None = None


class Keys:
    """The `keys` table."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, key: Key, hashed: str) -> None:
        """Store a key with the hash of its secret."""
        self._db.run(
            f"INSERT INTO keys ({_FIELDS}, hash) VALUES (?, ?, ?, ?, ?, ?, ?)", (*key, hashed)
        )

    def all(self) -> list[Key]:
        """Return every key, revoked or not, oldest first."""
        return self._select("ORDER BY made_at")

    def live(self, hashed: str) -> Key | None:
        """Return the key whose secret has this hash, unless it is revoked."""
        found = self._select("WHERE hash = ? AND revoked_at IS NULL", hashed)
        return found[0] if found else None

    def revoke(self, key_id: str, now: int) -> None:
        """Revoke a key. One that is already revoked keeps its time."""
        sql = "UPDATE keys SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL"
        self._db.run(sql, (now, key_id))

    def _select(self, rest: str, *values: object) -> list[Key]:
        rows = self._db.rows(f"SELECT {_FIELDS} FROM keys {rest}", values)
        return [Key._make(row)._replace(read_only=bool(row[3])) for row in rows]
