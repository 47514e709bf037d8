"""Setting a damaged store aside, and taking from it all that can still be read."""

import os
from contextlib import closing

from memokeep.actions import scrubbing
from memokeep.actions.drafting import fingerprint
from memokeep.memo import AUTOMATIC
from memokeep.store import Store, salvage
from memokeep.store.backups import Shelf
from memokeep.store.salvage import Wreck

REASON = "recovered"


def rescue(path: str, shelf: Shelf, staged: Store, *, with_memos: bool) -> tuple[str, int | None]:
    """Where it went, and how many memos it gave to the staged store, if any could be read.

    The result is a backup before the store is moved, so a crash here loses nothing.
    """
    living: set[str] = set()

    def read(source: str, scratch: str) -> int:
        with closing(Wreck.of_copy(source, shelf.scratch(scratch))) as wreck, staged.writing():
            living.update(memo.id for memo, _ in wreck.memos())
            count = absorb(wreck, staged) if with_memos else 0
            scrubbing.purge(staged, wreck.erasures(), living)
        return count

    before = _stamp(path)
    count = read(path, "wreck")
    shelf.add(staged, REASON)
    aside = salvage.put_aside(path)
    if _stamp(moved := os.path.join(aside, os.path.basename(path))) != before:
        count += read(moved, "wreck-again")
        shelf.add(staged, REASON)
    return aside, count if living else None


def absorb(wreck: Wreck, staged: Store) -> int:
    """Add what the staged store lacks, and say how many memos that changed. Call in a write."""
    for project, aliases in wreck.projects().items():
        staged.projects.learn(project, aliases)
        if not (project.enabled and project.journal):
            staged.projects.switch(project)
    count = 0
    for memo, steps in wreck.memos():
        if staged.erasures.holds(memo.namespace, memo.id):
            continue
        if not (known := {step.change.id for step in staged.memos.steps(memo.id)}):
            staged.memos.add(memo, fingerprint(memo))
            for rival in wreck.rivals(memo):
                staged.ties.add_conflict(memo.id, rival)
        later = [step for step in steps if step.change.id not in known]
        for change, state in later:
            scope = (memo.namespace, state.project)
            staged.memos.record(change, [(memo.id, state)], scope, AUTOMATIC)
        count += bool(later)
    return count


def _stamp(path: str) -> list[int]:
    return [os.stat(each).st_mtime_ns for each in (path, f"{path}-wal") if os.path.exists(each)]
