"""Imports the instruction files that Claude Code loads, and its subagents' memory, as notes."""

import os
from collections.abc import Iterable, Iterator

from memokeep import claude_files, claude_setup
from memokeep.actions.transfer.import_notes import Document
from memokeep.claude_files import InstructionFile, Loading
from memokeep.git.checkout import checkout_of, path_within, shown_path
from memokeep.memo import CLAUDE_CODE
from memokeep.sources.importers import folder_walk, markdown
from memokeep.sources.importers.folder_walk import Entry
from memokeep.sources.rows import Row, RowWarning, SkippedRow

_NOT_LOADED = {
    Loading.EXCLUDED: SkippedRow("files that claudeMdExcludes names"),
    Loading.UNAPPROVED: SkippedRow("files outside their project, which you have not approved"),
}
_NOT_PROSE = SkippedRow("included files that are code or data")
_PROSE_SUFFIXES = (".rst", ".adoc", ".org", *markdown.SUFFIXES)
_MOST_ENTRIES = 200_000
_TOO_LARGE = RowWarning("A folder is too large to search all of it for CLAUDE.md files.")


def read(config: str, folders: Iterable[str]) -> Iterator[Row]:
    """Yield the person's own files as global notes, and each project's as notes of that project.

    Worktrees and clones of one project would overwrite each other's notes, so only the first
    copy of a file is taken, and worktrees come last.
    """
    for file in (*claude_files.of_person(config), *_agent_memory(config)):
        yield from _read(file, Document(file.path, everywhere=True))
    seen = set()
    for folder in sorted(filter(os.path.isdir, folders), key=_is_worktree):
        checkout = checkout_of(folder)
        subfolders, is_complete = _subfolders(os.path.realpath(folder))
        if not is_complete:
            yield Row(0, _TOO_LARGE, file=folder)
        found = claude_files.of_project(config, folder, subfolders)
        if (own := os.path.join(folder, ".claude")) != config:
            found += _agent_memory(own)
        for file in found:
            identity = (checkout.remote or checkout.folder, shown_path(file.path, checkout.top))
            if identity not in seen:
                seen.add(identity)
                yield from _read(file, Document(file.path, folder=folder))


def loaded_by(path: str) -> str:
    """Return Claude Code's name if it loads a file with the CLAUDE.md beside it, and else ""."""
    folder = os.path.dirname(os.path.abspath(path))
    if not any(os.path.isfile(os.path.join(folder, name)) for name in claude_files.MAIN_NAMES):
        return ""
    found = claude_files.of_project(claude_setup.config_folder(os.environ), folder)
    loaded = [os.path.realpath(each) for each, loading in found if loading is Loading.AT_START]
    return CLAUDE_CODE if os.path.realpath(path) in loaded else ""


def _read(file: InstructionFile, document: Document) -> Iterator[Row]:
    _, dot, suffix = os.path.basename(file.path).lower().rpartition(".")
    if file.loading in _NOT_LOADED:
        yield Row(0, _NOT_LOADED[file.loading], file=file.path)
    elif dot and dot + suffix not in _PROSE_SUFFIXES:
        yield Row(0, _NOT_PROSE, file=file.path)
    else:
        client = CLAUDE_CODE if file.loading is Loading.AT_START else ""
        yield from markdown.read(document._replace(loaded_by=client))


def _agent_memory(base: str) -> Iterator[InstructionFile]:
    """Yield the files that subagents keep for themselves. As notes, they are in no brief."""
    for kind in ("agent-memory", "agent-memory-local"):
        for name in claude_setup.markdown_files(os.path.join(base, kind)):
            path = os.path.join(base, kind, *name.split("/"))
            is_inside = path_within(os.path.realpath(path), os.path.realpath(os.path.dirname(base)))
            yield InstructionFile(path, Loading.LATER if is_inside else Loading.UNAPPROVED)


def _subfolders(folder: str) -> tuple[list[str], bool]:
    """List a project's folders, and tell whether that is all. Hidden and ignored ones count, but
    not those within them.

    The home folder is not searched, since macOS would ask for leave to open much of it.
    """
    if claude_setup.holds_home(folder):
        return [], True
    found: list[str] = []
    for count, (path, kind) in enumerate(folder_walk.walk(folder)):
        if count == _MOST_ENTRIES:
            return found, False
        if kind is Entry.FOLDER or (kind in (Entry.HIDDEN, Entry.IGNORED) and _is_own_folder(path)):
            found.append(path)
    return found, True


def _is_own_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _is_worktree(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, ".git"))
