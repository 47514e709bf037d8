"""Tying a memo to the code it names, and checking at recall that the code still bears it out."""

import os
from enum import StrEnum
from typing import NamedTuple

from memokeep.errors import Refused
from memokeep.git.worktree import Worktree
from memokeep.memo import Anchor, CodeSnapshot, Trigger, TriggerKind
from memokeep.text import code_symbols

_MOST_FILES_READ = 40


class AnchorStatus(StrEnum):
    UNCHANGED = "unchanged"
    MOVED = "moved"
    CHANGED = "changed"
    GONE = "gone"


class AnchorCheck(NamedTuple):
    anchor: Anchor
    status: AnchorStatus
    path: str  # Where it is now, or was last.

    @property
    def is_stale(self) -> bool:
        return self.status in (AnchorStatus.CHANGED, AnchorStatus.GONE)

    @property
    def reason(self) -> str:
        path, symbol, _ = self.anchor
        if self.status is AnchorStatus.MOVED:
            return f"{symbol or path} moved to {self.path}"
        if self.status is AnchorStatus.GONE:
            return f"{symbol} is gone from {path}" if symbol else f"{path} is gone"
        return f"{symbol} in {self.path} has changed"


def take_snapshot(tree: Worktree, text: str, *, searching: bool) -> CodeSnapshot:
    """Without `searching` only paths as written are tried, which is cheap enough for an import."""
    try:
        return _take_snapshot(tree, text, searching)
    except TimeoutError:  # Too large a project to search while someone waits.
        return _take_snapshot(tree, text, searching=False)


def file_triggers(snapshot: CodeSnapshot) -> list[Trigger]:
    return [Trigger(TriggerKind.FILE, anchor.path) for anchor in snapshot.anchors]


def _take_snapshot(tree: Worktree, text: str, searching: bool) -> CodeSnapshot:
    named = [path for name in code_symbols.paths(text) if (path := _file(tree, name, searching))]
    symbols = code_symbols.symbols(text) if named or searching else []
    found = [anchor for symbol in symbols if (anchor := _symbol(tree, symbol, named, searching))]
    plain = [path for path in dict.fromkeys(named) if path not in {anchor.path for anchor in found}]
    found += [Anchor(path, "", code_symbols.digest(tree.text(path) or "")) for path in plain]
    branch = tree.branch if searching else ""
    return CodeSnapshot(branch, branch and tree.commit(), tuple(found))


def refresh_snapshot(tree: Worktree, snapshot: CodeSnapshot) -> CodeSnapshot:
    """The same anchors as the code stands now. One that is gone is let go."""
    try:
        if tree.lacks(snapshot.branch, snapshot.commit):
            return snapshot
        anchors = tuple(
            Anchor(path, anchor.symbol, _digest(tree, path, anchor.symbol) or "")
            for anchor, status, path in check(tree, snapshot)
            if status is not AnchorStatus.GONE
        )
        return CodeSnapshot(tree.branch, tree.branch and tree.commit(), anchors)
    except TimeoutError:
        raise Refused("Searching the project took too long. Try again in a moment.") from None


def check(tree: Worktree, snapshot: CodeSnapshot) -> list[AnchorCheck]:
    return [
        _check_symbol(tree, anchor) if anchor.symbol else _check_file(tree, anchor, snapshot.commit)
        for anchor in snapshot.anchors
    ]


def _file(tree: Worktree, name: str, searching: bool) -> str | None:
    if (path := tree.relative(name)) or not searching:
        return path
    endings = [path for path in tree.paths if path.endswith(f"/{name}")]
    return tree.relative(endings[0]) if len(endings) == 1 else None


def _symbol(tree: Worktree, symbol: str, named: list[str], searching: bool) -> Anchor | None:
    for path in named:
        if digest := _digest(tree, path, symbol):
            return Anchor(path, symbol, digest)
    found = _definitions(tree, symbol) if searching else {}
    anchors = [Anchor(path, symbol, digest) for path, digest in found.items()]
    return anchors[0] if len(anchors) == 1 else None


def _definitions(tree: Worktree, symbol: str) -> dict[str, str]:
    read = ((path, tree.text(path) or "") for path in _code_holding(tree, symbol))
    return {path: found for path, text in read if (found := code_symbols.definition(text, symbol))}


def _code_holding(tree: Worktree, symbol: str) -> list[str]:
    paths = [path for path in tree.holding(symbol) if not path.endswith((".md", ".rst", ".txt"))]
    return paths[:_MOST_FILES_READ]


def _digest(tree: Worktree, path: str, symbol: str) -> str | None:
    text = tree.text(path)
    if text is None:
        return None
    return (
        code_symbols.definition(text, symbol, loosely=True) if symbol else code_symbols.digest(text)
    )


def _check_symbol(tree: Worktree, anchor: Anchor) -> AnchorCheck:
    path, symbol, was = anchor
    if now := _digest(tree, path, symbol):
        return AnchorCheck(
            anchor, AnchorStatus.UNCHANGED if now == was else AnchorStatus.CHANGED, path
        )
    if same := [
        other for other in _code_holding(tree, symbol) if _digest(tree, other, symbol) == was
    ]:
        return AnchorCheck(anchor, AnchorStatus.MOVED, same[0])
    others = list(_definitions(tree, symbol))
    return (
        AnchorCheck(anchor, AnchorStatus.CHANGED, others[0])
        if len(others) == 1
        else AnchorCheck(anchor, AnchorStatus.GONE, path)
    )


def _check_file(tree: Worktree, anchor: Anchor, since: str) -> AnchorCheck:
    """A memo that names only a file says nothing of any line in it, so an edit is no change."""
    if tree.relative(os.path.join(tree.top, anchor.path)):
        return AnchorCheck(anchor, AnchorStatus.UNCHANGED, anchor.path)
    moved = tree.renamed(anchor.path, since) or _same_file(tree, anchor)
    return (
        AnchorCheck(anchor, AnchorStatus.MOVED, moved)
        if moved
        else AnchorCheck(anchor, AnchorStatus.GONE, anchor.path)
    )


def _same_file(tree: Worktree, anchor: Anchor) -> str | None:
    """A file with the same text, for a move that git has not been told of."""
    folder, name = os.path.split(anchor.path)
    alike = [path for path in tree.paths if path.endswith(os.path.splitext(name)[1] or name)]
    alike.sort(key=lambda path: (os.path.basename(path) != name, os.path.dirname(path) != folder))
    same = (path for path in alike[:_MOST_FILES_READ] if _digest(tree, path, "") == anchor.digest)
    return next(same, None) if anchor.digest != code_symbols.digest("") else None
