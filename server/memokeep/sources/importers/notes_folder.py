"""Imports and watches a folder of notes, leaving out what its ignore files name."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from memokeep.actions.caller import Caller
from memokeep.actions.transfer import import_notes
from memokeep.actions.transfer.import_notes import Document
from memokeep.errors import Refused
from memokeep.git.checkout import checkout_of, path_within
from memokeep.sources.importers import claude_instructions, folder_walk, markdown
from memokeep.sources.importers.folder_walk import IGNORE_FILES, Entry
from memokeep.sources.rows import Row, SkippedRow
from memokeep.system.platform import spelling

_RETRY_SECONDS = 2


class NotesFolder:
    """A folder of Markdown and text files. Each scan yields only what changed since the last."""

    def __init__(self, path: str, *, everywhere: bool) -> None:
        self.path = spelling.real(path)
        self._everywhere = everywhere
        self._seen: dict[str, tuple[int, int, int]] = {}
        self._needs_scan = False

    def scan(self, caller: Caller) -> Iterator[Row]:
        """Yield each new or changed file, and an empty document for each that is gone."""
        if not os.path.isdir(self.path):  # An unplugged drive has not deleted its notes.
            raise Refused(f"There is no folder at {self.path}. Give a folder of notes.")
        before, self._seen = self._seen, {}
        name_of = import_notes.path_namer(caller, everywhere=self._everywhere)
        root = name_of(self.path)
        unlisted: list[str] = []
        for path, kind in folder_walk.walk(self.path):
            if kind is Entry.FILE and _is_note(path):
                yield from self._read_if_changed(path, root, before)
            elif kind is Entry.UNLISTED:
                unlisted.append(path)
            elif kind is not Entry.FOLDER and not before:
                yield from _passed_over(path, kind)
        for path in unlisted:
            yield Row(0, Refused("It cannot be listed. Check its permissions."), file=path)
        present = {name_of(path) for path in self._seen}
        for document in self._removed(caller, root, present, unlisted):
            yield Row(0, document, file=document.path)

    def _read_if_changed(self, path: str, root: str, before: Mapping[str, object]) -> Iterator[Row]:
        with suppress(FileNotFoundError):
            stat = os.stat(path)
            self._seen[path] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
            if self._seen[path] != before.get(path):
                loaded_by = claude_instructions.loaded_by(path)
                yield from markdown.read(Document(path, loaded_by=loaded_by, root=root))

    def retry_all(self) -> None:
        """Ask for another scan that yields every file, since the last was not fully stored."""
        self._seen = {}
        self._needs_scan = True

    def changes(self) -> Iterator[None]:
        """Watch the folder for ever, and yield whenever a scan is due.

        If the folder goes missing, wait for it to come back.
        """
        from watchfiles import Change, watch

        while True:
            self._needs_scan = True  # Files may have changed before the watching began.
            with suppress(FileNotFoundError):
                inode = os.stat(self.path).st_ino
                for changed in watch(
                    self.path,
                    watch_filter=lambda _, path: self._is_relevant(path),
                    rust_timeout=_RETRY_SECONDS * 1000,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                ):
                    if os.stat(self.path).st_ino != inode or (Change.deleted, self.path) in changed:
                        break
                    if changed or self._needs_scan:
                        self._needs_scan = False
                        yield
            time.sleep(_RETRY_SECONDS)

    def _removed(
        self, caller: Caller, root: str, present: set[str], unlisted: list[str]
    ) -> Iterator[Document]:
        """Yield an empty document for each file that was imported from here and has left."""
        top = checkout_of(caller.folder).top
        unlisted_prefixes = tuple(os.path.join(folder, "") for folder in unlisted)
        for name, its_root in set(import_notes.imported_files(caller, everywhere=self._everywhere)):
            path = os.path.normpath(os.path.join(top, name))
            is_within = bool(path_within(path, self.path))
            if not is_within or name in present or path.startswith(unlisted_prefixes):
                continue
            # A file that is ignored here may have been asked for by name, or from another root.
            if its_root == root or not os.path.exists(path):
                yield Document(path, name=name)

    def _is_relevant(self, path: str) -> bool:
        """Return whether a change at a path could alter the next scan."""
        *above, name = path_within(path, self.path).split("/")
        return not any(map(folder_walk.is_hidden, above)) and (
            _is_note(name) or name in IGNORE_FILES or not os.path.isfile(path)
        )


def _is_note(name: str) -> bool:
    return name.lower().endswith(markdown.SUFFIXES)


def _passed_over(path: str, kind: Entry) -> Iterator[Row]:
    """Yield the row that reports what a scan leaves out, unless nobody would have expected it."""
    name = os.path.basename(path)
    if name == ".specstory":
        reason = "SpecStory's conversations. To read them, import that folder by name"
    else:
        reason = "files that are not Markdown or text" if kind is Entry.FILE else kind.value
    if name not in (".git", ".DS_Store", *IGNORE_FILES):
        yield Row(0, SkippedRow(reason), file=path)
