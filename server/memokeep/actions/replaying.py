"""Bringing an export's memos back, each with its id, project and history."""

from collections.abc import Sequence

from memokeep import clock, limits
from memokeep.actions import projects
from memokeep.actions.caller import Caller
from memokeep.actions.drafting import TRUST, fingerprint, mark_of, suspicion_of
from memokeep.actions.inserting import insert
from memokeep.actions.screening import check_text, screened
from memokeep.actions.switches import switch
from memokeep.actions.transfer import Admission, Place, Version
from memokeep.memo import (
    DEFAULT_NAMESPACE,
    Action,
    Draft,
    Filter,
    Memo,
    Source,
    Status,
    Step,
    new_id,
)
from memokeep.project import Project
from memokeep.store.erasures import Erased

_IN_USE = (Status.CURRENT, Status.ARCHIVED)


class Replayer:
    def __init__(self, caller: Caller, *, here: bool) -> None:
        """With `here`, restored memos join the caller's project and namespace, not their own."""
        self._caller = caller
        self._here = here
        self.projects: dict[Place, str] = {}
        # Anyone can write a file, so its word on who said a memo counts only in a full restore.
        self._is_restore = caller.store.memos.is_unused()
        self._marks_brought: set[tuple[str, str]] = set()
        self.demoted = 0  # Memos that the file says are the person's, and that count as imported.

    def replay(self, version: Version) -> Admission:
        """Call inside a write."""
        store = self._caller.store
        new = {each for each in version.erased if not store.erasures.holds(each[0], "", each[1])}
        if new:
            store.erasures.add(Erased(new_id(), *each) for each in new)
            self._caller.audit("import erasures")
        self._marks_brought |= new
        for place in version.switched_off if not self._here else ():
            self._switch_off(place)
        admission = self._restore(version)
        was_theirs = version.memo.origin.source is Source.USER
        self.demoted += was_theirs and admission is Admission.STORED and not self._is_restore
        return admission

    def _switch_off(self, place: Place) -> None:
        """A file does not switch off a project that is already in use here."""
        store = self._caller.store
        if self._is_restore or not store.projects.known_as(place.aliases):
            found = adopted(self._caller, place)
            switched = found._replace(enabled=place.enabled, journal=place.journal)
            switch(self._caller._replace(project=found), switched)

    def _restore(self, version: Version) -> Admission:
        store, (memo, steps, place, *_) = self._caller.store, self._vetted(version)
        # What was said anew after its erasure is in the export beside the mark.
        mark = "" if (memo.namespace, mark_of(memo)) in self._marks_brought else mark_of(memo)
        if store.erasures.holds(memo.namespace, memo.id, mark):
            return Admission.ERASED
        if known := store.memos.get([memo.id]).get(memo.id):
            ours = (known.namespace, known.content) == (
                memo.namespace,
                memo.content,
            ) and not known.suspicion
            return self._catch_up(known, steps, place) if ours else Admission.KNOWN
        project = place and self._project(place)
        if [step.change.action for step in steps] == [Action.STORE] and self._said(memo, project):
            return Admission.KNOWN
        insert(self._caller, memo)
        self._replay(memo, steps, project)
        for rival in version.rivals:
            store.ties.add_conflict(memo.id, rival)
        if self._is_restore:
            store.occurrences.add(memo.id, version.occurrences)
        if version.is_read:
            store.readings.mark_read([memo.id])
        return Admission.QUARANTINED if memo.is_withheld else Admission.STORED

    def _vetted(self, version: Version) -> Version:
        memo, steps, place, *_ = vetted(version)
        if self._here or self._caller.namespace != DEFAULT_NAMESPACE:
            memo = memo._replace(namespace=self._caller.namespace)
        if self._is_restore:
            return Version(memo, steps, place)
        memo = memo._replace(triggers=tuple(each._replace(hold=False) for each in memo.triggers))
        origin, most = self._caller.origin, TRUST[Source.IMPORT]
        steps = [
            Step(change._replace(origin=origin), state._replace(trust=min(state.trust, most)))
            for change, state in steps
        ]
        return Version(memo._replace(origin=origin), steps, place)

    def _catch_up(self, known: Memo, steps: Sequence[Step], place: Place | None) -> Admission:
        """Apply the later changes of a newer export, unless the memo has changed here too."""
        caller = self._caller
        if self._here and known.state.project not in (None, caller.project.id):
            moved = known.state._replace(project=caller.project.id)
            caller.record(caller.change(Action.MOVE), [(known.id, moved)])
            return Admission.MOVED
        ours = [step.change.id for step in self._caller.store.memos.steps(known.id)]
        if [step.change.id for step in steps[: len(ours)]] != ours or len(steps) == len(ours):
            return Admission.KNOWN
        project = place and (known.state.project or self._project(place))
        self._replay(known, steps[len(ours) :], project)
        return Admission.UPDATED

    def _replay(self, memo: Memo, steps: Sequence[Step], project: str | None) -> None:
        caller, scope = self._caller, (memo.namespace, project)
        for change, state in steps:
            placed = [(memo.id, state._replace(project=project))]
            caller.store.memos.record(change, placed, scope, caller.origin)

    def _said(self, memo: Memo, project: str | None) -> bool:
        """Whether a store that was not empty already has this text there, under another id."""
        wanted = Filter(memo.namespace, project, retired=True)
        twins = self._caller.store.memos.twins(fingerprint(memo), wanted, clock.now())
        return not self._is_restore and any(twin.state.project == project for twin in twins)

    def _project(self, place: Place) -> str:
        if self._here:
            return self._caller.project.id
        if place not in self.projects:
            self.projects[place] = adopted(self._caller, place).id
        return self.projects[place]


def vetted(version: Version) -> Version:
    """Screened like any new text, and quarantined if it is suspect."""
    memo, steps, *_ = version
    described = (memo.content, memo.type, memo.context, memo.tags, memo.metadata)
    screened(Draft(*described, said_at=memo.said_at, key=memo.key, triggers=memo.triggers))
    check_text("grounding", ascii((memo.grounding, memo.suspicion)), limits.METADATA_CHARS)
    origins = (memo.origin, *(step.change.origin for step in steps))
    for name in {memo.namespace, *(name for origin in origins for name in origin)}:
        check_text("origin", name, limits.NAME_CHARS)
    if suspicion := suspicion_of(memo) or memo.suspicion:
        # Not even a restore is taken at its word for this. The person can release it again.
        last = steps[-1].state
        status = Status.QUARANTINED if last.status in _IN_USE else last.status
        state = last._replace(status=status, released=False)
        steps = [Step(steps[0].change, state)]
        memo = memo._replace(suspicion=suspicion, state=state)
    return version._replace(memo=memo, steps=steps)


def adopted(caller: Caller, place: Place) -> Project:
    for name in (place.name, *place.aliases):
        check_text("project", name, limits.CONTEXT_CHARS)
    return projects.adopt(caller.store, place.name, set(place.aliases))
