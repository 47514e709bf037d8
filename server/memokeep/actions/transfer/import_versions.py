"""Bringing an export's memos back, each with its id, project and history."""

from collections import defaultdict
from collections.abc import Sequence

from memokeep.actions.caller import Caller
from memokeep.actions.projects import switch
from memokeep.actions.transfer.versions import (
    ImportOutcome,
    ProjectRef,
    Version,
    local_project,
    outcome_of,
    validate_version,
)
from memokeep.actions.write import policies
from memokeep.actions.write.build import TRUST
from memokeep.actions.write.insert import Skipped, insert_memo
from memokeep.memo import (
    DEFAULT_NAMESPACE,
    Action,
    Memo,
    Source,
    StateChange,
    new_id,
)
from memokeep.store.erasures import Tombstone


class VersionImporter:
    def __init__(self, caller: Caller, *, here: bool) -> None:
        """With `here`, restored memos join the caller's project and namespace, not their own."""
        self._caller = caller
        self._here = here
        self.projects: dict[ProjectRef, str] = {}
        # Anyone can write a file, so its word on who said a memo counts only in a full restore.
        self._is_restore = caller.store.memos.is_unused()
        self._tombstones_brought: dict[str, set[str]] = defaultdict(set)  # By namespace.
        self.demoted = 0  # Memos that the file says are the person's, and that count as imported.

    def replay(self, version: Version) -> ImportOutcome:
        """Call inside a write."""
        store = self._caller.store
        new = {each for each in version.erased if not store.erasures.holds(each[0], "", each[1])}
        if new:
            store.erasures.add(Tombstone(new_id(), *each) for each in new)
            self._caller.audit("import erasures")
        for namespace, tombstone in new:
            self._tombstones_brought[namespace].add(tombstone)
        for place in version.switched_off if not self._here else ():
            self._switch_off(place)
        admission = self._restore(version)
        was_theirs = version.memo.origin.source is Source.USER
        self.demoted += was_theirs and admission is ImportOutcome.STORED and not self._is_restore
        return admission

    def _switch_off(self, place: ProjectRef) -> None:
        """A file does not switch off a project that is already in use here."""
        store = self._caller.store
        if self._is_restore or not store.projects.known_as(place.aliases):
            found = local_project(self._caller, place)
            switched = found._replace(enabled=place.enabled, journal=place.journal)
            switch(self._caller._replace(project=found), switched)

    def _restore(self, version: Version) -> ImportOutcome:
        store, (memo, steps, place, *_) = self._caller.store, self._vetted(version)
        if known := store.memos.get([memo.id]).get(memo.id):
            is_same = (known.namespace, known.content) == (memo.namespace, memo.content)
            if not is_same or known.suspicion:
                return ImportOutcome.KNOWN
            return self._catch_up(known, steps, place)
        project = self._project(place) if place else None
        stands_alone = [step.change.action for step in steps] == [Action.STORE]
        is_row = stands_alone and not self._is_restore
        try:
            insert_memo(
                self._caller.in_scope(memo.namespace, project),
                memo,
                _placed(steps, project),
                policies.IMPORTED_ROW if is_row else policies.IMPORTED_IN_SEQUENCE,
                conflicts=version.conflicts,
                # What was said anew after its erasure is in the export beside its tombstone.
                ignored_tombstones=self._tombstones_brought[memo.namespace],
            )
        except Skipped as skipped:
            return outcome_of(skipped)
        if self._is_restore:
            store.occurrences.add(memo.id, version.occurrences)
        if version.is_read:
            store.readings.mark_read([memo.id])
        return outcome_of(memo)

    def _vetted(self, version: Version) -> Version:
        memo, steps, place, *_ = validate_version(version)
        if self._here or self._caller.namespace != DEFAULT_NAMESPACE:
            memo = memo._replace(namespace=self._caller.namespace)
        if self._is_restore:
            return Version(memo, steps, place)
        memo = memo._replace(triggers=tuple(each._replace(hold=False) for each in memo.triggers))
        origin, most = self._caller.origin, TRUST[Source.IMPORT]
        steps = [
            StateChange(
                change._replace(origin=origin), state._replace(trust=min(state.trust, most))
            )
            for change, state in steps
        ]
        return Version(memo._replace(origin=origin), steps, place)

    def _catch_up(
        self, known: Memo, steps: Sequence[StateChange], place: ProjectRef | None
    ) -> ImportOutcome:
        """Apply the later changes of a newer export, unless the memo has changed here too."""
        caller = self._caller
        if self._here and known.state.project not in (None, caller.project.id):
            moved = known.state._replace(project=caller.project.id)
            caller.record(caller.change(Action.MOVE), [(known.id, moved)])
            return ImportOutcome.MOVED
        ours = [step.change.id for step in self._caller.store.memos.history(known.id)]
        if [step.change.id for step in steps[: len(ours)]] != ours or len(steps) == len(ours):
            return ImportOutcome.KNOWN
        project = place and (known.state.project or self._project(place))
        for change, state in _placed(steps[len(ours) :], project):
            caller.in_scope(known.namespace, project).record(change, [(known.id, state)])
        return ImportOutcome.UPDATED

    def _project(self, place: ProjectRef) -> str:
        if self._here:
            return self._caller.project.id
        if place not in self.projects:
            self.projects[place] = local_project(self._caller, place).id
        return self.projects[place]


def _placed(steps: Sequence[StateChange], project: str | None) -> list[StateChange]:
    return [StateChange(change, state._replace(project=project)) for change, state in steps]
