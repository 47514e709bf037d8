"""Reads the data files that stand beside the rules.

A file of word lists has `[name]` lines, each followed by its entries. Commas and line breaks
separate the entries, and a line that starts with `#` is a comment. The prompt hook loads some of
these files, and importing a TOML parser would cost it more than reading them all.
"""

import os
from functools import cache


def load(module_file: str, name: str = "words.txt") -> dict[str, frozenset[str]]:
    """Return the word lists of the file beside a module, by name and in the file's order."""
    return _parse(os.path.join(os.path.dirname(module_file), name))


def lines(module_file: str, name: str) -> list[str]:
    """Return the lines of the file beside a module, without comments and blank lines."""
    return _read(os.path.join(os.path.dirname(module_file), name))


def numbers(module_file: str, name: str) -> dict[str, float]:
    """Return the table of a file beside a module, whose lines are a name, a tab and a number."""
    cells = "\t".join(lines(module_file, name)).split("\t")
    return dict(zip(cells[::2], map(float, cells[1::2]), strict=True))


@cache
def _parse(path: str) -> dict[str, frozenset[str]]:
    lists: dict[str, list[str]] = {}
    entries: list[str] = []
    for line in _read(path):
        if line.startswith("["):
            entries = lists.setdefault(line.strip("[]"), [])
        else:
            entries.extend(line.split(", "))
    return {name: frozenset(listed) for name, listed in lists.items()}


def _read(path: str) -> list[str]:
    with open(path, "rb", buffering=0) as file:
        stripped = map(str.rstrip, file.read().decode().split("\n"))
    return [line for line in stripped if line and line[0] != "#"]
