"""Candidates from PostgreSQL's full-text index and from pgvector's HNSW."""

import struct
from collections.abc import Iterable, Sequence

from memokeep.memo import Filter
from memokeep.store.filters import visible
from memokeep.store.index import Index, KeywordMatch, Nearest, Span, Vectors

_WIDEST_INDEXED = 4000  # pgvector's limit. Wider vectors are compared one by one.
_WIDEST_SEARCH = 1000
_USUAL_LENGTH = 20.0  # Terms in a passage, for BM25.


class PostgresIndex(Index):
    """The search index in PostgreSQL, which also keeps each pooled vector for pgvector."""

    _IN_IDS = "= ANY (translate(?, '[]', '{}')::bigint[])"
    _HOLDS_TERM = "lexemes @@ sought(:term)"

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

    def postings(self, term: str, after: int) -> str:
        sql = """SELECT string_agg(rowid::text, ',' ORDER BY rowid) FROM passage_terms
                 WHERE lexemes @@ sought(?) AND rowid > ?"""
        return self._db.value(sql, (term, after)) or ""

    def vector_search(self) -> Nearest:
        return self._nearest

    def _nearest(
        self, model: str, pooled: bytes, count: int, among: Sequence[int] | None
    ) -> list[tuple[int, float]]:
        width = len(pooled) // 2
        values = {"point": _halfvec(pooled), "model": model, "count": count}
        # Without the cast, the index is not used and the answer is exact.
        distance, narrowing = f"point::halfvec({width}) <#> :point::halfvec({width})", ""
        if among is None:
            self._db.run(f"SET LOCAL hnsw.ef_search = {min(count, _WIDEST_SEARCH)}")
        else:
            distance, narrowing = "point <#> :point::halfvec", "AND passage = ANY (:ids::bigint[])"
            values["ids"] = f"{{{','.join(map(str, among))}}}"
        return self._db.rows(
            f"""SELECT passage, -({distance}) FROM points
                WHERE width = {width} AND model = :model {narrowing}
                ORDER BY {distance} LIMIT :count""",
            values,
        )

    def put_vectors(self, model: str, rows: Sequence[Vectors]) -> None:
        if not rows:
            return
        with self._db.writing(durable=False):
            super().put_vectors(model, rows)
            for passage, _, _, pooled, _ in rows:
                self._db.run(
                    """INSERT INTO points SELECT id, ?, ?, ? FROM passages WHERE id = ?
                       ON CONFLICT (passage) DO UPDATE SET (model, width, point) =
                           (excluded.model, excluded.width, excluded.point)""",
                    (model, len(pooled) // 2, _halfvec(pooled), passage),
                )
            self._ensure_hnsw_index(len(rows[0][3]) // 2)

    def finish_copy(self, vectors: Iterable[tuple[int, str, bytes]]) -> None:
        points = (
            (key, model, len(pooled) // 2, _halfvec(pooled)) for key, model, pooled in vectors
        )
        self._db.fill("points", ("passage", "model", "width", "point"), points)
        self._db.run("SET LOCAL maintenance_work_mem = '512MB'")  # The graph is built in memory.
        for (width,) in self._db.rows("SELECT DISTINCT width FROM points"):
            self._ensure_hnsw_index(width)
        self._db.run("ANALYZE memos, states, changes, passages, passage_terms, vectors, points")

    def is_intact(self) -> bool:
        counts = "SELECT (SELECT count(*) FROM points) = (SELECT count(*) FROM vectors)"
        return bool(self._db.value(counts))

    def _empty(self) -> None:
        self._db.run("TRUNCATE passages, passage_terms, vectors, points")

    def _purge_deleted(self) -> None:
        self._db.run(
            "DELETE FROM points p WHERE NOT EXISTS (SELECT FROM passages WHERE id = p.passage)"
        )

    def _concat(self, column: str, separator: str) -> str:
        return f"string_agg({column}::text, '{separator}')"

    def _ensure_hnsw_index(self, width: int) -> None:
        name = f"points_{width}"
        if width <= _WIDEST_INDEXED and not self._db.value("SELECT to_regclass(?)::text", (name,)):
            self._db.run(
                f"""CREATE INDEX {name} ON points
                    USING hnsw ((point::halfvec({width})) halfvec_ip_ops) WHERE width = {width}"""
            )


def _halfvec(pooled: bytes) -> str:
    """Format a vector of 16-bit floats as pgvector reads it."""
    numbers = struct.unpack(f"{len(pooled) // 2}e", pooled)
    return "[" + ",".join(f"{number:.5g}" for number in numbers) + "]"
