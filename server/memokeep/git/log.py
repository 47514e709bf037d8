"""Reads commits from a repository's log."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.errors import Refused
from memokeep.git.checkout import run_git

_SECONDS, _HOOK_SECONDS = 60, 0.5
_PAGE = 2000
_HASHES_PER_CALL = 200
# A partial clone would otherwise fetch what it lacks, and a user's settings could run gpg.
_LOG = ("-c", "protocol.allow=never", "log", "-z", "--no-show-signature", "--encoding=UTF-8")


class Commit(NamedTuple):
    """One commit, without its changes."""

    hash: str
    at: int  # When it was written, which a rebase does not change.
    author: str
    message: str


def head(top: str) -> str:
    """Return the hash of the commit that is checked out, or "" if there is none."""
    return (
        run_git(["-C", top, "rev-parse", "--verify", "--quiet", "HEAD"], _SECONDS) or ""
    ).strip()


def commits(top: str, tip: str, most: int) -> Iterator[Commit]:
    """Yield up to `most` commits that lead to `tip`, newest first and without merges."""
    for skip in range(0, most, _PAGE):
        page = ("--no-merges", f"--skip={skip}", f"--max-count={_PAGE}")
        records = _git(top, *_LOG, *page, "--format=%H%n%at%n%an%n%B", tip, "--").split("\0")[:-1]
        for record in records:
            commit_hash, seconds, author, message = record.split("\n", 3)
            at = int(seconds) * clock.SECOND if seconds.isdecimal() else 0
            yield Commit(commit_hash, at, author, message)
        if len(records) < _PAGE:
            return


def changed_files(top: str, hashes: Sequence[str]) -> dict[str, list[str]]:
    """Return the paths that each of some commits changed, from the top of the repository."""
    found: dict[str, list[str]] = {}
    for batch in _batches(hashes):
        listing = ("--no-walk", "--name-only", "--no-renames", "--format=%x00%H")
        # Without the trees, as in a treeless clone, the messages are still worth having.
        listed = run_git(["-C", top, *_LOG, *listing, *batch, "--"], _SECONDS) or ""
        for record in listed[1:].split("\0\0") if listed else ():
            commit_hash, *paths = record.split("\0")
            found[commit_hash] = [path.removeprefix("\n") for path in paths if path]
    return found


def abandoned(top: str, hashes: Sequence[str]) -> set[str]:
    """Return those of some commits that are here, and that no branch or tag leads to any more."""
    found: set[str] = set()
    for batch in _batches(hashes):
        listed = _git(top, "rev-list", "--ignore-missing", *batch, "--not", "--all", "--")
        found.update(listed.split())
    return found.intersection(hashes)


def is_missing_from_head(top: str, commit_hash: str) -> bool:
    """Tell whether a commit is on another branch only. If git cannot say in time, it is not."""
    asked = ["-C", top, "rev-list", "--max-count=1", commit_hash, "--not", "HEAD", "--"]
    return bool(run_git(asked, _HOOK_SECONDS))


def _batches(hashes: Sequence[str]) -> Iterator[Sequence[str]]:
    return (hashes[at : at + _HASHES_PER_CALL] for at in range(0, len(hashes), _HASHES_PER_CALL))


def _git(top: str, *arguments: str) -> str:
    output = run_git(["-C", top, *arguments], _SECONDS)
    if output is None:
        raise Refused("Git could not read this repository's log. Run `git log` to see why.")
    return output
