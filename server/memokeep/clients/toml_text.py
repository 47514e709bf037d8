"""Edits TOML in place, so that the rest of the text stays as it is."""

from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table

from memokeep.clients.json_text import Keys


def parse(text: str) -> Any:
    """Return the data in a text."""
    return tomlkit.parse(text).unwrap()


def put(text: str, keys: Keys, value: object) -> str:
    """Return the text with a value set."""
    table: Any
    document = table = tomlkit.parse(text)
    for key in keys[:-1]:
        table = table.get(key, {})
    is_inline = isinstance(table, InlineTable)
    if isinstance(value, dict) and keys[-1] not in table and not is_inline:
        return _appended(text, keys, value)
    if isinstance(value, dict) and is_inline:
        entries, value = value, tomlkit.inline_table()
        value.update(entries)
    closing = _closing_comments(table.get(keys[-1]))
    table[keys[-1]] = value
    return _with_comments(text, tomlkit.dumps(document), closing)


def remove(text: str, keys: Keys) -> str:
    """Return the text without an entry, keeping the comments that follow it."""
    table: Any
    document = table = tomlkit.parse(text)
    for key in keys[:-1]:
        table = table[key]
    closing = _closing_comments(table[keys[-1]])
    del table[keys[-1]]
    rest = tomlkit.dumps(document)
    if closing:
        return _with_comments(text, rest, closing)
    return rest.rstrip("\n") + "\n" if rest.strip() else ""


def has_comments(text: str, keys: Keys) -> bool:
    """Return whether there may be a comment within a table."""
    table: Any = tomlkit.parse(text)
    for key in keys:
        table = table[key]
    return isinstance(table, Table) and "#" in table.as_string() + table.trivia.comment


def _appended(text: str, keys: Keys, entries: dict[str, Any]) -> str:
    """Add a new table at the very end, where it separates no comment from its subject."""
    for key in reversed(keys):
        entries = {str(key): entries}
    return (text.removesuffix("\n") + "\n\n" if text else "") + tomlkit.dumps(entries)


def _closing_comments(table: object) -> str:
    """Return the comments at the end of a table.

    They belong to the next table, though tomlkit counts them as part of this one.
    """
    lines = table.as_string().splitlines(keepends=True) if isinstance(table, Table) else []
    closing = ""
    while lines and lines[-1].lstrip()[:1] in ("", "#"):
        closing = lines.pop() + closing
    return closing.lstrip("\n") if closing.strip() else ""


def _with_comments(text: str, rest: str, comments: str) -> str:
    """Put comments that an edit dropped back above what followed them."""
    if not comments or rest.count(comments) >= text.count(comments):
        return rest
    following = text.rpartition(comments)[2]
    at = len(rest) - len(following) if rest.endswith(following) else len(rest)
    return rest[:at] + comments + rest[at:]
