"""Warnings about a memo: its code has changed, it is from another branch, or it has a conflict."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import Filter, Memo, MemoType

if TYPE_CHECKING:
    from memokeep.actions.anchors import AnchorCheck

# Looking for code that has gone takes git a while, and a prompt is waiting.
_GIT_SECONDS = 1.5
_ELSEWHERE = "its code is not here"


class Caveats(NamedTuple):
    """What someone should know before relying on one memo."""

    anchor_checks: Sequence["AnchorCheck"] = ()
    branch: str = ""  # The memo's branch, if what is checked out lacks its work.
    conflicts: Sequence[Memo] = ()

    @property
    def is_stale(self) -> bool:
        """Tell whether any code that the memo is anchored to has changed or gone."""
        return any(check.is_stale for check in self.anchor_checks)

    @property
    def why_not_checked(self) -> str:
        """Return what kept any anchor from being checked, or an empty string if nothing did."""
        unfinished = (check.reason for check in self.anchor_checks if not check.is_checked)
        return "; ".join(dict.fromkeys(unfinished))

    @property
    def needs_checking(self) -> bool:
        """Tell whether the code is here, and yet it is not known whether the memo is stale."""
        return not self.is_stale and self.why_not_checked not in ("", _ELSEWHERE)

    def labels(self, memo: Memo) -> list[str]:
        """Return the caveats as short labels for the memo's line."""
        labels = []
        for check in self.anchor_checks:
            # By value, as `anchors` is imported late.
            if check.is_checked and check.status != "unchanged":
                labels.append(f"stale ({check.reason})" if check.is_stale else check.reason)
        if self.why_not_checked:
            labels.append(f"not checked ({self.why_not_checked})")
        if self.branch:
            labels.append(f"from branch {self.branch}, whose work this one lacks")
        for other in self.conflicts[:1]:  # A review lists them all.
            age = "newer" if other.said_at > memo.said_at else "older"
            more = f" and {len(self.conflicts) - 1} more" if self.conflicts[1:] else ""
            labels.append(f"conflicts with {age} {other.id}{more}")
        return labels


def for_memos(
    caller: Caller, memos: Sequence[Memo], filters: Filter, seconds: float = _GIT_SECONDS
) -> dict[str, Caveats]:
    """Return each memo's caveats, by its id.

    A conflict counts only if the other memo passes `filters`. An anchor that git has not got to
    within `seconds` is marked as not checked.
    """
    conflicts = _conflicts(caller, memos, filters)
    with_snapshot = [memo for memo in memos if any(memo.snapshot) and memo.state.project]
    of_code = _code_caveats(caller, with_snapshot, seconds) if with_snapshot else {}
    return {
        memo.id: of_code.get(memo.id, Caveats())._replace(conflicts=conflicts[memo.id])
        for memo in memos
    }


def _conflicts(caller: Caller, memos: Sequence[Memo], filters: Filter) -> dict[str, list[Memo]]:
    """Return, by each memo's id, the memos that it is in conflict with."""
    pairs = caller.store.conflicts.pairs([memo.id for memo in memos], filters, clock.now())
    others = caller.store.memos.get([other_id for _, other_id in pairs]) if pairs else {}
    conflicts: dict[str, list[Memo]] = {memo.id: [] for memo in memos}
    for memo_id, other_id in pairs:
        if other_id in others:
            conflicts[memo_id].append(others[other_id])
    return conflicts


def _code_caveats(caller: Caller, memos: Sequence[Memo], seconds: float) -> dict[str, Caveats]:
    """Return the state of each memo's anchors, and its branch if this one lacks its work."""
    from memokeep.actions import anchors
    from memokeep.git.worktree import Worktree

    caveats = {memo.id: Caveats(anchors.not_checked(memo.snapshot, _ELSEWHERE)) for memo in memos}
    if not caller.folder:
        return caveats
    for outer in caller.outer_callers():
        if theirs := [memo for memo in memos if memo.state.project == outer.project.id]:
            caveats |= _code_caveats(outer, theirs, seconds)
    tree, here = Worktree(caller.folder, seconds), []
    for memo in memos:
        if memo.state.project != caller.project.id:
            continue
        try:
            if not tree.lacks(memo.snapshot.branch, memo.snapshot.commit):
                here.append(memo)
            elif memo.type is not MemoType.PREFERENCE:
                caveats[memo.id] = caveats[memo.id]._replace(branch=memo.snapshot.branch)
        except TimeoutError:
            caveats[memo.id] = Caveats(anchors.not_checked(memo.snapshot))
    checks = anchors.check(tree, [memo.snapshot for memo in here])
    return caveats | {memo.id: Caveats(found) for memo, found in zip(here, checks, strict=True)}


def is_on_other_branch(caller: Caller, note: Memo) -> bool:
    """Tell whether a note is of a commit that the caller's checkout does not have."""
    if not (note.commit and caller.folder):
        return False
    from memokeep.git import log  # Late, since few matches are commits.

    return log.is_missing_from_head(caller.folder, note.commit)
