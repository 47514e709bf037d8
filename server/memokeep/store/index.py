"""The search index: passages, their full-text rows and their vectors. All of it is derived."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memokeep.errors import IndexDamaged, StoreUnavailable, UnknownStoreError
from memokeep.memo import TURNS_AND_NOTES, Filter
from memokeep.store.database import Database
from memokeep.store.filters import visible
from memokeep.store.rows import LISTED

TABLES = ("passages", "passage_terms", "vectors", "index_state")
_STANDING = "\ue000"  # A token to FTS5, and never a term of any text.
_PASSAGES = "memos m JOIN passages p ON p.memo = m.seq"
_SPEAKER = "CAST(json_extract(m.metadata, '$.speaker') AS TEXT)"
_UNEMBEDDED = "NOT EXISTS (SELECT 1 FROM vectors v WHERE v.passage = p.id AND v.model = ?)"


class Position(NamedTuple):
    """How far the store has got. A reader compares these to learn what is new."""

    generation: int
    revision: int
    vector: int


class Span(NamedTuple):
    """A passage: a slice of one memo's text."""

    memo: str
    start: int
    stop: int


class KeywordMatch(NamedTuple):
    """A passage with its BM25 score, and the query's terms that it holds."""

    span: Span
    score: float
    matched: frozenset[str]


Vectors = tuple[int, int, bytes, bytes, bytes]  # A passage, its cues, sketch, pooled and tokens.
# From a model, a pooled vector, a count and perhaps the passages to look among, to passages and
# their cosines. Call it inside a read.
Nearest = Callable[[str, bytes, int, Sequence[int] | None], list[tuple[int, float]]]


