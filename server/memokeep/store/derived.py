"""Checks and clears what is derived from memos and their states, for `memokeep doctor`."""

from memokeep.store import Store
from memokeep.store.index import TABLES
from memokeep.store.rows import STATE

_LAST_STATE = "(SELECT max(seq) FROM states WHERE memo = memos.id)"
_UNINDEXED = "NOT EXISTS (SELECT 1 FROM passages WHERE memo = m.seq)"
_CHECKS = {
    "memos are not in the search index": f"""
        SELECT count(*) FROM memos m WHERE {_UNINDEXED}""",
    "passages have no full-text row": """
        SELECT count(*) FROM passages t
        WHERE NOT EXISTS (SELECT 1 FROM passage_terms WHERE rowid = t.id)""",
    "passages belong to no memo": """
        SELECT count(*) FROM passages t
        WHERE NOT EXISTS (SELECT 1 FROM memos WHERE seq = t.memo)""",
    "full-text rows belong to no passage": """
        SELECT count(*) FROM passage_terms t
        WHERE NOT EXISTS (SELECT 1 FROM passages WHERE id = t.rowid)""",
    "vectors belong to no passage": """
        SELECT count(*) FROM vectors t
        WHERE NOT EXISTS (SELECT 1 FROM passages WHERE id = t.passage)""",
    "vectors are malformed": """
        SELECT count(*) FROM vectors WHERE length(sketch) = 0
            OR length(pooled) > 0 AND length(sketch) != (length(pooled) + 63) / 64 * 8
            OR length(tokens) % length(sketch) != 0""",
    "memos are not in the state that their history ends in": f"""
        SELECT count(*) FROM (SELECT id, revision, {STATE} FROM memos EXCEPT
            SELECT memo, seq, {STATE} FROM states
            WHERE seq IN (SELECT max(seq) FROM states GROUP BY memo)) AS odd""",
}


def faults(store: Store) -> list[str]:
    """Describe what is wrong with the search index, or with a memo's copy of its last state."""
    if missing := [table for table in TABLES if not store.db.columns(table)]:
        return [f"The table {missing[0]} is missing"]
    with store.reading():
        counts = {fault: store.db.value(sql) for fault, sql in _CHECKS.items()}
    found = [f"{count:,} {fault}" for fault, count in counts.items() if count]
    return found if store.index.is_intact() else [*found, "The search index is damaged"]


def clear(store: Store) -> None:
    """Empty the index, and reset each memo to its last state.

    Call inside a write, then index every memo.
    """
    store.index.clear()
    store.db.run(
        f"""UPDATE memos SET (revision, {STATE}) =
                (SELECT seq, {STATE} FROM states WHERE seq = {_LAST_STATE})
            WHERE {_LAST_STATE} IS NOT NULL"""
    )


def unindexed(store: Store) -> list[str]:
    """Return the ids of the memos that are not in the search index, oldest first."""
    sql = f"SELECT id FROM memos m WHERE {_UNINDEXED} ORDER BY seq"
    return [memo_id for (memo_id,) in store.db.rows(sql)]
