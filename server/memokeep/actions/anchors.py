"""Anchors a memo to the code that it names, and checks later whether that code has changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from memokeep.errors import Refused
from memokeep.git.worktree import Worktree
from memokeep.memo import Anchor, CodeSnapshot, Trigger, TriggerKind
from memokeep.text import code_digests, code_symbols
from memokeep.text.code_digests import CannotCheck

_MAX_FILES_READ = 40
_PROSE_EXTENSIONS = (".md", ".rst", ".txt")


class AnchorStatus(StrEnum):
    """What has become of the code that an anchor names."""

    UNCHANGED = "unchanged"
    MOVED = "moved"
    CHANGED = "changed"
    GONE = "gone"


class AnchorCheck(NamedTuple):
    """The result of checking one anchor against the code."""

    anchor: Anchor
    status: AnchorStatus
    path: str  # Where it is now, or was last.

    @property
    def is_stale(self) -> bool:
        """Return whether the memo may no longer be true. Code that only moved still holds."""
        return self.status in (AnchorStatus.CHANGED, AnchorStatus.GONE)

    @property
    def reason(self) -> str:
        """Return what happened, in words, for an anchor that is not unchanged."""
        path, symbol, _ = self.anchor
        if self.status is AnchorStatus.MOVED:
            return f"{symbol or path} moved to {self.path}"
        if self.status is AnchorStatus.GONE:
            return f"{symbol} is gone from {path}" if symbol else f"{path} is gone"
        return f"{symbol} in {self.path} has changed"


def take_snapshot(tree: Worktree, text: str, *, searching: bool) -> CodeSnapshot:
    """Return anchors for the files and symbols that a text names, with the branch and commit.

    Without `searching` only paths as written are tried, which is cheap enough for an import.
    """
    try:
        return _take_snapshot(tree, text, searching)
    except TimeoutError:  # Too large a project to search while someone waits.
        return _take_snapshot(tree, text, searching=False)


def file_triggers(snapshot: CodeSnapshot) -> list[Trigger]:
    """Return a trigger for the file of each anchor."""
    return [Trigger(TriggerKind.FILE, anchor.path) for anchor in snapshot.anchors]


def refresh_snapshot(tree: Worktree, snapshot: CodeSnapshot) -> CodeSnapshot:
    """Return the same anchors as the code stands now.

    One that is gone is dropped, and one that cannot be checked is kept as it is.
    """
    try:
        if tree.lacks(snapshot.branch, snapshot.commit):
            return snapshot
        checks = {found.anchor: found for found in check(tree, snapshot)}
        anchors = []
        for anchor in snapshot.anchors:
            found = checks.get(anchor)
            if found is None:
                anchors.append(anchor)
            elif found.status is not AnchorStatus.GONE:
                digest = _digest(tree, found.path, anchor.symbol)
                anchors.append(Anchor(found.path, anchor.symbol, digest or anchor.digest))
        return _on_branch(tree, anchors)
    except TimeoutError:
        raise Refused("Searching the project took too long. Try again in a moment.") from None


def check(tree: Worktree, snapshot: CodeSnapshot) -> list[AnchorCheck]:
    """Check each anchor against the code. One that cannot be checked here is left out."""
    checks = []
    for anchor in snapshot.anchors:
        if anchor.symbol:
            with suppress(CannotCheck):
                checks.append(_check_symbol(tree, anchor))
        else:
            checks.append(_check_file(tree, anchor, snapshot.commit))
    return checks


def _take_snapshot(tree: Worktree, text: str, searching: bool) -> CodeSnapshot:
    files = [_find_file(tree, name, searching) for name in code_symbols.paths(text)]
    named = list(dict.fromkeys(path for path in files if path))
    symbols = code_symbols.symbols(text) if named or searching else []
    found = [_find_symbol(tree, symbol, named, searching) for symbol in symbols]
    anchors = [anchor for anchor in found if anchor]
    with_symbols = {anchor.path for anchor in anchors}
    for path in named:
        if path not in with_symbols:
            anchors.append(Anchor(path, "", code_digests.of_text(tree.text(path) or "")))
    return _on_branch(tree, anchors) if searching else CodeSnapshot("", "", tuple(anchors))


def _on_branch(tree: Worktree, anchors: list[Anchor]) -> CodeSnapshot:
    commit = tree.commit() if tree.branch else ""
    return CodeSnapshot(tree.branch, commit, tuple(anchors))


def _find_file(tree: Worktree, name: str, searching: bool) -> str | None:
    """Return the file at that path, or else the only one whose path ends so."""
    path = tree.relative(name)
    if path or not searching:
        return path
    endings = [path for path in tree.paths if path.endswith(f"/{name}")]
    return tree.relative(endings[0]) if len(endings) == 1 else None


def _find_symbol(tree: Worktree, symbol: str, named: list[str], searching: bool) -> Anchor | None:
    """Anchor a symbol in a file that the memo names, or else in the only file that defines it."""
    for path in named:
        if digest := _digest(tree, path, symbol):
            return Anchor(path, symbol, digest)
    return _only_definition(tree, symbol) if searching else None


def _only_definition(tree: Worktree, symbol: str) -> Anchor | None:
    found = None
    for path, source in _code_containing(tree, symbol):
        if digest := code_digests.of_definition(path, source, symbol):
            if found:
                return None
            found = Anchor(path, symbol, digest)
    return found


def _code_containing(tree: Worktree, symbol: str) -> Iterator[tuple[str, str]]:
    """Yield the path and text of files that mention a symbol, for as long as there is time."""
    paths = [path for path in tree.containing(symbol) if not path.endswith(_PROSE_EXTENSIONS)]
    for path in paths[:_MAX_FILES_READ]:
        tree.seconds_left()
        yield path, tree.text(path) or ""


def _digest(tree: Worktree, path: str, symbol: str) -> str | None:
    """Return a new digest of a symbol in a file, or of the whole file if `symbol` is empty."""
    source = tree.text(path)
    if source is None:
        return None
    if symbol:
        return code_digests.of_definition(path, source, symbol, loosely=True)
    return code_digests.of_text(source)


def _check_symbol(tree: Worktree, anchor: Anchor) -> AnchorCheck:
    path, symbol, stored = anchor
    source = tree.text(path)
    if source == "" and os.path.getsize(os.path.join(tree.top, path)):
        raise CannotCheck(path)  # It is too large, or cannot be read.
    if current := code_digests.recompute(stored, path, source or "", symbol):
        status = AnchorStatus.UNCHANGED if current == stored else AnchorStatus.CHANGED
        return AnchorCheck(anchor, status, path)
    for other, source in _code_containing(tree, symbol):
        if code_digests.recompute(stored, other, source, symbol) == stored:
            return AnchorCheck(anchor, AnchorStatus.MOVED, other)
    if elsewhere := _only_definition(tree, symbol):
        return AnchorCheck(anchor, AnchorStatus.CHANGED, elsewhere.path)
    return AnchorCheck(anchor, AnchorStatus.GONE, path)


def _check_file(tree: Worktree, anchor: Anchor, since: str) -> AnchorCheck:
    """Check that a file is still there.

    A memo that names only a file says nothing of any line in it, so an edit is no change.
    """
    if tree.relative(os.path.join(tree.top, anchor.path)):
        return AnchorCheck(anchor, AnchorStatus.UNCHANGED, anchor.path)
    if moved := tree.renamed(anchor.path, since) or _same_file(tree, anchor):
        return AnchorCheck(anchor, AnchorStatus.MOVED, moved)
    return AnchorCheck(anchor, AnchorStatus.GONE, anchor.path)


def _same_file(tree: Worktree, anchor: Anchor) -> str | None:
    """Find a file with the same text, for a move that git has not been told of."""
    if anchor.digest == code_digests.of_text(""):
        return None  # All empty files are alike.
    folder, name = os.path.split(anchor.path)
    alike = [path for path in tree.paths if path.endswith(os.path.splitext(name)[1] or name)]
    alike.sort(key=lambda path: (os.path.basename(path) != name, os.path.dirname(path) != folder))
    same = (path for path in alike[:_MAX_FILES_READ] if _digest(tree, path, "") == anchor.digest)
    return next(same, None)
