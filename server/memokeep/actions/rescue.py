"""Setting a damaged store aside, and taking from it all that can still be read."""

import os
from contextlib import closing

from memokeep.actions import scrubbing
from memokeep.actions.drafting import fingerprint
from memokeep.memo import AUTOMATIC, new_id
from memokeep.settings import database_file
from memokeep.store import Store, salvage
from memokeep.store.backups import Shelf
from memokeep.store.salvage import Aside, Wreck

REASON = "recovered"


def rescue(home: str, shelf: Shelf, staged: Store, *, with_memos: bool) -> tuple[str, int | None]:
    """Where it went, and what `take` says.

    The result is a backup before the store is moved, so a crash here loses nothing.
    """
    before = _stamp(database_file(home))
    count = take(Aside(home, with_memos), shelf, staged)
    shelf.add(staged, REASON)
    aside = salvage.put_aside(home, with_memos=with_memos)
    if _stamp(database_file(aside.folder)) != before:
        more = take(aside, shelf, staged)
        count = count if more is None else (count or 0) + more
    return aside.folder, count


def take(damaged: Aside, shelf: Shelf, staged: Store) -> int | None:
    """How many memos it gave to the staged store, or None if it has none that can be read."""
    scratch = shelf.scratch(f"wreck-{new_id()}")
    with closing(Wreck.of_copy(database_file(damaged.folder), scratch)) as wreck, staged.writing():
        living = {memo.id for memo, _ in wreck.memos()}
        count = absorb(wreck, staged) if damaged.with_memos else 0
        scrubbing.purge(staged, wreck.erasures(), living)
    return count if living else None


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
        staged.occurrences.add(memo.id, wreck.occurrences(memo))
        if wreck.is_read(memo):
            staged.readings.mark_read([memo.id])
        later = [step for step in steps if step.change.id not in known]
        for change, state in later:
            scope = (memo.namespace, state.project)
            staged.memos.record(change, [(memo.id, state)], scope, AUTOMATIC)
        count += bool(later)
    return count


def _stamp(path: str) -> list[int]:
    return [os.stat(each).st_mtime_ns for each in (path, f"{path}-wal") if os.path.exists(each)]
