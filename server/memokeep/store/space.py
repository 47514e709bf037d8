"""What takes the space in a SQLite store, and giving free space back to the disk."""

from memokeep.store import Store

# Rewriting the file holds up writers, so it waits until there is much to gain.
_LEAST_FREE_BYTES, _LEAST_FREE_SHARE = 200_000, 0.2
_TEXT = "SELECT sum(length(CAST(content AS BLOB))) FROM memos WHERE type"
_PARTS = {
    "memos": f"{_TEXT} != 'turn'",
    "journal": f"{_TEXT} = 'turn'",
    "vectors": """SELECT
        (SELECT total(length(sketch) + length(pooled) + length(tokens)) FROM vectors)
        + (SELECT total(length(arrays)) FROM saved_catalog)""",
    "keywords": "SELECT sum(length(block)) FROM passage_terms_data",
}


def parts(store: Store) -> dict[str, int]:
    """Return the bytes that each part of a file takes. The last, `other`, is all the rest."""
    with store.reading():
        found = {name: int(store.db.value(sql) or 0) for name, sql in _PARTS.items()}
        return found | {"other": size(store) - sum(found.values())}


def size(store: Store) -> int:
    """Return the bytes that a file takes once its log has been written into it."""
    return _bytes(store, "page_count")


def has_much_free(store: Store) -> bool:
    """Tell whether a good part of the file is unused, as it is after an upgrade."""
    return store.is_file and _bytes(store, "freelist_count") > max(
        _LEAST_FREE_BYTES, _LEAST_FREE_SHARE * size(store)
    )


def shrink(store: Store) -> int:
    """Rewrite the file without its unused space, and return the bytes that this gave back.

    It does nothing while another process is reading.
    """
    if not (store.is_file and store.is_quiet()):
        return 0
    before = size(store)
    store.scrub()
    return max(before - size(store), 0)


def _bytes(store: Store, pages: str) -> int:
    return int(store.db.value(f"PRAGMA {pages}") * store.db.value("PRAGMA page_size"))
