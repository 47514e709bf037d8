"""Warnings about a memo: its code has changed, it is from another branch, or it has a conflict."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import Filter, Memo, MemoType

if TYPE_CHECKING:
    from memokeep.actions.anchors import AnchorCheck
    from memokeep.git.worktree import Worktree

# Looking for code that has gone takes git a while, and a prompt is waiting.
_GIT_SECONDS = 1.5


class Caveats(NamedTuple):
    """What someone should know before relying on one memo."""

    anchor_checks: Sequence["AnchorCheck"] = ()
    branch: str = ""  # The memo's branch, if what is checked out lacks its work.
    conflicts: Sequence[Memo] = ()

    @property
    def is_stale(self) -> bool:
        """Tell whether any code that the memo is anchored to has changed or gone."""
        return any(check.is_stale for check in self.anchor_checks)

    def labels(self, memo: Memo) -> list[str]:
        """Return the caveats as short labels for the memo's line."""
        labels = []
        for check in self.anchor_checks:
            if check.status != "unchanged":  # By value, as `anchors` is imported late.
                labels.append(f"stale ({check.reason})" if check.is_stale else check.reason)
        if self.branch:
            labels.append(f"from branch {self.branch}, whose work this one lacks")
        for other in self.conflicts:
            age = "newer" if other.said_at > memo.said_at else "older"
            labels.append(f"conflicts with {age} {other.id}")
        return labels


def for_memos(
    caller: Caller, memos: Sequence[Memo], filters: Filter, seconds: float = _GIT_SECONDS
) -> dict[str, Caveats]:
    """Return each memo's caveats, by its id.

    A conflict counts only if the other memo passes `filters`. Memos that git has not got to within
    `seconds` are not checked against the code.
    """
    conflicts = _conflicts(caller, memos, filters)
    caveats = {memo.id: Caveats(conflicts=conflicts[memo.id]) for memo in memos}
    with_snapshot = [
        memo for memo in memos if any(memo.snapshot) and memo.state.project == caller.project.id
    ]
    if with_snapshot and caller.folder:
        from memokeep.git.worktree import Worktree

        tree = Worktree(caller.folder, seconds)
        for memo in with_snapshot:
            with suppress(TimeoutError):
                caveats[memo.id] = _with_code_caveats(caveats[memo.id], memo, tree)
    return caveats


def _conflicts(caller: Caller, memos: Sequence[Memo], filters: Filter) -> dict[str, list[Memo]]:
    """Return, by each memo's id, the memos that it is in conflict with."""
    pairs = caller.store.conflicts.pairs([memo.id for memo in memos], filters, clock.now())
    others = caller.store.memos.get([other_id for _, other_id in pairs]) if pairs else {}
    conflicts: dict[str, list[Memo]] = {memo.id: [] for memo in memos}
    for memo_id, other_id in pairs:
        if other_id in others:
            conflicts[memo_id].append(others[other_id])
    return conflicts


def _with_code_caveats(caveats: Caveats, memo: Memo, tree: "Worktree") -> Caveats:
    """Add the state of the memo's anchors, or its branch if its code is not here to be checked."""
    from memokeep.actions import anchors

    branch, commit, _ = memo.snapshot
    if not tree.lacks(branch, commit):
        return caveats._replace(anchor_checks=anchors.check(tree, memo.snapshot))
    if memo.type is MemoType.PREFERENCE:
        return caveats
    return caveats._replace(branch=branch)


def is_on_other_branch(caller: Caller, note: Memo) -> bool:
    """Tell whether a note is of a commit that the caller's checkout does not have."""
    if not (note.commit and caller.folder):
        return False
    from memokeep.git import log  # Late, since few matches are commits.

    return log.is_missing_from_head(caller.folder, note.commit)
