"""Stores an importer's rows in batches, and reports a bad row without losing the rest."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.transfer.importer import Importer, ImportRow
from memokeep.actions.transfer.versions import ImportOutcome
from memokeep.errors import Refused
from memokeep.sources.rows import Row, RowWarning, SkippedRow

# Short enough that a hook waiting for the write lock gets its turn.
_ROWS_PER_COMMIT = 250
_SECONDS_PER_COMMIT = 0.3
_PLACES_KEPT = 100


class Report(NamedTuple):
    """What became of the rows of one import."""

    outcomes: Counter[ImportOutcome]
    skipped: Counter[str]  # By reason.
    faults: list[Row]  # The first few that were refused.
    refused: int
    notice: str = ""  # What the source held beyond the rows, if anything.
    warnings: Mapping[str, int] = {}  # By message.
    places: Mapping[str, list[str]] = {}  # Where each reason, warning or quarantine applied.


class _Tally:
    """Counts the rows that are only reported, and notes where they were."""

    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self.warnings: Counter[str] = Counter()
        self.places: dict[str, list[str]] = {}

    def add(self, row: Row, item: SkippedRow | RowWarning) -> None:
        if isinstance(item, SkippedRow):
            self.skipped[item.reason] += 1
            if not item.is_routine:
                self.note_place(item.reason, row)
        else:
            self.warnings[item.message] += 1
            self.note_place(item.message, row)

    def note_place(self, text: str, row: Row) -> None:
        places = self.places.setdefault(text, [])
        if row.place and len(places) < _PLACES_KEPT:
            places.append(row.place)


def run(
    caller: Caller, importer: Importer, rows: Iterable[Row], progress: Callable[[int], object]
) -> Report:
    """Store every row, and return the counts. `progress` is called with 1 for each row read."""
    outcomes: Counter[ImportOutcome] = Counter()
    tally = _Tally()
    faults: list[Row] = []
    refused = 0
    for batch in _batches(rows, tally, progress):
        while batch:
            deadline = time.monotonic() + _SECONDS_PER_COMMIT
            with caller.store.writing():
                while batch and time.monotonic() < deadline:
                    row = batch.popleft()
                    try:
                        outcomes.update(imported := _import_row(importer, row))
                        if ImportOutcome.QUARANTINED in imported:
                            tally.note_place(ImportOutcome.QUARANTINED, row)
                    except Refused as error:
                        refused += 1
                        if len(faults) < _PLACES_KEPT:
                            faults.append(row._replace(item=error))
    return Report(outcomes, tally.skipped, faults, refused, "", tally.warnings, tally.places)


def _import_row(importer: Importer, row: Row) -> list[ImportOutcome]:
    if isinstance(row.item, Refused):
        raise row.item
    return [] if isinstance(row.item, SkippedRow | RowWarning) else importer.import_item(row.item)


def _batches(
    rows: Iterable[Row], tally: _Tally, progress: Callable[[int], object]
) -> Iterator[deque[Row]]:
    """Group the rows that are to be stored, and add the others to the tally.

    A batch is read in full before the write lock is taken for it.
    """
    batch: deque[Row] = deque()
    for row in rows:
        progress(1)
        if isinstance(row.item, SkippedRow | RowWarning):
            tally.add(row, row.item)
            continue
        for warning in row.item.warnings if isinstance(row.item, ImportRow) else ():
            tally.add(row, RowWarning(warning))
        batch.append(row)
        if len(batch) == _ROWS_PER_COMMIT or not row.number:  # A whole file may be large.
            yield batch
            batch = deque()
    yield batch
