"""Memos leaving and entering in bulk: every version, with its history and its project."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions import projects, remember
from memokeep.actions.caller import Caller
from memokeep.actions.drafting import TRUST, fingerprint, suspicion_of
from memokeep.actions.screening import check_text, screened
from memokeep.memo import DEFAULT_NAMESPACE, Action, Draft, Filter, Memo, Source, Status, Step
from memokeep.rules.sameness import erasure_mark
from memokeep.store import Store

_IN_USE = (Status.CURRENT, Status.ARCHIVED)


class Place(NamedTuple):
    """A project as another store can recognise it."""

    name: str
    aliases: tuple[str, ...]


class Version(NamedTuple):
    """A memo with all that is needed to restore it. `place` is None for a global memo."""

    memo: Memo
    steps: Sequence[Step]
    place: Place | None
    rivals: Sequence[str] = ()


class Admission(StrEnum):
    STORED = "stored"
    QUARANTINED = "quarantined"
    UPDATED = "brought up to date"
    MOVED = "moved here"
    KNOWN = "already known"
    ERASED = "erased earlier"


def export(store: Store) -> Iterator[Version]:
    with store.reading():
        places: dict[str | None, Place] = {
            key: Place(project.name, tuple(store.projects.aliases(key)))
            for key, project in store.projects.all().items()
        }
        for memo in store.memos.everything():
            pairs = store.ties.rivals([memo.id], Filter(memo.namespace, None, retired=True), 0)
            place, rivals = places.get(memo.state.project), sorted(rival for _, rival in pairs)
            yield Version(memo, store.memos.steps(memo.id), place, rivals)


class Intake:
    """One import. Nothing it does revives what the person has since forgotten or erased."""

    def __init__(self, caller: Caller, *, here: bool) -> None:
        """With `here`, restored memos join the caller's project and namespace, not their own."""
        caller.require_enabled()
        self._caller = caller
        self._here = here
        self._projects: dict[Place, str] = {}
        # Anyone can write a file, so its word on who said a memo counts only in a full restore.
        self._is_restore = next(caller.store.memos.everything(), None) is None

    @property
    def elsewhere(self) -> list[str]:
        """The names of the other projects that memos went to."""
        here = self._caller.project.id
        return [place.name for place, project in self._projects.items() if project != here]

    def admit(self, item: Draft | Version) -> Admission:
        with self._caller.store.writing():
            return self._add(item) if isinstance(item, Draft) else self._restore(item)

    def _add(self, draft: Draft) -> Admission:
        caller, memos = self._caller, self._caller.store.memos
        draft = screened(draft)
        if memos.was_erased(caller.namespace, "", erasure_mark(draft.content)):
            return Admission.ERASED
        if memos.twins(fingerprint(draft), caller.here._replace(retired=True), clock.now()):
            return Admission.KNOWN
        held = remember.admit(caller, draft).outcome is remember.Outcome.QUARANTINED
        return Admission.QUARANTINED if held else Admission.STORED

    def _restore(self, version: Version) -> Admission:
        store, (memo, steps, place, _) = self._caller.store, self._vetted(version)
        if store.memos.was_erased(memo.namespace, memo.id, erasure_mark(memo.content)):
            return Admission.ERASED
        if known := store.memos.get([memo.id]).get(memo.id):
            ours = (known.namespace, known.content) == (
                memo.namespace,
                memo.content,
            ) and not known.suspicion
            return self._catch_up(known, steps) if ours else Admission.KNOWN
        project = place and self._project(place)
        if len(steps) == 1 and steps[0].change.action is Action.STORE and self._said(memo, project):
            return Admission.KNOWN
        remember.insert(self._caller, memo)
        self._replay(memo, steps, project)
        for rival in version.rivals:
            store.ties.add_conflict(memo.id, rival)
        return Admission.QUARANTINED if memo.is_withheld else Admission.STORED

    def _vetted(self, version: Version) -> Version:
        memo, steps, place, _ = version
        described = (memo.content, memo.type, memo.context, memo.tags, memo.metadata)
        screened(Draft(*described, key=memo.key, triggers=memo.triggers))
        check_text("grounding", ascii((memo.grounding, memo.suspicion)), limits.METADATA_CHARS)
        origins = (memo.origin, *(step.change.origin for step in steps))
        for name in {memo.namespace, *(name for origin in origins for name in origin)}:
            check_text("origin", name, limits.NAME_CHARS)
        if self._here or self._caller.namespace != DEFAULT_NAMESPACE:
            memo = memo._replace(namespace=self._caller.namespace)
        if suspicion := suspicion_of(memo):
            # Not even a restore is taken at its word for this. The person can release it again.
            last = steps[-1].state
            status = Status.QUARANTINED if last.status in _IN_USE else last.status
            state = last._replace(status=status, released=False)
            steps = [Step(steps[0].change, state)]
            memo = memo._replace(suspicion=suspicion, state=state)
        if self._is_restore:
            return Version(memo, steps, place)
        memo = memo._replace(triggers=tuple(each._replace(hold=False) for each in memo.triggers))
        origin, most = self._caller.origin, TRUST[Source.IMPORT]
        steps = [
            Step(change._replace(origin=origin), state._replace(trust=min(state.trust, most)))
            for change, state in steps
        ]
        return Version(memo._replace(origin=origin), steps, place)

    def _catch_up(self, known: Memo, steps: Sequence[Step]) -> Admission:
        """Apply the later changes of a newer export, unless the memo has changed here too."""
        caller = self._caller
        if self._here and known.state.project not in (None, caller.project.id):
            moved = known.state._replace(project=caller.project.id)
            caller.record(caller.change(Action.MOVE), [(known.id, moved)])
            return Admission.MOVED
        ours = [step.change.id for step in self._caller.store.memos.steps(known.id)]
        if [step.change.id for step in steps[: len(ours)]] != ours or len(steps) == len(ours):
            return Admission.KNOWN
        self._replay(known, steps[len(ours) :], known.state.project)
        return Admission.UPDATED

    def _replay(self, memo: Memo, steps: Sequence[Step], project: str | None) -> None:
        memos = self._caller.store.memos
        for change, state in steps:
            memos.log(change, memo.namespace, project)
            memos.set_state(memo.id, Step(change, state._replace(project=project)))

    def _said(self, memo: Memo, project: str | None) -> bool:
        """Whether a store that was not empty already has this text there, under another id."""
        wanted = Filter(memo.namespace, project, retired=True)
        twins = self._caller.store.memos.twins(fingerprint(memo), wanted, clock.now())
        return not self._is_restore and any(twin.state.project == project for twin in twins)

    def _project(self, place: Place) -> str:
        if self._here:
            return self._caller.project.id
        if place not in self._projects:
            for name in (place.name, *place.aliases):
                check_text("project", name, limits.CONTEXT_CHARS)
            store = self._caller.store
            self._projects[place] = projects.adopt(store, place.name, set(place.aliases)).id
        return self._projects[place]
