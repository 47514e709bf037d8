"""Running an import: rows go in by batches, and a bad row is reported without losing the rest."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from memokeep.actions.caller import Caller
from memokeep.actions.transfer import Admission, Intake, Version
from memokeep.errors import Refused
from memokeep.memo import Draft

Row = tuple[int, Draft | Version | Refused]

# Short enough that a hook waiting for the write lock gets its turn.
_ROWS_PER_COMMIT = 250
_FAULTS_KEPT = 100


class Report(NamedTuple):
    admitted: Counter[Admission]
    refused: int
    faults: list[tuple[int, str]]  # Line and cause, for the first few.
    elsewhere: list[str]


def run(
    caller: Caller, rows: Iterable[Row], *, here: bool, tick: Callable[[int], object]
) -> Report:
    intake, rows = Intake(caller, here=here), iter(rows)
    admitted: Counter[Admission] = Counter()
    faults: list[tuple[int, str]] = []
    refused = 0
    while batch := list(islice(rows, _ROWS_PER_COMMIT)):
        with caller.store.writing():
            for number, item in batch:
                try:
                    if isinstance(item, Refused):
                        raise item
                    admitted[intake.admit(item)] += 1
                except Refused as error:
                    refused += 1
                    if len(faults) < _FAULTS_KEPT:
                        faults.append((number, str(error)))
        tick(len(batch))
    return Report(admitted, refused, faults, intake.elsewhere)
