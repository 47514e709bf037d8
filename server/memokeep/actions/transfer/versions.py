"""Memos in bulk: what an export holds, and what can become of a row that is imported."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from memokeep import limits
from memokeep.actions import projects
from memokeep.actions.caller import Caller
from memokeep.actions.write.build import suspicion_of
from memokeep.actions.write.insert import ErasedEarlier, Skipped
from memokeep.actions.write.validation import check_text, validate
from memokeep.memo import (
    Draft,
    Filter,
    Memo,
    Occurrence,
    Project,
    StateChange,
    Status,
)
from memokeep.store import Store

_MARKS_PER_ROW = 100_000

_IN_USE = (Status.CURRENT, Status.ARCHIVED)


class ProjectRef(NamedTuple):
    """A project as another store can recognise it."""

    name: str
    aliases: tuple[str, ...]
    enabled: bool = True
    journal: bool = True


class Version(NamedTuple):
    """A memo with all that is needed to restore it. `place` is None for a global memo."""

    memo: Memo
    steps: Sequence[StateChange]
    place: ProjectRef | None
    conflicts: Sequence[str] = ()
    # What belongs to no memo rides on the first rows, so that every row of an export is a memo.
    erased: Sequence[tuple[str, str]] = ()  # A namespace and a mark.
    switched_off: Sequence[ProjectRef] = ()
    occurrences: Sequence[Occurrence] = ()
    is_read: bool = False  # For a turn, whether the reader has read it.


class ImportOutcome(StrEnum):
    STORED = "stored"
    QUARANTINED = "quarantined"
    UPDATED = "brought up to date"
    MOVED = "moved here"
    KNOWN = "already known"
    ERASED = "erased earlier"
    REPLACED = "edited"
    REMOVED = "removed"
    OFF = "switched off"


def outcome_of(result: Memo | Skipped) -> ImportOutcome:
    """Name what became of a memo that was inserted, or of one that its policy kept out."""
    if isinstance(result, Skipped):
        return ImportOutcome.ERASED if isinstance(result, ErasedEarlier) else ImportOutcome.KNOWN
    return ImportOutcome.QUARANTINED if result.is_withheld else ImportOutcome.STORED


def all_versions(store: Store) -> Iterator[Version]:
    with store.reading():
        places: dict[str | None, ProjectRef] = {
            key: ProjectRef(
                project.name, tuple(store.projects.aliases(key)), project.enabled, project.journal
            )
            for key, project in store.projects.all().items()
        }
        marks = store.erasures.marks()
        off = [place for place in places.values() if not (place.enabled and place.journal)]
        for memo in store.memos.everything():
            pairs = store.conflicts.pairs([memo.id], Filter.everything(memo.namespace), 0)
            place, conflicts = (
                places.get(memo.state.project),
                sorted(conflict for _, conflict in pairs),
            )
            riding, marks = marks[:_MARKS_PER_ROW], marks[_MARKS_PER_ROW:]
            yield Version(
                *(memo, store.memos.history(memo.id), place, conflicts, riding, off),
                occurrences=store.occurrences.of(memo.id),
                is_read=store.readings.is_read(memo.id),
            )
            off = []


def validate_version(version: Version) -> Version:
    """Screened like any new text, and quarantined if it is suspect."""
    memo, steps, *_ = version
    described = (memo.content, memo.type, memo.context, memo.tags, memo.metadata)
    draft = Draft(*described, said_at=memo.said_at, key=memo.key, triggers=memo.triggers)
    validate(draft, was_stored=True)
    check_text("grounding", ascii((memo.snapshot, memo.suspicion)), limits.METADATA_CHARS)
    origins = (memo.origin, *(step.change.origin for step in steps))
    for name in {memo.namespace, *(name for origin in origins for name in origin)}:
        check_text("origin", name, limits.NAME_CHARS)
    if suspicion := suspicion_of(memo) or memo.suspicion:
        # Not even a restore is taken at its word for this. The person can release it again.
        last = steps[-1].state
        status = Status.QUARANTINED if last.status in _IN_USE else last.status
        state = last._replace(status=status, released=False)
        steps = [StateChange(steps[0].change, state)]
        memo = memo._replace(suspicion=suspicion, state=state)
    return version._replace(memo=memo, steps=steps)


def local_project(caller: Caller, place: ProjectRef) -> Project:
    for name in (place.name, *place.aliases):
        check_text("project", name, limits.CONTEXT_CHARS)
    return projects.get_or_create(caller.store, place.name, set(place.aliases))
