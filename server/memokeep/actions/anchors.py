"""Tying a memo to the code it names, and checking at recall that the code still bears it out."""

import os
from enum import StrEnum
from typing import NamedTuple

from memokeep.errors import Refused
from memokeep.memo import Anchor, Grounding, Trigger, TriggerKind
from memokeep.rules import mentions
from memokeep.worktree import Worktree

_MOST_FILES_READ = 40


class Fate(StrEnum):
    UNCHANGED = "unchanged"
    MOVED = "moved"
    CHANGED = "changed"
    GONE = "gone"


class Finding(NamedTuple):
    anchor: Anchor
    fate: Fate
    path: str  # Where it is now, or was last.

    @property
    def is_stale(self) -> bool:
        return self.fate in (Fate.CHANGED, Fate.GONE)

    @property
    def reason(self) -> str:
        path, symbol, _ = self.anchor
        if self.fate is Fate.MOVED:
            return f"{symbol or path} moved to {self.path}"
        if self.fate is Fate.GONE:
            return f"{symbol} is gone from {path}" if symbol else f"{path} is gone"
        return f"{symbol} in {self.path} has changed"


def ground(tree: Worktree, text: str, *, searching: bool) -> Grounding:
    """Without `searching` only paths as written are tried, which is cheap enough for an import."""
    try:
        return _ground(tree, text, searching)
    except TimeoutError:  # Too large a project to search while someone waits.
        return _ground(tree, text, searching=False)


def file_triggers(grounding: Grounding) -> list[Trigger]:
    return [Trigger(TriggerKind.FILE, anchor.path) for anchor in grounding.anchors]


def _ground(tree: Worktree, text: str, searching: bool) -> Grounding:
    named = [path for name in mentions.paths(text) if (path := _file(tree, name, searching))]
    symbols = mentions.symbols(text) if named or searching else []
    found = [anchor for symbol in symbols if (anchor := _symbol(tree, symbol, named, searching))]
    plain = [path for path in dict.fromkeys(named) if path not in {anchor.path for anchor in found}]
    found += [Anchor(path, "", mentions.digest(tree.text(path) or "")) for path in plain]
    branch = tree.branch if searching else ""
    return Grounding(branch, branch and tree.commit(), tuple(found))


def renewed(tree: Worktree, grounding: Grounding) -> Grounding:
    """The same anchors as the code stands now. One that is gone is let go."""
    try:
        if tree.lacks(grounding.branch, grounding.commit):
            return grounding
        anchors = tuple(
            Anchor(path, anchor.symbol, _digest(tree, path, anchor.symbol) or "")
            for anchor, fate, path in check(tree, grounding)
            if fate is not Fate.GONE
        )
        return Grounding(tree.branch, tree.branch and tree.commit(), anchors)
    except TimeoutError:
        raise Refused("Searching the project took too long. Try again in a moment.") from None


def check(tree: Worktree, grounding: Grounding) -> list[Finding]:
    return [
        _check_symbol(tree, anchor)
        if anchor.symbol
        else _check_file(tree, anchor, grounding.commit)
        for anchor in grounding.anchors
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
    return {path: found for path, text in read if (found := mentions.definition(text, symbol))}


def _code_holding(tree: Worktree, symbol: str) -> list[str]:
    paths = [path for path in tree.holding(symbol) if not path.endswith((".md", ".rst", ".txt"))]
    return paths[:_MOST_FILES_READ]


def _digest(tree: Worktree, path: str, symbol: str) -> str | None:
    text = tree.text(path)
    if text is None:
        return None
    return mentions.definition(text, symbol, loosely=True) if symbol else mentions.digest(text)


def _check_symbol(tree: Worktree, anchor: Anchor) -> Finding:
    path, symbol, was = anchor
    if now := _digest(tree, path, symbol):
        return Finding(anchor, Fate.UNCHANGED if now == was else Fate.CHANGED, path)
    if same := [
        other for other in _code_holding(tree, symbol) if _digest(tree, other, symbol) == was
    ]:
        return Finding(anchor, Fate.MOVED, same[0])
    others = list(_definitions(tree, symbol))
    return (
        Finding(anchor, Fate.CHANGED, others[0])
        if len(others) == 1
        else Finding(anchor, Fate.GONE, path)
    )


def _check_file(tree: Worktree, anchor: Anchor, since: str) -> Finding:
    """A memo that names only a file says nothing of any line in it, so an edit is no change."""
    if tree.relative(os.path.join(tree.top, anchor.path)):
        return Finding(anchor, Fate.UNCHANGED, anchor.path)
    moved = tree.renamed(anchor.path, since) or _same_file(tree, anchor)
    return Finding(anchor, Fate.MOVED, moved) if moved else Finding(anchor, Fate.GONE, anchor.path)


def _same_file(tree: Worktree, anchor: Anchor) -> str | None:
    """A file with the same text, for a move that git has not been told of."""
    folder, name = os.path.split(anchor.path)
    alike = [path for path in tree.paths if path.endswith(os.path.splitext(name)[1] or name)]
    alike.sort(key=lambda path: (os.path.basename(path) != name, os.path.dirname(path) != folder))
    same = (path for path in alike[:_MOST_FILES_READ] if _digest(tree, path, "") == anchor.digest)
    return next(same, None) if anchor.digest != mentions.digest("") else None
