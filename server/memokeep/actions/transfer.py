"""Memos leaving and entering in bulk: every version, with its history and its project."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions import projects, remember
from memokeep.actions.caller import Caller
from memokeep.actions.screening import check_text, screened
from memokeep.memo import Draft, Memo, Step
from memokeep.store import Store


class Place(NamedTuple):
    """A project as another store can recognise it."""

    name: str
    aliases: tuple[str, ...]


class Version(NamedTuple):
    """A memo with all that is needed to restore it. `place` is None for a global memo."""

    memo: Memo
    steps: Sequence[Step]
    place: Place | None


class Admission(StrEnum):
    STORED = "stored"
    KNOWN = "already known"
    ERASED = "erased earlier"


def export(store: Store) -> Iterator[Version]:
    with store.reading():
        places: dict[str | None, Place] = {
            key: Place(project.name, tuple(store.projects.aliases(key)))
            for key, project in store.projects.all().items()
        }
        for memo in store.memos.everything():
            yield Version(memo, store.memos.steps(memo.id), places.get(memo.state.project))


class Intake:
    """One import. Nothing it does revives what the person has since forgotten or erased."""

    def __init__(self, caller: Caller, *, here: bool) -> None:
        """With `here`, restored memos join the caller's project in place of their own."""
        caller.require_enabled()
        self._caller = caller
        self._here = here
        self._projects: dict[Place, str] = {}

    def admit(self, item: Draft | Version) -> Admission:
        with self._caller.store.writing():
            return self._add(item) if isinstance(item, Draft) else self._restore(item)

    def _add(self, draft: Draft) -> Admission:
        caller, memos = self._caller, self._caller.store.memos
        draft = screened(draft)
        fingerprint = remember.fingerprint(draft)
        if memos.was_erased(caller.namespace, draft.id or "", fingerprint):
            return Admission.ERASED
        if memos.twins(fingerprint, caller.here._replace(retired=True), clock.now()):
            return Admission.KNOWN
        remember.admit(caller, draft)
        return Admission.STORED

    def _restore(self, version: Version) -> Admission:
        memo, store = version.memo, self._caller.store
        screened(Draft(memo.content, memo.type, memo.context, memo.tags, memo.metadata))
        origins = (memo.origin, *(step.change.origin for step in version.steps))
        for name in {memo.namespace, *(name for origin in origins for name in origin)}:
            check_text("origin", name, limits.NAME_CHARS)
        if store.memos.get([memo.id]):
            return Admission.KNOWN
        if store.memos.was_erased(memo.namespace, memo.id, remember.fingerprint(memo)):
            return Admission.ERASED
        project = version.place and self._project(version.place)
        if self._is_said_here(memo, project):
            return Admission.KNOWN
        remember.insert(store, memo)
        for change, state in version.steps:
            store.memos.log(change, memo.namespace, project)
            store.memos.set_state(memo.id, Step(change, state._replace(project=project)))
        return Admission.STORED

    def _is_said_here(self, memo: Memo, project: str | None) -> bool:
        now = clock.now()
        wanted = self._caller.here._replace(namespace=memo.namespace, project=project)
        twins = self._caller.store.memos.twins(remember.fingerprint(memo), wanted, now)
        return memo.is_current(now) and any(twin.state.project == project for twin in twins)

    def _project(self, place: Place) -> str:
        if self._here:
            return self._caller.project.id
        if place not in self._projects:
            for name in (place.name, *place.aliases):
                check_text("project", name, limits.CONTEXT_CHARS)
            store = self._caller.store
            self._projects[place] = projects.adopt(store, place.name, set(place.aliases)).id
        return self._projects[place]
