"""Anchors a memo to the code that it names, and checks later whether that code has changed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from memokeep.errors import Refused
from memokeep.git.worktree import Worktree
from memokeep.memo import Anchor, CodeSnapshot, Trigger, TriggerKind
from memokeep.text import code_digests, code_symbols
from memokeep.text.code_digests import CannotCheck

_MAX_FILES_READ = 40
_PROSE_EXTENSIONS = (".md", ".rst", ".txt")
_OUT_OF_TIME = "searching the project took too long"
# The digest of a symbol that there was no time to look for. The colon tells older releases that
# they cannot check it.
_NOT_FOUND_YET = "unknown:"


class AnchorStatus(StrEnum):
    """What has become of the code that an anchor names."""

    UNCHANGED = "unchanged"
    MOVED = "moved"
    CHANGED = "changed"
    GONE = "gone"
    NOT_CHECKED = "not checked"


class AnchorCheck(NamedTuple):
    """The result of checking one anchor against the code."""

    anchor: Anchor
    status: AnchorStatus
    path: str  # Where it is now, or was last.
    obstacle: str = ""  # Why it was not checked.

    @property
    def is_stale(self) -> bool:
        """Return whether the memo may no longer be true. Code that only moved still holds."""
        return self.status in (AnchorStatus.CHANGED, AnchorStatus.GONE)

    @property
    def is_checked(self) -> bool:
        """Return whether the check was finished. If not, the code may or may not have changed."""
        return self.status is not AnchorStatus.NOT_CHECKED

    @property
    def reason(self) -> str:
        """Return what happened, in words, for an anchor that is not unchanged."""
        path, symbol, _ = self.anchor
        if not self.is_checked:
            return self.obstacle
        if self.status is AnchorStatus.MOVED:
            return f"{symbol or path} moved to {self.path}"
        if self.status is AnchorStatus.GONE:
            return f"{symbol} is gone from {path}" if symbol else f"{path} is gone"
        return f"{symbol} in {self.path} has changed"


def take_snapshot(tree: Worktree, text: str, *, searching: bool) -> CodeSnapshot:
    """Return anchors for the files and symbols that a text names, with the branch and commit.

    Without `searching` only paths as written are tried, which is cheap enough for an import.
    A symbol that there is no time to look for gets an anchor without a path, which is shown as not
    checked until the memo is confirmed.
    """
    try:
        return _take_snapshot(tree, text, searching)
    except TimeoutError:  # Too large a project to search while someone waits.
        found = _take_snapshot(tree, text, searching=False).anchors
        anchored = {anchor.symbol for anchor in found}
        rest = [symbol for symbol in code_symbols.symbols(text) if symbol not in anchored]
        return CodeSnapshot("", "", (*found, *(Anchor("", each, _NOT_FOUND_YET) for each in rest)))


def file_triggers(snapshot: CodeSnapshot) -> list[Trigger]:
    """Return a trigger for the file of each anchor."""
    return [Trigger(TriggerKind.FILE, anchor.path) for anchor in snapshot.anchors if anchor.path]


def snapshot_after_rewording(old: CodeSnapshot, new: CodeSnapshot, text: str) -> CodeSnapshot:
    """Return the snapshot for a new version that only rewords a memo, so that a stale one stays so.

    `new` was taken of `text`, the new wording. What both versions name keeps its old digest. That
    includes code that has gone, which `new` cannot hold, for as long as `text` names it.
    """
    now_at = {anchor.symbol: anchor.path for anchor in new.anchors if anchor.symbol}
    symbols = code_symbols.symbols(text)
    kept = []
    for anchor in old.anchors:
        if anchor.symbol in symbols:
            kept.append(anchor._replace(path=now_at.get(anchor.symbol) or anchor.path))
        elif not anchor.symbol and any(_names(p, anchor.path) for p in code_symbols.paths(text)):
            kept.append(anchor)
    # A file needs no anchor of its own beside one for a symbol in it.
    covered = {(anchor.path, symbol) for anchor in kept for symbol in (anchor.symbol, "")}
    covered |= {("", anchor.symbol) for anchor in kept}
    added = [anchor for anchor in new.anchors if (anchor.path, anchor.symbol) not in covered]
    return (old if old.branch or kept else new)._replace(anchors=(*kept, *added))


def refresh_snapshot(tree: Worktree, snapshot: CodeSnapshot) -> CodeSnapshot:
    """Return the same anchors as the code stands now.

    One that is gone is dropped, and one whose code cannot be read is kept as it is.
    """
    try:
        if tree.lacks(snapshot.branch, snapshot.commit):
            return snapshot
        (checks,) = check(tree, [snapshot])
        anchors: list[Anchor] = []
        for anchor, status, path, obstacle in checks:
            if obstacle == _OUT_OF_TIME:
                raise TimeoutError
            if not path:
                anchors += filter(None, [_only_definition(tree, anchor.symbol, "")])
            elif status is not AnchorStatus.GONE:
                digest = _digest(tree, path, anchor.symbol, code_digests.owner_in(anchor.digest))
                anchors.append(Anchor(path, anchor.symbol, digest or anchor.digest))
        return _on_branch(tree, anchors)
    except TimeoutError:
        raise Refused("Searching the project took too long. Try again in a moment.") from None


def check(tree: Worktree, snapshots: Sequence[CodeSnapshot]) -> list[list[AnchorCheck]]:
    """Check the anchors of each snapshot against the code. Every anchor gets a result.

    Code that is where it was is checked first, and the rest is looked for in one search. So a
    large project costs only the results that depend on searching it.
    """
    pairs = [(anchor, snapshot.commit) for snapshot in snapshots for anchor in snapshot.anchors]
    in_place = {pair: _check_in_place(tree, *pair) for pair in dict.fromkeys(pairs)}
    with suppress(TimeoutError):
        tree.search(a.symbol for (a, _), found in in_place.items() if a.symbol and not found)
    return [
        [in_place[anchor, commit] or _look_for(tree, anchor, commit) for anchor in anchors]
        for _, commit, anchors in snapshots
    ]


def not_checked(snapshot: CodeSnapshot, obstacle: str = _OUT_OF_TIME) -> list[AnchorCheck]:
    """Return the results for a snapshot that could not be checked at all."""
    return [_unfinished(anchor, obstacle) for anchor in snapshot.anchors]


def _names(written: str, path: str) -> bool:
    """Return whether a path from a text can mean this one, in short or from the root."""
    written, path = f"/{written.removeprefix('./').lstrip('/')}", f"/{path}"
    return path.endswith(written) or written.endswith(path)


def _take_snapshot(tree: Worktree, text: str, searching: bool) -> CodeSnapshot:
    files = [_find_file(tree, name, searching) for name in code_symbols.paths(text)]
    named = list(dict.fromkeys(path for path in files if path))
    symbols = code_symbols.symbols(text) if named or searching else []
    owners = {symbol: code_symbols.owner(text, symbol) for symbol in symbols}
    found = {symbol: _in_named_file(tree, symbol, owners[symbol], named) for symbol in symbols}
    if searching:
        missing = [symbol for symbol in symbols if not found[symbol]]
        tree.search(missing)
        found |= {symbol: _only_definition(tree, symbol, owners[symbol]) for symbol in missing}
    anchors = [anchor for anchor in found.values() if anchor]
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


def _in_named_file(tree: Worktree, symbol: str, owner: str, named: list[str]) -> Anchor | None:
    for path in named:
        if digest := _digest(tree, path, symbol, owner):
            return Anchor(path, symbol, digest)
    return None


def _only_definition(tree: Worktree, symbol: str, owner: str) -> Anchor | None:
    """Anchor a symbol in the only file that defines it, or the only one where `owner` does."""
    found: list[Anchor] = []
    for path, source in islice(_code_containing(tree, symbol), _MAX_FILES_READ):
        if len(found) > 1 and not (owner and owner in source):
            continue  # It could not settle which is meant.
        if digest := code_digests.of_definition(path, source, symbol, owner=owner):
            found.append(Anchor(path, symbol, digest))
    found = [anchor for anchor in found if code_digests.owner_in(anchor.digest)] or found
    return found[0] if len(found) == 1 else None


def _code_containing(tree: Worktree, symbol: str) -> Iterator[tuple[str, str]]:
    """Yield the path and text of files that mention a symbol, for as long as there is time.

    Those that seem to define it come first, as any number of files may only use it.
    """
    others = []
    for path in tree.containing(symbol):
        tree.seconds_left()
        if not path.endswith(_PROSE_EXTENSIONS):
            source = tree.text(path) or ""
            if code_digests.seems_defined(source, symbol):
                yield path, source
            else:
                others.append(path)
    for path in others:
        tree.seconds_left()
        yield path, tree.text(path) or ""


def _digest(tree: Worktree, path: str, symbol: str, owner: str = "") -> str | None:
    """Return a new digest of a symbol in a file, or of the whole file if `symbol` is empty."""
    source = tree.text(path)
    if source is None:
        return None
    if symbol:
        return code_digests.of_definition(path, source, symbol, owner=owner, loosely=True)
    return code_digests.of_text(source)


def _unfinished(anchor: Anchor, obstacle: str) -> AnchorCheck:
    return AnchorCheck(anchor, AnchorStatus.NOT_CHECKED, anchor.path, obstacle)


def _check_in_place(tree: Worktree, anchor: Anchor, since: str) -> AnchorCheck | None:
    """Check an anchor against its own file. Return None if its code is no longer there.

    A memo that names only a file says nothing of any line in it, so an edit is no change.
    """
    path = anchor.path
    if anchor.digest == _NOT_FOUND_YET:
        return _unfinished(anchor, f"there was no time to find {anchor.symbol} when this was saved")
    if not anchor.symbol:
        is_there = tree.relative(os.path.join(tree.top, path))
        return AnchorCheck(anchor, AnchorStatus.UNCHANGED, path) if is_there else None
    try:
        source = tree.text(path)
        if source == "" and os.path.getsize(os.path.join(tree.top, path)):
            raise CannotCheck(f"{path} is too large or cannot be read")
        is_same = _is_same(tree, anchor, since, path, source or "")
    except CannotCheck as error:
        return _unfinished(anchor, str(error))
    except TimeoutError:
        return _unfinished(anchor, _OUT_OF_TIME)
    if is_same is None:
        return None
    return AnchorCheck(anchor, AnchorStatus.UNCHANGED if is_same else AnchorStatus.CHANGED, path)


def _is_same(tree: Worktree, anchor: Anchor, since: str, path: str, source: str) -> bool | None:
    """Return whether a file defines a symbol as it was anchored, or None if it does not define it.

    A rough digest misses some edits and takes some comments for edits. So where the commit has the
    code that it was made from, that is parsed and compared too.
    """
    _, symbol, stored = anchor
    current = code_digests.recompute(stored, path, source, symbol)
    if current is None or not code_digests.is_rough(stored, path):
        return None if current is None else current == stored
    committed, when_parsed = tree.text_at(since, anchor.path), None
    if committed == source:
        when_parsed = True if current == stored else None
    elif committed:
        with suppress(CannotCheck):
            if code_digests.recompute(stored, path, committed, symbol) == stored:
                when_parsed = code_digests.is_same_when_parsed(path, committed, source, symbol)
    if when_parsed or current != stored:
        return bool(when_parsed)
    # An edit that only the parser sees may be older than the memo, and just not committed by then.
    if when_parsed is False or code_digests.misses_a_part(stored, path, source, symbol):
        raise CannotCheck(f"{symbol} in {path} may have changed in a way that its anchor misses")
    return True


def _look_for(tree: Worktree, anchor: Anchor, since: str) -> AnchorCheck:
    """Check an anchor whose code is not where it was."""
    try:
        if found := (_look_for_symbol if anchor.symbol else _look_for_file)(tree, anchor, since):
            return found
        if tree.is_out_of_sight(anchor.path):
            raise CannotCheck(f"{anchor.path} is not checked out or cannot be read")
        if not tree.is_searched_in_full:
            raise CannotCheck("the project is too large to search without git")
    except CannotCheck as error:
        return _unfinished(anchor, str(error))
    except TimeoutError:
        return _unfinished(anchor, _OUT_OF_TIME)
    return AnchorCheck(anchor, AnchorStatus.GONE, anchor.path)


def _look_for_symbol(tree: Worktree, anchor: Anchor, since: str) -> AnchorCheck | None:
    for path, source in _code_containing(tree, anchor.symbol):
        if _is_same(tree, anchor, since, path, source):
            return AnchorCheck(anchor, AnchorStatus.MOVED, path)
    elsewhere = _only_definition(tree, anchor.symbol, code_digests.owner_in(anchor.digest))
    return AnchorCheck(anchor, AnchorStatus.CHANGED, elsewhere.path) if elsewhere else None


def _look_for_file(tree: Worktree, anchor: Anchor, since: str) -> AnchorCheck | None:
    moved = tree.renamed(anchor.path, since) or _same_file(tree, anchor)
    return AnchorCheck(anchor, AnchorStatus.MOVED, moved) if moved else None


def _same_file(tree: Worktree, anchor: Anchor) -> str | None:
    """Find a file with the same text, for a move that git has not been told of."""
    if anchor.digest == code_digests.of_text(""):
        return None  # All empty files are alike.
    folder, name = os.path.split(anchor.path)
    alike = [path for path in tree.paths if path.endswith(os.path.splitext(name)[1] or name)]
    alike.sort(key=lambda path: (os.path.basename(path) != name, os.path.dirname(path) != folder))
    same = (path for path in alike[:_MAX_FILES_READ] if _digest(tree, path, "") == anchor.digest)
    return next(same, None)
