"""Translates the store's SQL and values for PostgreSQL. The schema adds the functions it lacks."""

import re
from collections.abc import Mapping
from functools import lru_cache

from memokeep.store.database import Values

# Its text cannot hold a NUL, so that is escaped with a code point which is no character.
_ESCAPE = "\ufdd0"
_REWRITES = (
    (r"\bINDEXED BY \w+", ""),  # These three only steer SQLite's planner.
    (r"\bCROSS JOIN\b", "JOIN"),
    (r"(?<=\s)\+(?=[a-z])", ""),
    (r"\bLIKE\b", "ILIKE"),
    ("%", "%%"),
    (r"(?<![:\w]):([a-z_]+)", r"%(\1)s"),
    (r"\?", "%s"),
)


@lru_cache(maxsize=500)
def statement(sql: str) -> str:
    """Rewrite SQLite's SQL for PostgreSQL. No user's text is ever part of `sql`."""
    for pattern, replacement in _REWRITES:
        sql = re.sub(pattern, replacement, sql)
    return sql


def parameters(values: Values) -> Values:
    """Escape each of a statement's parameters."""
    if isinstance(values, Mapping):
        return {name: escape(value) for name, value in values.items()}
    return [escape(value) for value in values]


def escape(value: object) -> object:
    """Return a value as PostgreSQL can store it: text without NULs, and a boolean as a number."""
    if isinstance(value, str):
        return str(value).replace(_ESCAPE, f"{_ESCAPE}1").replace("\0", f"{_ESCAPE}0")
    return int(value) if isinstance(value, bool) else value


def unescape(text: str) -> str:
    """Return text from PostgreSQL as it was before `escape`."""
    if _ESCAPE not in text:
        return text
    return text.replace(f"{_ESCAPE}0", "\0").replace(f"{_ESCAPE}1", _ESCAPE)
