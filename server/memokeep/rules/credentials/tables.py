"""Finds secrets in a Markdown table, where the label is the heading of their column."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memokeep.rules.credentials.languages import PASSWORD_WORD, is_foreign_word
from memokeep.rules.credentials.values import looks_like_key, looks_like_password

# The label ends the heading: "Password policy" and "Token TTL" head facts about a secret.
_PASSWORD = rf"(?i)(?:pass(?:word|wd|phrase|code)s?|(?<![a-z])(?:pass|pwd?)|{PASSWORD_WORD})\Z"
_TOKEN = r"(?i)(?:secret|(?:^|api|access|auth|bot)[ _]?token|(?:api|access|secret)[ _]?key)s?\Z"
_PADDING = " \t\r`*"


class _Column(NamedTuple):
    kind: str
    is_secret: Callable[[str], bool]


def tabled_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each secret in a column of passwords or tokens."""
    columns: list[_Column | None] = []
    heading, start = "", 0
    for line in text.split("\n"):
        if "|" not in line:
            columns = []
        elif not columns and "-" in line and not line.strip("|:-> \t\r"):
            columns = [_column(cell) for cell, _ in _cells(heading)]
        else:
            for column, (cell, at) in zip(columns, _cells(line), strict=False):
                if column and column.is_secret(cell):
                    yield column.kind, start + at, start + at + len(cell)
        heading, start = line, start + len(line) + 1


def _cells(line: str) -> Iterator[tuple[str, int]]:
    """Yield each cell's content, without markup or a remark in brackets, and where it starts."""
    at = len(line) - len(line.lstrip("> \t").removeprefix("|"))
    for cell in re.split(r"(?<!\\)\|", line[at:]):
        content = cell.lstrip(_PADDING)
        yield content.partition(" (")[0].rstrip(_PADDING), at + len(cell) - len(content)
        at += len(cell) + 1


def _column(heading: str) -> _Column | None:
    if re.search(_PASSWORD, heading[-40:]):
        return _Column("a password", _is_password)
    return _Column("a token", looks_like_key) if re.search(_TOKEN, heading[-40:]) else None


def _is_password(cell: str) -> bool:
    head = cell[:300]
    return head.isascii() and not is_foreign_word(head) and looks_like_password(head)