class Index:
    """The search index in SQLite. `PostgresIndex` overrides what PostgreSQL does differently."""

    _IN_IDS = LISTED
    _HOLDS_TERM = """passage_terms MATCH '"' || replace(:term, '"', '""') || '"' """

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, span: Span, terms: Sequence[str], *, is_standing: bool) -> None:
        """Add a passage with its terms. It has no vector yet."""
        passage = self._db.insert(
            """INSERT INTO passages (memo, start, stop, length)
               SELECT seq, ?, ?, ? FROM memos WHERE id = ?""",
            (span.start, span.stop, len(terms), span.memo),
            "id",
        )
        self._db.run(
            "INSERT INTO passage_terms (rowid, terms, standing) VALUES (?, ?, ?)",
            (passage, " ".join(terms), _STANDING if is_standing else ""),
        )

    def remove(self, ids: Sequence[str]) -> None:
        """Remove the passages of these memos, with their terms and vectors."""
        in_passages = f"IN (SELECT p.id FROM {_PASSAGES} WHERE m.id {LISTED})"
        for rows in ("vectors WHERE passage", "passage_terms WHERE rowid", "passages WHERE id"):
            self._db.run(f"DELETE FROM {rows} {in_passages}", (json.dumps(ids),))
        self._purge_deleted()
        self._db.run("UPDATE index_state SET generation = generation + 1")

    def clear(self) -> None:
        """Empty the index. Call inside a write, then index every memo."""
        self._empty()
        self._db.run(
            "INSERT INTO index_state SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM index_state)"
        )
        self._db.run("UPDATE index_state SET generation = generation + 1")

    def is_intact(self) -> bool:
        """Return whether the index passes the database's own check."""
        try:
            self._db.run("INSERT INTO passage_terms (passage_terms) VALUES ('integrity-check')")
        except (IndexDamaged, UnknownStoreError):
            return False
        except StoreUnavailable:
            pass  # A lock or a full disk says nothing of the index.
        return True

    def finish_copy(self, vectors: Iterable[tuple[int, str, bytes]]) -> None:
        """Finish an index whose tables were filled from another store, given its pooled vectors."""

    def vector_search(self) -> Nearest | None:
        """Return the database's own nearest-neighbour search, if it has one.

        Without one, a search compares the sketches that it holds in memory.
        """
        return None

    def position(self) -> Position:
        """Return how far the store has got."""
        (row,) = self._db.rows(
            """SELECT generation, (SELECT coalesce(max(revision), 0) FROM memos),
                      (SELECT coalesce(max(seq), 0) FROM vectors) FROM index_state"""
        )
        return Position(*row)

    def best_matches(
        self, terms: Sequence[str], filters: Filter, now: int, limit: int
    ) -> list[KeywordMatch]:
        """Return the visible passages that hold any of the terms, best first by BM25."""
        condition, values = visible(filters, now)
        query = " OR ".join(map(_quoted, terms))
        if filters.types and not set(filters.types) & set(TURNS_AND_NOTES):
            query = f"{_quoted(_STANDING)} AND ({query})"
        elif filters.types and set(filters.types) <= set(TURNS_AND_NOTES):
            query = f"({query}) NOT {_quoted(_STANDING)}"
        values |= {"query": query, "limit": limit}
        rows = self._db.rows(
            f"""SELECT p.id, m.id, p.start, p.stop, -bm25(passage_terms, 1, 0) AS score
                FROM passage_terms CROSS JOIN passages p ON p.id = passage_terms.rowid
                CROSS JOIN memos m ON m.seq = p.memo
                WHERE passage_terms MATCH :query AND {condition}
                ORDER BY score DESC, m.trust DESC, m.said_at DESC LIMIT :limit""",
            values,
        )
        found = [row[0] for row in rows]
        passages_with = {term: self._passages_with(term, found) for term in terms} if found else {}
        return [
            KeywordMatch(
                Span(*span), score, frozenset(t for t in terms if passage in passages_with[t])
            )
            for passage, *span, score in rows
        ]

    def _passages_with(self, term: str, passages: Sequence[int]) -> set[int]:
        sql = f"SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? AND +rowid {LISTED}"
        return {row[0] for row in self._db.rows(sql, (_quoted(term), json.dumps(passages)))}

    def count_with(self, term: str, filters: Filter, now: int, most: int) -> int:
        """Count the visible passages that hold a term, and stop at `most`."""
        condition, values = visible(filters, now)
        sql = f"""SELECT count(*) FROM (
                    SELECT 1 FROM passage_terms CROSS JOIN passages p ON p.id = passage_terms.rowid
                    CROSS JOIN memos m ON m.seq = p.memo
                    WHERE {self._HOLDS_TERM} AND {condition} LIMIT :most) AS counted"""
        return int(self._db.value(sql, values | {"term": term, "most": most}))

    def postings(self, term: str, after: int) -> str:
        """Return the ids past `after` of the passages that hold a term.

        They are joined by commas, so that they come from the database as one value.
        """
        sql = "SELECT group_concat(rowid) FROM passage_terms(?) WHERE rowid > ?"
        return self._db.value(sql, (_quoted(term), after)) or ""

    def visible_passages(self, filters: Filter, now: int) -> str:
        """Return the id of every passage that the filter lets through, joined by commas."""
        condition, values = visible(filters, now)
        sql = f"SELECT {self._concat('p.id', ',')} FROM {_PASSAGES} WHERE {condition}"
        return self._db.value(sql, values) or ""

    def recheck(
        self, filters: Filter, now: int, revision: int, then: int
    ) -> list[tuple[int, bool]]:
        """Return whether each passage is visible, for those that may have changed.

        Those are the ones written after `revision`, and the ones whose validity began or ended
        since `then`.
        """
        condition, values = visible(filters, now)
        return self._db.rows(
            f"""SELECT p.id, coalesce({condition}, false) FROM {_PASSAGES} WHERE m.seq IN (
                    SELECT seq FROM memos WHERE revision > :revision
                    UNION ALL SELECT seq FROM memos WHERE valid_from BETWEEN :then AND :now
                    UNION ALL SELECT seq FROM memos WHERE valid_to BETWEEN :then AND :now)""",
            {**values, "revision": revision, "then": then},
        )

    def traits(
        self, after: int, limit: int
    ) -> list[tuple[int, int, int, int, str | None, str | None]]:
        """Return the passages past `after`: id, memo, length, time said, conversation, speaker."""
        return self._db.rows(
            f"""SELECT p.id, m.seq, p.length, m.said_at,
                   CASE WHEN m.type = 'turn' THEN m.namespace || ' ' || coalesce(m.project, '')
                       || ' ' || json_extract(m.metadata, '$.sessionId') END,
                   {_SPEAKER}
               FROM passages p CROSS JOIN memos m ON m.seq = p.memo
               WHERE p.id > ? ORDER BY p.id LIMIT ?""",
            (after, limit),
        )

    def sketches(self, model: str, after: int, limit: int) -> list[tuple[int, int, int, bytes]]:
        """Return the vectors past number `after`: number, passage, cues and sketch.

        A sketch is the sign bits of the pooled vector.
        """
        return self._db.rows(
            """SELECT seq, passage, cues, sketch FROM vectors
               WHERE seq > ? AND +model = ? ORDER BY seq LIMIT ?""",
            (after, model, limit),
        )

    def candidates(
        self, model: str, passages: Sequence[int]
    ) -> list[tuple[int, str, int, int, float, bytes | None, bytes | None]]:
        """Return these passages in order of id: id, span, trust, pooled vector and token bits."""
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
            f"""SELECT p.id, m.content, p.start, p.stop, {_SPEAKER},
                    CASE WHEN p.start > 0 THEN '' ELSE trim(m.context || ' ' || coalesce(
                        (SELECT {self._concat("value", " ")} FROM json_each(m.tags)), '')) END
                FROM {_PASSAGES} WHERE p.id {self._IN_IDS} AND {_UNEMBEDDED}""",
            (json.dumps(passages), model),
        )
        return [
            (passage, f"{text[start:stop]}\n{labels}".strip(), speaker)
            for passage, text, start, stop, speaker, labels in rows
        ]

    def terms(self, after: int, last: int) -> str:
        """Return all the terms of a range of passages, joined by spaces."""
        joined = self._concat("terms", " ")
        sql = f"SELECT {joined} FROM passage_terms WHERE rowid > ? AND rowid <= ?"
        return self._db.value(sql, (after, last)) or ""

    def memo_ids(self, passages: Sequence[int]) -> dict[int, str]:
        """Return the id of each passage's memo."""
        sql = f"""SELECT p.id, m.id FROM passages p CROSS JOIN memos m ON m.seq = p.memo
                  WHERE p.id {self._IN_IDS}"""
        return dict(self._db.rows(sql, (json.dumps(passages),)))

    def put_vectors(self, model: str, rows: Sequence[Vectors]) -> None:
        """Store cues, sketch, pooled vector and token bits, in place of another model's."""
        if not rows:
            return
        with self._db.writing(durable=False):
            for passage, *vectors in rows:
                self._db.run("DELETE FROM vectors WHERE passage = ?", (passage,))
                # A passage may have been erased while it was being embedded.
                self._db.run(
                    """INSERT INTO vectors (model, passage, cues, sketch, pooled, tokens)
                       SELECT ?, id, ?, ?, ?, ? FROM passages WHERE id = ?""",
                    (model, *vectors, passage),
                )

    def _empty(self) -> None:
        """Delete every row of the index, and create any table or index that is missing."""
        from memokeep.store.migrations import current_schema

        self._db.run("DROP TABLE IF EXISTS passage_terms")
        present = {name for (name,) in self._db.rows("SELECT name FROM sqlite_master")}
        for name, statement in current_schema().items():
            if name not in present and (name in TABLES or statement.startswith("CREATE INDEX")):
                self._db.run(statement)
        # These stay, so that no passage's id is used again while a search still holds it.
        self._db.run("DELETE FROM vectors")
        self._db.run("DELETE FROM passages")

    def _purge_deleted(self) -> None:
        """Merge the segments of FTS5, which until then keeps a deleted row's words."""
        self._db.run("INSERT INTO passage_terms (passage_terms) VALUES ('optimize')")

    def _concat(self, column: str, separator: str) -> str:
        return f"group_concat({column}, '{separator}')"


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
