"""The notes in a folder, less what its ignore files leave out."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pathspec import GitIgnoreSpec

from memokeep.actions.caller import Caller
from memokeep.actions.transfer import import_notes
from memokeep.actions.transfer.import_notes import Document
from memokeep.errors import Refused
from memokeep.git.checkout import checkout_of
from memokeep.sources import markdown
from memokeep.sources.rows import Row
from memokeep.system import files

_IGNORE_FILES = (".gitignore", ".ignore", ".memokeepignore")
_NEVER = ("node_modules", "__pycache__", "site-packages")
_RETRY_SECONDS = 2
_Rules = list[tuple[str, GitIgnoreSpec]]


class Folder:
    """Each look yields only what has changed since the last."""

    def __init__(self, path: str, *, everywhere: bool) -> None:
        self.path = os.path.realpath(path)
        self._everywhere = everywhere
        self._seen: dict[str, tuple[int, int, int]] = {}
        self._is_behind = False

    def look(self, caller: Caller) -> Iterator[Row]:
        if not os.path.isdir(self.path):  # An unplugged drive has not deleted its notes.
            raise Refused(f"There is no folder at {self.path}. Give a folder of notes.")
        before, self._seen = self._seen, {}
        name_of = import_notes.path_namer(caller, everywhere=self._everywhere)
        root = name_of(self.path)
        unread: list[str] = []
        for path in _walk(self.path, _inherited(self.path), unread):
            with suppress(FileNotFoundError):
                found = os.stat(path)
                self._seen[path] = (found.st_mtime_ns, found.st_ctime_ns, found.st_size)
                if self._seen[path] != before.get(path):
                    yield Row(0, markdown.read(path, root), file=path)
        for path in unread:
            yield Row(0, Refused("It cannot be listed. Check its permissions."), file=path)
        top = checkout_of(caller.folder).top
        present = set(map(name_of, self._seen))
        for name, its_root in set(import_notes.imported_files(caller, everywhere=self._everywhere)):
            path = os.path.join(top, name)
            is_within = path.startswith(os.path.join(self.path, ""))
            is_unknown = name in present or path.startswith(tuple(f"{each}/" for each in unread))
            # A file that is ignored here may have been asked for by name, or from another root.
            if is_within and not is_unknown and (its_root == root or not os.path.exists(path)):
                yield Row(0, Document(path), file=path)

    def look_again(self) -> None:
        """What the last look yielded was not all stored."""
        self._seen, self._is_behind = {}, True

    def changes(self) -> Iterator[None]:
        """Yields whenever a look is due. A folder that is away is waited for."""
        from watchfiles import Change, watch

        while True:
            self._is_behind = True  # Files may have changed before the watching began.
            with suppress(FileNotFoundError):
                inode = os.stat(self.path).st_ino
                for changed in watch(
                    self.path,
                    watch_filter=lambda _, path: self._concerns(path),
                    rust_timeout=_RETRY_SECONDS * 1000,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                ):
                    if os.stat(self.path).st_ino != inode or (Change.deleted, self.path) in changed:
                        break
                    if changed or self._is_behind:
                        self._is_behind = False
                        yield
            time.sleep(_RETRY_SECONDS)

    def _concerns(self, path: str) -> bool:
        """Whether a change there could alter the next look."""
        *above, name = os.path.relpath(path, self.path).split("/")
        return not any(map(_is_hidden, above)) and (
            _is_note(name) or name in _IGNORE_FILES or not os.path.isfile(path)
        )


def _walk(folder: str, rules: _Rules, unread: list[str]) -> Iterator[str]:
    """Links are not followed, so nothing outside the folder is read."""
    rules = [*rules, *_rules_in(folder)]
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        unread.append(folder)
        return
    for entry in (each for each in entries if not _is_hidden(each.name)):
        if entry.is_dir(follow_symlinks=False):
            if not _is_ignored(entry.path + "/", rules):
                yield from _walk(entry.path, rules, unread)
        elif (
            entry.is_file(follow_symlinks=False)
            and _is_note(entry.name)
            and not _is_ignored(entry.path, rules)
        ):
            yield entry.path


def _is_note(name: str) -> bool:
    return name.lower().endswith(markdown.SUFFIXES)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _NEVER


def _is_ignored(path: str, rules: _Rules) -> bool:
    """The nearest file that has a say decides, as in git."""
    says = (spec.check_file(path.removeprefix(base)).include for base, spec in reversed(rules))
    return next((said for said in says if said is not None), False)


def _inherited(folder: str) -> _Rules:
    """The rules from the top of the repository down. None if they ignore the folder itself."""
    checkout = checkout_of(folder)
    if not checkout.git:
        return []
    rules = _rules_in(checkout.top, (os.path.join(checkout.git, "info", "exclude"),))
    above = checkout.top
    for name in os.path.relpath(folder, above).split("/") if folder != above else ():
        rules += _rules_in(above)
        above = os.path.join(above, name)
        if _is_ignored(above + "/", rules):
            return []
    return rules


def _rules_in(folder: str, names: tuple[str, ...] = _IGNORE_FILES) -> _Rules:
    patterns: list[Any] = []
    for name in names:
        with suppress(OSError, UnicodeError):
            for line in files.read_text(os.path.join(folder, name)).splitlines():
                with suppress(ValueError):  # Git passes over a pattern that it cannot read.
                    patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [(os.path.join(folder, ""), GitIgnoreSpec(patterns))] if patterns else []
