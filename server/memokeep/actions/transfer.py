"""Memos in bulk: what an export holds, and what can become of a row that is imported."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from memokeep.memo import Filter, Memo, Occurrence, Step
from memokeep.store import Store

_MARKS_PER_ROW = 100_000


class Place(NamedTuple):
    """A project as another store can recognise it."""

    name: str
    aliases: tuple[str, ...]
    enabled: bool = True
    journal: bool = True


class Version(NamedTuple):
    """A memo with all that is needed to restore it. `place` is None for a global memo."""

    memo: Memo
    steps: Sequence[Step]
    place: Place | None
    rivals: Sequence[str] = ()
    # What belongs to no memo rides on the first rows, so that every row of an export is a memo.
    erased: Sequence[tuple[str, str]] = ()  # A namespace and a mark.
    switched_off: Sequence[Place] = ()
    occurrences: Sequence[Occurrence] = ()
    is_read: bool = False  # For a turn, whether the reader has read it.


class Admission(StrEnum):
    STORED = "stored"
    QUARANTINED = "quarantined"
    UPDATED = "brought up to date"
    MOVED = "moved here"
    KNOWN = "already known"
    ERASED = "erased earlier"
    REPLACED = "edited"
    REMOVED = "removed"
    OFF = "switched off"


def export(store: Store) -> Iterator[Version]:
    with store.reading():
        places: dict[str | None, Place] = {
            key: Place(
                project.name, tuple(store.projects.aliases(key)), project.enabled, project.journal
            )
            for key, project in store.projects.all().items()
        }
        marks = store.erasures.marks()
        off = [place for place in places.values() if not (place.enabled and place.journal)]
        for memo in store.memos.everything():
            pairs = store.ties.rivals([memo.id], Filter.everything(memo.namespace), 0)
            place, rivals = places.get(memo.state.project), sorted(rival for _, rival in pairs)
            riding, marks = marks[:_MARKS_PER_ROW], marks[_MARKS_PER_ROW:]
            yield Version(
                *(memo, store.memos.steps(memo.id), place, rivals, riding, off),
                occurrences=store.occurrences.of(memo.id),
                is_read=store.readings.is_read(memo.id),
            )
            off = []
