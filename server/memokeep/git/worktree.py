"""Reading a project's files and asking git about them. All of one look shares a time limit."""

import os
import time
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from memokeep.git.checkout import branch_of, checkout_of, run_git
from memokeep.system import files

_LARGEST_FILE = 1_000_000
_MOST_WALKED = 5000
_NOT_THE_PROJECTS = ("node_modules", "__pycache__", "venv", "target", "dist", "build")


class Worktree:
    """One look at a checkout. It remembers what it has read, so make a new one for the next."""

    def __init__(self, folder: str, seconds: float = 3.0) -> None:
        """Once `seconds` have passed, a question that needs a search raises TimeoutError."""
        if not folder:  # It would mean the working directory.
            raise ValueError("A remote caller has no files")
        self._deadline = time.monotonic() + seconds
        self._folder = os.path.realpath(folder)
        self._checkout = checkout_of(folder)
        self.top = self._checkout.top
        self._lacks: dict[tuple[str, str], bool] = {}

    def relative(self, path: str) -> str | None:
        """The path from the top of the project, if it names a file inside it."""
        for base in (self.top, self._folder):
            found = os.path.realpath(os.path.join(base, path))
            if found.startswith(os.path.join(self.top, "")) and os.path.isfile(found):
                return os.path.relpath(found, self.top)
        return None

    def text(self, path: str) -> str | None:
        """None if there is no such file. Empty if it is too large or cannot be read."""
        whole = os.path.realpath(os.path.join(self.top, path))
        if not (whole.startswith(os.path.join(self.top, "")) and os.path.isfile(whole)):
            return None
        try:
            return files.read_text(whole) if os.path.getsize(whole) <= _LARGEST_FILE else ""
        except (OSError, ValueError):
            return ""

    @cached_property
    def paths(self) -> list[str]:
        if self._checkout.git:
            listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return [path for path in (listed or "").split("\0") if path]
        return list(islice(self._walk(), _MOST_WALKED))

    def holding(self, word: str) -> list[str]:
        """The files in which a word occurs."""
        if self._checkout.git:
            listed = self._git("grep", "-z", "-l", "-w", "-F", "-I", "--untracked", "-e", word)
            return [path for path in (listed or "").split("\0") if path]
        return [path for path in self.paths if self._left() and word in (self.text(path) or "")]

    def renamed(self, path: str, since: str) -> str | None:
        """Where git thinks a file has gone since a commit."""
        listed = since and self._git(
            "diff", "-z", "-M", "--diff-filter=R", "--name-status", since, "--"
        )
        parts = (listed or "").split("\0")
        return dict(zip(parts[1::3], parts[2::3], strict=False)).get(path)

    @cached_property
    def branch(self) -> str:
        return branch_of(self._checkout)

    def commit(self) -> str:
        found = self._checkout.git and self._git("rev-parse", "--verify", "--quiet", "HEAD")
        return (found or "").strip()

    def lacks(self, branch: str, commit: str) -> bool:
        """Whether work done at that commit of that branch is missing from what is checked out.

        A branch that has been deleted counts as merged, since a squash leaves no other trace.
        """
        if not (self._checkout.git and branch and commit) or branch == self.branch:
            return False
        if (branch, commit) not in self._lacks:
            # The branch's tip too, since the commit may have been amended before it was merged.
            self._lacks[branch, commit] = all(
                self._git("rev-list", "-n1", work, "--not", "HEAD", "--")
                for work in (f"refs/heads/{branch}", commit)
            )
        return self._lacks[branch, commit]

    def _walk(self) -> Iterator[str]:
        for folder, inner, names in os.walk(self.top):
            self._left()
            inner[:] = [n for n in inner if not (n.startswith(".") or n in _NOT_THE_PROJECTS)]
            yield from (os.path.relpath(os.path.join(folder, name), self.top) for name in names)

    def _git(self, *arguments: str) -> str | None:
        said = run_git(["-C", self.top, *arguments], self._left())
        self._left()  # No answer in time is not the answer "none".
        return said

    def _left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left
