"""The `vectors` table, which keeps less of a passage the less it is searched for.

Every passage has a sketch, the sign bits of its pooled vector. The pooled vector itself is kept
until the passage is archived. Token vectors take fifteen times the space of their text, so long
turns have none. `search/vectors.py` has the layout of each.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memokeep.store.database import Database
from memokeep.store.rows import LISTED, PASSAGES, SPEAKER
from memokeep.system import sha256

# At these lengths LoCoMo loses 0.2 points. A third of real prompts are longer, and most replies.
_LONG_TURN_CHARS, _LONG_TURN_TOKENS = 350, 71

# From a model, a pooled vector, a count and perhaps the passages to look among, to passages and
# their cosines. Call it inside a read.
Nearest = Callable[[str, bytes, int, Sequence[int] | None], list[tuple[int, float]]]


class Row(NamedTuple):
    """What a model makes of one passage."""

    passage: int
    cues: int
    sketch: bytes
    pooled: bytes
    tokens: bytes


class Vectors:
    """The vectors in SQLite. `PostgresVectors` overrides what PostgreSQL does differently."""

    _IN_IDS = LISTED

    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, model: str, rows: Sequence[Row]) -> None:
        """Store as much of each row as its passage keeps, in place of another model's."""
        if not rows:
            return
        with self._db.writing(durable=False):
            self._db.run("DELETE FROM saved_catalog WHERE model != ?", (model,))
            for row in rows:
                self._db.run("DELETE FROM vectors WHERE passage = ?", (row.passage,))
                # A passage may have been erased while it was being embedded. An endpoint gives a
                # single token vector, which costs next to nothing.
                self._db.run(
                    f"""INSERT INTO vectors (model, passage, cues, sketch, pooled, tokens)
                        SELECT :model, p.id, :cues, :sketch,
                            CASE WHEN m.status = 'archived' THEN :none ELSE :pooled END,
                            CASE WHEN length(:tokens) > length(:sketch) AND (m.status = 'archived'
                                    OR m.type = 'turn' AND (length(m.content) > {_LONG_TURN_CHARS}
                                        OR length(:tokens) > {_LONG_TURN_TOKENS} * length(:sketch)))
                                THEN :none ELSE :tokens END
                        FROM {PASSAGES} WHERE p.id = :passage""",
                    {**row._asdict(), "model": model, "none": b""},
                )

    def follow_archive(self, memo_ids: Sequence[str]) -> None:
        """Cut the vectors of those memos that are archived down to their sketches.

        Those that have left the archive lose theirs, to be embedded again. Call inside a write.
        """
        of_status = f"SELECT p.id FROM {PASSAGES} WHERE m.id {LISTED} AND +m.status = ?"
        ids = json.dumps(memo_ids)
        self._db.run(
            f"""UPDATE vectors SET pooled = ?,
                    tokens = CASE WHEN length(tokens) > length(sketch) THEN ? ELSE tokens END
                WHERE passage IN ({of_status})""",
            (b"", b"", ids, "archived"),
        )
        restored = f"vectors WHERE length(pooled) = 0 AND passage IN ({of_status})"
        if self._db.value(f"SELECT 1 FROM {restored} LIMIT 1", (ids, "current")):
            self._db.run(f"DELETE FROM {restored}", (ids, "current"))
            self.start_new_generation()

    def start_new_generation(self) -> None:
        """Tell running searches that rows have vanished, so that they read the index afresh."""
        self._db.run("UPDATE index_state SET generation = generation + 1")
        self._db.run("DELETE FROM saved_catalog")

    def finish_copy(self, pooled: Iterable[tuple[int, str, bytes]]) -> None:
        """Finish a table that was filled from another store, given that one's pooled vectors."""

    def nearest_search(self) -> Nearest | None:
        """Return the database's own nearest-neighbour search, if it has one.

        Without one, a search compares the sketches that it holds in memory.
        """
        return None

    def sketches(self, model: str, after: int, limit: int) -> list[tuple[int, int, int, bytes]]:
        """Return the vectors past number `after`: number, passage, cues and sketch."""
        return self._db.rows(
            """SELECT seq, passage, cues, sketch FROM vectors
               WHERE seq > ? AND model = ? ORDER BY seq LIMIT ?""",
            (after, model, limit),
        )

    def candidates(
        self, model: str, passages: Sequence[int]
    ) -> list[tuple[int, str, int, int, float, bytes | None, bytes | None]]:
        """Return these passages in order of id: id, span, trust, pooled vector and token bits.

        The vectors are None until the passage is embedded, and empty where they are not kept.
        """
        return self._db.rows(
            f"""SELECT p.id, m.id, p.start, p.stop, m.trust, v.pooled, v.tokens
                FROM passages p CROSS JOIN memos m ON m.seq = p.memo
                LEFT JOIN vectors v ON v.passage = p.id AND v.model = ?
                WHERE p.id {self._IN_IDS} ORDER BY p.id""",
            (model, json.dumps(passages)),
        )

    def texts(self, model: str, passages: Sequence[int]) -> list[tuple[int, str, str | None]]:
        """Return the id, text and speaker of each of these passages that still lacks a vector.

        A memo's context and tags follow the text of its first passage.
        """
        rows = self._db.rows(
            f"""SELECT p.id, m.content, p.start, p.stop, {SPEAKER}, m.context, m.tags
                FROM {PASSAGES} WHERE p.id {self._IN_IDS}
                    AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.passage = p.id AND v.model = ?)
            """,
            (json.dumps(passages), model),
        )
        found = []
        for passage, text, start, stop, speaker, context, tags in rows:
            labels = "" if start else " ".join([context, *json.loads(tags)]).strip(" ")
            found.append((passage, f"{text[start:stop]}\n{labels}".strip(), speaker))
        return found

    def saved_catalog(self, model: str, generation: int) -> bytes | None:
        """Return the search arrays that were saved for this model and generation, if any."""
        sql = "SELECT arrays FROM saved_catalog WHERE model = ? AND generation = ?"
        found: bytes | None = self._db.value(sql, (model, generation))
        return found

    def save_catalog(self, model: str, generation: int, embedded: int, arrays: bytes) -> None:
        """Save search arrays that know of `embedded` vectors, unless the store has moved on."""
        with self._db.no_wait(), self._db.writing(durable=False):
            (found,) = self._db.rows(
                """SELECT generation, (SELECT count(*) FROM vectors WHERE model = ?)
                   FROM index_state""",
                (model,),
            )
            if found == (generation, embedded):
                self._db.run("DELETE FROM saved_catalog")
                self._db.run(
                    "INSERT INTO saved_catalog VALUES (?, ?, ?)", (model, generation, arrays)
                )


def model_key(identity: str) -> str:
    """Return the short form of a model's identity, which each of its vectors is stored with."""
    return sha256.hexdigest(identity.encode())[:12]
