"""Running an import: rows go in by batches, and a bad row is reported without losing the rest."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.transfer.importer import Importer
from memokeep.actions.transfer.versions import ImportOutcome
from memokeep.errors import Refused
from memokeep.sources.rows import Row, Skipped

# Short enough that a hook waiting for the write lock gets its turn.
_ROWS_PER_COMMIT = 250
_SECONDS_PER_COMMIT = 0.3
_FAULTS_KEPT = 100


class Report(NamedTuple):
    admitted: Counter[ImportOutcome]
    skipped: Counter[str]  # By reason.
    faults: list[Row]  # The first few that were refused.
    refused: int


def run(
    caller: Caller, intake: Importer, rows: Iterable[Row], tick: Callable[[int], object]
) -> Report:
    admitted: Counter[ImportOutcome] = Counter()
    skipped: Counter[str] = Counter()
    faults: list[Row] = []
    refused = 0
    for batch in _batches(rows, skipped, tick):
        while batch:
            deadline = time.monotonic() + _SECONDS_PER_COMMIT
            with caller.store.writing():
                while batch and time.monotonic() < deadline:
                    row = batch.pop()
                    try:
                        admitted.update(_admit(intake, row))
                    except Refused as error:
                        refused += 1
                        faults += [row._replace(item=error)][: _FAULTS_KEPT - len(faults)]
    return Report(admitted, skipped, faults, refused)


def _admit(intake: Importer, row: Row) -> list[ImportOutcome]:
    if isinstance(row.item, Refused):
        raise row.item
    return [] if isinstance(row.item, Skipped) else intake.admit(row.item)


def _batches(
    rows: Iterable[Row], skipped: Counter[str], tick: Callable[[int], object]
) -> Iterator[list[Row]]:
    """Each is read before the lock is taken, and comes last row first."""
    batch: list[Row] = []
    for row in rows:
        tick(1)
        if isinstance(row.item, Skipped):
            skipped[row.item.reason] += 1
            continue
        batch.append(row)
        if len(batch) == _ROWS_PER_COMMIT or not row.number:  # A whole file may be large.
            yield batch[::-1]
            batch = []
    yield batch[::-1]
