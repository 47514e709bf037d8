"""What a reader should know before relying on a memo: the code, the branch, or a rival memo."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import Filter, Memo, MemoType

if TYPE_CHECKING:
    from memokeep.actions.anchors import AnchorCheck

# Looking for code that has gone takes git a while, and a prompt is waiting.
_SECONDS = 1.5


class Caveats(NamedTuple):
    findings: Sequence["AnchorCheck"] = ()
    branch: str = ""  # The memo's branch, if what is checked out lacks its work.
    conflicts: Sequence[Memo] = ()

    @property
    def is_stale(self) -> bool:
        return any(finding.is_stale for finding in self.findings)

    def labels(self, memo: Memo) -> list[str]:
        return [
            *(
                f"stale ({finding.reason})" if finding.is_stale else finding.reason
                for finding in self.findings
                if finding.status != "unchanged"
            ),
            *([f"from branch {self.branch}, whose work this one lacks"] if self.branch else []),
            *(
                f"conflicts with {'newer' if other.said_at > memo.said_at else 'older'} {other.id}"
                for other in self.conflicts
            ),
        ]


def for_memos(
    caller: Caller, memos: Sequence[Memo], filters: Filter, seconds: float = _SECONDS
) -> dict[str, Caveats]:
    """By id. A rival counts only if the filter lets it through."""
    pairs = caller.store.conflicts.pairs([memo.id for memo in memos], filters, clock.now())
    conflicts = caller.store.memos.get([conflict for _, conflict in pairs]) if pairs else {}
    found = {
        memo.id: Caveats(
            conflicts=[
                conflicts[conflict]
                for one, conflict in pairs
                if one == memo.id and conflict in conflicts
            ]
        )
        for memo in memos
    }
    grounded = [m for m in memos if any(m.snapshot) and m.state.project == caller.project.id]
    if grounded and caller.folder:
        from memokeep.actions import anchors
        from memokeep.git.worktree import Worktree

        tree = Worktree(caller.folder, seconds)
        for memo in grounded:
            with suppress(TimeoutError):
                branch, commit, _ = memo.snapshot
                if not tree.lacks(branch, commit):
                    found[memo.id] = found[memo.id]._replace(
                        findings=anchors.check(tree, memo.snapshot)
                    )
                elif memo.type is not MemoType.PREFERENCE:  # Its code is not here to be checked.
                    found[memo.id] = found[memo.id]._replace(branch=branch)
    return found
