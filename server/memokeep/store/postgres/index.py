"""The search index on PostgreSQL's full-text search, which keeps each passage's terms."""

import json
from collections.abc import Sequence

from memokeep.memo import Filter
from memokeep.store.filters import visible
from memokeep.store.index import Index, KeywordMatch, Span
from memokeep.store.postgres.vectors import IN_IDS, PostgresVectors

_USUAL_LENGTH = 20.0  # Terms in a passage, for BM25.


class PostgresIndex(Index):
    """The search index in PostgreSQL."""

    _IN_IDS = IN_IDS
    _HOLDS_TERM = "lexemes @@ sought(:term)"
    _VECTORS = PostgresVectors

    def best_matches(
        self, terms: Sequence[str], filters: Filter, now: int, limit: int
    ) -> list[KeywordMatch]:
        """Return the best visible passages by BM25, with each term counted once in a passage."""
        condition, values = visible(filters, now)
        rows = self._db.rows(
            f"""WITH hits AS MATERIALIZED (
                    SELECT term, t.rowid, count(*) OVER (PARTITION BY term) AS holders
                    FROM unnest(:terms::text[]) term
                    JOIN LATERAL (SELECT rowid FROM passage_terms
                                  WHERE lexemes @@ sought(term) OFFSET 0) t ON true),
                held AS (
                    SELECT rowid, array_agg(term) AS matched, sum(
                        ln(1 + ((SELECT max(id) FROM passages) - holders + 0.5::float8)
                               / (holders + 0.5::float8))) AS rarity
                    FROM hits GROUP BY rowid)
                SELECT m.id, p.start, p.stop, matched,
                    rarity * 2.2 / (1.3 + 0.9 * p.length / {_USUAL_LENGTH}::float8) AS score
                FROM held JOIN passages p ON p.id = held.rowid JOIN memos m ON m.seq = p.memo
                WHERE {condition} ORDER BY score DESC, m.trust DESC, m.said_at DESC LIMIT :limit""",
            values | {"terms": list(terms), "limit": limit},
        )
        return [KeywordMatch(Span(*span), score, frozenset(held)) for *span, held, score in rows]

    def postings(self, term: str, after: int, *, memos_only: bool = False) -> str:
        narrowing = "AND standing != ''" if memos_only else ""
        sql = f"""SELECT string_agg(rowid::text, ',' ORDER BY rowid) FROM passage_terms
                 WHERE lexemes @@ sought(?) AND rowid > ? {narrowing}"""
        return self._db.value(sql, (term, after)) or ""

    def is_intact(self) -> bool:
        return not self._db.value("SELECT passage FROM vectors EXCEPT SELECT passage FROM points")

    def _delete_terms(self, passages: Sequence[int]) -> bool:
        self._db.run(f"DELETE FROM passage_terms WHERE rowid {IN_IDS}", (json.dumps(passages),))
        return True

    def _delete_all_terms(self) -> None:
        self._db.run("DELETE FROM passage_terms")

    def _empty(self) -> None:
        self._db.run("TRUNCATE passages, passage_terms, vocabulary, vectors, points")

    def _purge_deleted(self) -> None:
        self._db.run(
            "DELETE FROM points p WHERE NOT EXISTS (SELECT FROM passages WHERE id = p.passage)"
        )

    def _concat(self, column: str, separator: str) -> str:
        return f"string_agg({column}::text, '{separator}')"
