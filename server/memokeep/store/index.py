"""The search index: passages and their full-text rows. All of it is derived.

FTS5 keeps no copy of the terms. To delete a row it must be given them again, so they are worked out
from the text, and each passage has a checksum to show that they are the same.
"""

import json
from binascii import crc32
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memokeep.errors import IndexDamaged, StoreUnavailable, UnknownStoreError
from memokeep.memo import TURNS_AND_NOTES, Filter, Memo
from memokeep.store.database import Database
from memokeep.store.filters import visible
from memokeep.store.rows import LISTED, PASSAGES, SPEAKER
from memokeep.store.vectors import Vectors
from memokeep.store.vocabulary import Vocabulary
from memokeep.text import words
from memokeep.text.passages import passages as passages_of

TABLES = ("passages", "passage_terms", "vocabulary", "vectors", "saved_catalog", "index_state")
_STANDING = "\ue000"  # A token to FTS5, and never a term of any text.
_PAGE = 500
_HOLDERS_TRIED = 200  # Passages with a word's stem, among which one may have that very word.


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


class _Terms(NamedTuple):
    """A passage's full-text row, as worked out from its text."""

    passage: int
    terms: list[str]
    standing: str


class Index:
    """The search index in SQLite. `PostgresIndex` overrides what PostgreSQL does differently."""

    _IN_IDS = LISTED
    _HOLDS_TERM = """passage_terms MATCH '"' || replace(:term, '"', '""') || '"' """
    _VECTORS = Vectors

    def __init__(self, db: Database) -> None:
        self._db = db
        self.vectors = self._VECTORS(db)
        self.vocabulary = Vocabulary(db)

    def add(self, memo: Memo) -> None:
        """Add a stored memo's passages with their terms. They have no vectors yet."""
        for start, stop in passages_of(memo.content):
            terms = _terms(memo.content, start, stop, memo.context, memo.tags)
            passage = self._db.insert(
                """INSERT INTO passages (memo, start, stop, length, checksum)
                   SELECT seq, ?, ?, ?, ? FROM memos WHERE id = ?""",
                (start, stop, len(terms), _checksum(" ".join(terms)), memo.id),
                "id",
            )
            self._add_terms(_Terms(passage, terms, _standing(memo.type)))

    def remove(self, ids: Sequence[str]) -> None:
        """Remove the passages of these memos, with their terms and vectors.

        Call it while the memos are still there.
        """
        sql = f"SELECT p.id FROM {PASSAGES} WHERE m.id {LISTED}"
        passages = [passage for (passage,) in self._db.rows(sql, (json.dumps(ids),))]
        are_deleted = self._delete_terms(passages)
        for rows in ("vectors WHERE passage", "passages WHERE id"):
            self._db.run(f"DELETE FROM {rows} {self._IN_IDS}", (json.dumps(passages),))
        if are_deleted:
            self._restore_words(self.vocabulary.remove(passages))
        else:
            self.rebuild_terms()
        self._purge_deleted()
        self.vectors.start_new_generation()

    def clear(self) -> None:
        """Empty the index. Call inside a write, then index every memo."""
        self._empty()
        self._db.run(
            "INSERT INTO index_state SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM index_state)"
        )
        self.vectors.start_new_generation()

    def rebuild_terms(self) -> None:
        """Work out the terms of every passage again. Call inside a write."""
        self._delete_all_terms()
        self._db.run("DELETE FROM vocabulary")
        passages = [passage for (passage,) in self._db.rows("SELECT id FROM passages ORDER BY id")]
        for row, stored in self._terms_of(passages):
            self._add_terms(row)
            if stored != (found := _checksum(" ".join(row.terms))):
                sql = "UPDATE passages SET length = ?, checksum = ? WHERE id = ?"
                self._db.run(sql, (len(row.terms), found, row.passage))

    def is_intact(self) -> bool:
        """Return whether the index passes the database's own check."""
        try:
            self._db.run("INSERT INTO passage_terms (passage_terms) VALUES ('integrity-check')")
        except (IndexDamaged, UnknownStoreError):
            return False
        except StoreUnavailable:
            pass  # A lock or a full disk says nothing of the index.
        return True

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
        memos_only = is_memos_only(filters)
        query = _match(" OR ".join(map(_quoted, terms)), memos_only)
        if filters.types and set(filters.types) <= set(TURNS_AND_NOTES):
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
        passages_with = {
            term: self._matching(_match(_quoted(term), memos_only), found)
            for term in terms
            if found
        }
        return [
            KeywordMatch(
                Span(*span), score, frozenset(t for t in terms if passage in passages_with[t])
            )
            for passage, *span, score in rows
        ]

    def _matching(self, query: str, passages: Sequence[int]) -> set[int]:
        sql = f"SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? AND +rowid {LISTED}"
        return {row[0] for row in self._db.rows(sql, (query, json.dumps(passages)))}

    def count_with(self, term: str, filters: Filter, now: int, most: int) -> int:
        """Count the visible passages that hold a term, and stop at `most`."""
        condition, values = visible(filters, now)
        sql = f"""SELECT count(*) FROM (
                    SELECT 1 FROM passage_terms CROSS JOIN passages p ON p.id = passage_terms.rowid
                    CROSS JOIN memos m ON m.seq = p.memo
                    WHERE {self._HOLDS_TERM} AND {condition} LIMIT :most) AS counted"""
        return int(self._db.value(sql, values | {"term": term, "most": most}))

    def count_anywhere(self, term: str, most: int) -> int:
        """Count the passages of any project or status that hold a term, and stop at `most`."""
        sql = f"""SELECT count(*) FROM (
                    SELECT 1 FROM passage_terms WHERE {self._HOLDS_TERM} LIMIT :most) AS counted"""
        return int(self._db.value(sql, {"term": term, "most": most}))

    def size(self) -> int:
        """Return the highest id of a passage, which is about how many there are."""
        return int(self._db.value("SELECT coalesce(max(id), 0) FROM passages"))

    def postings(self, term: str, after: int, *, memos_only: bool = False) -> str:
        """Return the ids past `after` of the passages that hold a term.

        They are joined by commas, so that they come from the database as one value.
        """
        sql = "SELECT group_concat(rowid) FROM passage_terms(?) WHERE rowid > ?"
        return self._db.value(sql, (_match(_quoted(term), memos_only), after)) or ""

    def visible_passages(self, filters: Filter, now: int) -> str:
        """Return the id of every passage that the filter lets through, joined by commas."""
        condition, values = visible(filters, now)
        sql = f"SELECT {self._concat('p.id', ',')} FROM {PASSAGES} WHERE {condition}"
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
            f"""SELECT p.id, coalesce({condition}, false) FROM {PASSAGES} WHERE m.seq IN (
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
                   {SPEAKER}
               FROM passages p CROSS JOIN memos m ON m.seq = p.memo
               WHERE p.id > ? ORDER BY p.id LIMIT ?""",
            (after, limit),
        )

    def spans(self, passages: Sequence[int]) -> dict[int, Span]:
        """Return the span of each passage."""
        sql = f"""SELECT p.id, m.id, p.start, p.stop FROM passages p
                  CROSS JOIN memos m ON m.seq = p.memo WHERE p.id {self._IN_IDS}"""
        return {key: Span(*span) for key, *span in self._db.rows(sql, (json.dumps(passages),))}

    def _terms_of(self, passages: Sequence[int]) -> Iterator[tuple[_Terms, int]]:
        """Yield each passage's full-text row, with the checksum of the one that was indexed."""
        for at in range(0, len(passages), _PAGE):
            for passage, stored, kind, *source, tags in self._db.rows(
                f"""SELECT p.id, p.checksum, m.type, m.content, p.start, p.stop, m.context, m.tags
                    FROM passages p CROSS JOIN memos m ON m.seq = p.memo
                    WHERE p.id {self._IN_IDS} ORDER BY p.id""",
                (json.dumps(passages[at : at + _PAGE]),),
            ):
                text, start, stop, context = source
                terms = _terms(text, start, stop, context, json.loads(tags))
                yield _Terms(passage, terms, _standing(kind)), stored

    def _add_terms(self, row: _Terms) -> None:
        self._db.run(
            "INSERT INTO passage_terms (rowid, terms, standing) VALUES (?, ?, ?)",
            (row.passage, " ".join(row.terms), row.standing),
        )
        self.vocabulary.add(row.passage, row.terms)

    def _delete_terms(self, passages: Sequence[int]) -> bool:
        """Delete the full-text rows of some passages, and return whether that could be done.

        It cannot if they were indexed with other terms than their text gives now.
        """
        for row, stored in self._terms_of(passages):
            terms = " ".join(row.terms)
            is_indexed = self._db.value(
                "SELECT 1 FROM passage_terms WHERE rowid = ?", (row.passage,)
            )
            if not is_indexed or _checksum(terms) != stored:
                return False
            self._db.run(
                """INSERT INTO passage_terms (passage_terms, rowid, terms, standing)
                   VALUES ('delete', ?, ?, ?)""",
                (row.passage, terms, row.standing),
            )
        return True

    def _delete_all_terms(self) -> None:
        self._db.run("INSERT INTO passage_terms (passage_terms) VALUES ('delete-all')")

    def _restore_words(self, removed: Sequence[str]) -> None:
        """Put back in the vocabulary those of the removed words that another passage holds."""
        sql = f"SELECT rowid FROM passage_terms WHERE {self._HOLDS_TERM} LIMIT {_HOLDERS_TRIED}"
        for word in removed:
            holders = [passage for (passage,) in self._db.rows(sql, {"term": word})]
            for row, _ in self._terms_of(holders):  # The index finds any form of the word.
                if word in row.terms:
                    self.vocabulary.add(row.passage, [word])
                    break

    def _empty(self) -> None:
        """Delete every row of the index, and create any table or index that is missing."""
        from memokeep.store.migrations import current_schema

        self._db.run("DROP TABLE IF EXISTS passage_terms")
        present = {name for (name,) in self._db.rows("SELECT name FROM sqlite_master")}
        for name, statement in current_schema().items():
            if name not in present and (name in TABLES or statement.startswith("CREATE INDEX")):
                self._db.run(statement)
        # These stay, so that no passage's id is used again while a search still holds it.
        for table in ("vectors", "vocabulary", "passages"):
            self._db.run(f"DELETE FROM {table}")

    def _purge_deleted(self) -> None:
        """Merge the segments of FTS5, which until then keeps a deleted row's words."""
        self._db.run("INSERT INTO passage_terms (passage_terms) VALUES ('optimize')")

    def _concat(self, column: str, separator: str) -> str:
        return f"group_concat({column}, '{separator}')"


def _checksum(terms: str) -> int:
    """Return the checksum of a passage's terms, joined by spaces, in 31 bits."""
    return crc32(terms.encode()) >> 1


def _terms(text: str, start: int, stop: int, context: str, tags: Sequence[str]) -> list[str]:
    """Return a passage's terms. A memo's first passage also has those of its context and tags."""
    terms = words.terms(text[start:stop])
    return terms if start else terms + words.terms(" ".join([context, *tags]))


def _standing(kind: str) -> str:
    return "" if kind in TURNS_AND_NOTES else _STANDING


def is_memos_only(filters: Filter) -> bool:
    """Tell whether a filter rules out turns and notes, which the index can then skip."""
    return bool(filters.types) and not set(filters.types) & set(TURNS_AND_NOTES)


def _match(query: str, memos_only: bool) -> str:
    return f"{_quoted(_STANDING)} AND ({query})" if memos_only else query


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
