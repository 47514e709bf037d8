"""Walks a folder as git would: without hidden files, links, and what its ignore files name."""

import os
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import Any

from pathspec import GitIgnoreSpec

from memokeep.git.checkout import checkout_of, path_within
from memokeep.system import files
from memokeep.system.platform import spelling

IGNORE_FILES = (".gitignore", ".ignore", ".memokeepignore")
_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")
_Rules = list[tuple[str, GitIgnoreSpec]]  # Each folder with its patterns, outermost first.


class Entry(StrEnum):
    """What a walk met. The values of those that it passes over are the words of the report."""

    FILE = "file"
    FOLDER = "folder"
    UNLISTED = "unlisted"  # A folder that cannot be read.
    HIDDEN = "hidden files and folders"
    IGNORED = "files and folders that an ignore file names"
    LINK = "links, which are not followed"


def walk(folder: str) -> Iterator[tuple[str, Entry]]:
    """Yield the path and the kind of everything under a real path, each folder before its files."""
    return _walk(folder, _inherited_rules(folder))


def is_hidden(name: str) -> bool:
    """Tell whether a walk passes over a file or a folder for its name alone."""
    return name.startswith(".") or name in _SKIPPED_FOLDERS


def _walk(folder: str, rules: _Rules) -> Iterator[tuple[str, Entry]]:
    rules = [*rules, *_rules_in(folder)]
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        yield folder, Entry.UNLISTED
        return
    for entry in entries:
        yield entry.path, (kind := _kind(entry, rules))
        if kind is Entry.FOLDER:
            yield from _walk(entry.path, rules)


def _kind(entry: os.DirEntry[str], rules: _Rules) -> Entry:
    is_folder = entry.is_dir(follow_symlinks=False)
    if is_hidden(entry.name):
        return Entry.HIDDEN
    if _is_ignored(entry.path + "/" * is_folder, rules):
        return Entry.IGNORED
    if is_folder and os.path.realpath(entry.path) == entry.path:  # And not Windows' junction.
        return Entry.FOLDER
    return Entry.FILE if entry.is_file(follow_symlinks=False) else Entry.LINK


def _is_ignored(path: str, rules: _Rules) -> bool:
    """Return whether a path is ignored. As in git, the nearest file that matches it decides."""
    for base, spec in reversed(rules):
        is_ignored = spec.check_file(spelling.composed(path.removeprefix(base))).include
        if is_ignored is not None:
            return is_ignored
    return False


def _inherited_rules(folder: str) -> _Rules:
    """Return the rules of the folders above, from the top of the repository down.

    There are none if they ignore the folder itself.
    """
    checkout = checkout_of(folder)
    if not checkout.git:
        return []
    rules = _rules_in(checkout.top, (os.path.join(checkout.git, "info", "exclude"),))
    above = checkout.top
    if folder == above:
        return rules
    for name in path_within(folder, above).split("/"):
        rules += _rules_in(above)
        above = os.path.join(above, name)
        if _is_ignored(above + "/", rules):
            return []
    return rules


def _rules_in(folder: str, names: tuple[str, ...] = IGNORE_FILES) -> _Rules:
    patterns: list[Any] = []
    for name in names:
        with suppress(OSError, UnicodeError):
            for line in files.read_text(os.path.join(folder, name)).splitlines():
                with suppress(ValueError):  # Git passes over a pattern that it cannot read.
                    patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [(os.path.join(folder, ""), GitIgnoreSpec(patterns))] if patterns else []
