"""Memos as they travel between stores, in an export or a synced folder."""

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
    KEPT,
    Draft,
    Filter,
    Memo,
    Occurrence,
    Project,
    StateChange,
    Status,
)
from memokeep.store import Store

_TOMBSTONES_PER_ROW = 100_000


class ProjectRef(NamedTuple):
    """A project as another store can recognise it."""

    name: str
    aliases: tuple[str, ...]
    enabled: bool = True
    journal: bool = True


class Version(NamedTuple):
    """A memo with all that another store needs to restore it."""

    memo: Memo
    history: Sequence[StateChange]
    project: ProjectRef | None  # None for a global memo.
    conflicts: Sequence[str] = ()
    # The first rows carry what belongs to no memo, so that every row of an export is a memo.
    erased: Sequence[tuple[str, str]] = ()  # The namespace and hash of each tombstone.
    switched_off: Sequence[ProjectRef] = ()
    occurrences: Sequence[Occurrence] = ()
    is_read: bool = False  # For a turn, whether the reader has read it.


class ImportOutcome(StrEnum):
    """What became of an imported item. The values are the words of the report."""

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
    """Yield every version of every memo for an export, from one snapshot of the store."""
    with store.reading():
        refs: dict[str | None, ProjectRef] = {
            key: ProjectRef(
                project.name, tuple(store.projects.aliases(key)), project.enabled, project.journal
            )
            for key, project in store.projects.all().items()
        }
        tombstones = store.erasures.hashes()
        switched_off = [ref for ref in refs.values() if not (ref.enabled and ref.journal)]
        for memo in store.memos.everything():
            pairs = store.conflicts.pairs([memo.id], Filter.everything(memo.namespace), 0)
            yield Version(
                memo,
                store.memos.history(memo.id),
                refs.get(memo.state.project),
                conflicts=sorted(other_id for _, other_id in pairs),
                erased=tombstones[:_TOMBSTONES_PER_ROW],
                switched_off=switched_off,
                occurrences=store.occurrences.of(memo.id),
                is_read=store.readings.is_read(memo.id),
            )
            tombstones, switched_off = tombstones[_TOMBSTONES_PER_ROW:], []


def validate_version(version: Version) -> Version:
    """Validate a version like any new text, and quarantine it if it is suspect."""
    memo, history, *_ = version
    described = (memo.content, memo.type, memo.context, memo.tags, memo.metadata)
    draft = Draft(*described, said_at=memo.said_at, key=memo.key, triggers=memo.triggers)
    validate(draft, was_stored=True)
    check_text("grounding", ascii((memo.snapshot, memo.suspicion)), limits.METADATA_CHARS)
    origins = (memo.origin, *(entry.change.origin for entry in history))
    for name in {memo.namespace, *(name for origin in origins for name in origin)}:
        check_text("origin", name, limits.NAME_CHARS)
    if suspicion := suspicion_of(memo) or memo.suspicion:
        # Not even a restore is taken at its word for this. The person can release it again.
        last = history[-1].state
        status = Status.QUARANTINED if last.status in KEPT else last.status
        state = last._replace(status=status, released=False)
        history = [StateChange(history[0].change, state)]
        memo = memo._replace(suspicion=suspicion, state=state)
    return version._replace(memo=memo, history=history)


def local_project(caller: Caller, ref: ProjectRef) -> Project:
    """Return this store's project for one of another store, creating it if it is new."""
    for name in (ref.name, *ref.aliases):
        check_text("project", name, limits.CONTEXT_CHARS)
    return projects.get_or_create(caller.store, ref.name, set(ref.aliases))
