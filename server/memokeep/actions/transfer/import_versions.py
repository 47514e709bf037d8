"""Importing Memokeep's own export, in which each memo has its id, project and history."""

from collections import defaultdict
from collections.abc import Sequence

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.projects import switch
from memokeep.actions.transfer import commit_notes
from memokeep.actions.transfer.refused_prompts import RefusedPrompts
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
from memokeep.actions.write.insert import Skipped, check_policy, insert_memo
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
    """The import of one export. Into an unused store it is a full restore."""

    def __init__(self, caller: Caller, *, here: bool) -> None:
        """Start an import. With `here`, memos join the caller's project and namespace."""
        self._caller = caller
        self._here = here
        self.projects: dict[ProjectRef, str] = {}
        # Anyone can write a file, so its word on who said a memo counts only in a full restore.
        self._is_restore = caller.store.memos.is_unused()
        self._tombstones_brought: dict[str, set[str]] = defaultdict(set)  # By namespace.
        self._had_erasures, self._started_at = caller.store.erasures.any(), clock.now()
        self._refused = RefusedPrompts()
        self.demoted = 0  # Memos that the file says are the person's, and that count as imported.

    def import_version(self, version: Version) -> ImportOutcome:
        """Import one row, with the tombstones and switches that it carries. Call inside a write."""
        self._add_tombstones(version.erased)
        if not self._here:
            for project in version.switched_off:
                self._switch_off(project)
        is_reply_to_erased = self._refused.is_answered_by(version.memo)
        outcome = ImportOutcome.ERASED if is_reply_to_erased else self._restore(version)
        self._refused.note(version.memo, is_erased=outcome is ImportOutcome.ERASED)
        was_the_persons = version.memo.origin.source is Source.USER
        if was_the_persons and outcome is ImportOutcome.STORED and not self._is_restore:
            self.demoted += 1
        return outcome

    def _add_tombstones(self, erased: Sequence[tuple[str, str]]) -> None:
        erasures = self._caller.store.erasures
        new = {
            (space, hashed) for space, hashed in erased if not erasures.contains(space, "", hashed)
        }
        for namespace, hashed in new:
            erasures.add([Tombstone(new_id(), namespace, hashed)])
            self._tombstones_brought[namespace].add(hashed)
        for namespace in {namespace for namespace, _ in new}:
            commit_notes.delete_erased(self._caller, namespace, self._tombstones_brought[namespace])
        if new:
            self._caller.audit("import erasures")

    def _switch_off(self, ref: ProjectRef) -> None:
        """Switch a project off as the file says, unless it is already in use here."""
        store = self._caller.store
        if self._is_restore or not store.projects.known_as(ref.aliases):
            found = local_project(self._caller, ref)
            switched = found._replace(enabled=ref.enabled, journal=ref.journal)
            switch(self._caller._replace(project=found), switched)

    def _restore(self, version: Version) -> ImportOutcome:
        store = self._caller.store
        memo, history, ref, *_ = self._validated(version)
        if known := store.memos.get([memo.id]).get(memo.id):
            is_same = (known.namespace, known.content) == (memo.namespace, memo.content)
            if not is_same or known.suspicion:
                return ImportOutcome.KNOWN
            return self._catch_up(known, history, ref)
        stands_alone = [entry.change.action for entry in history] == [Action.STORE]
        may_be_duplicate = stands_alone and not self._is_restore
        # What was said anew after its erasure is in the export beside its tombstone.
        ignored = self._tombstones_brought[memo.namespace]
        try:
            if ref and ref not in self.projects:  # An erased memo must not create its project.
                anywhere = self._caller.in_scope(memo.namespace, None)
                check_policy(anywhere, memo, self._policy(may_be_duplicate=False), ignored)
            project = self._project(ref) if ref else None
            insert_memo(
                self._caller.in_scope(memo.namespace, project),
                memo,
                _in_project(history, project),
                self._policy(may_be_duplicate=may_be_duplicate),
                conflicts=version.conflicts,
                ignored_tombstones=ignored,
            )
        except Skipped as skipped:
            return outcome_of(skipped)
        if self._is_restore:
            store.occurrences.add(memo.id, version.occurrences)
        if version.is_read:
            store.readings.mark_read([memo.id])
        return outcome_of(memo)

    def _policy(self, *, may_be_duplicate: bool) -> policies.Policy:
        """Choose a row's policy. Where only the file has tombstones, no text need be hashed."""
        policy = policies.IMPORTED_EXPORT if may_be_duplicate else policies.IMPORTED_IN_SEQUENCE
        if self._had_erasures or self._caller.store.erasures.any_since(self._started_at):
            return policy
        return policy._replace(erased=policies.Erased.ALLOW)

    def _validated(self, version: Version) -> Version:
        """Validate a version. Outside a restore, it gets an import's trust and loses its holds."""
        memo, history, ref, *_ = validate_version(version)
        if self._here or self._caller.namespace != DEFAULT_NAMESPACE:
            memo = memo._replace(namespace=self._caller.namespace)
        if self._is_restore:
            return Version(memo, history, ref)
        memo = memo._replace(triggers=tuple(each._replace(hold=False) for each in memo.triggers))
        origin, most = self._caller.origin, TRUST[Source.IMPORT]
        history = [
            StateChange(
                change._replace(origin=origin), state._replace(trust=min(state.trust, most))
            )
            for change, state in history
        ]
        return Version(memo._replace(origin=origin), history, ref)

    def _catch_up(
        self, known: Memo, history: Sequence[StateChange], ref: ProjectRef | None
    ) -> ImportOutcome:
        """Apply the later changes of a newer export, unless the memo has changed here too."""
        caller = self._caller
        if self._here and known.state.project not in (None, caller.project.id):
            moved = known.state._replace(project=caller.project.id)
            caller.record(caller.change(Action.MOVE), [(known.id, moved)])
            return ImportOutcome.MOVED
        ours = [entry.change.id for entry in self._caller.store.memos.history(known.id)]
        if [entry.change.id for entry in history[: len(ours)]] != ours or len(history) == len(ours):
            return ImportOutcome.KNOWN
        project = (known.state.project or self._project(ref)) if ref else None
        for change, state in _in_project(history[len(ours) :], project):
            caller.in_scope(known.namespace, project).record(change, [(known.id, state)])
        return ImportOutcome.UPDATED

    def _project(self, ref: ProjectRef) -> str:
        if self._here:
            return self._caller.project.id
        if ref not in self.projects:
            self.projects[ref] = local_project(self._caller, ref).id
        return self.projects[ref]


def _in_project(history: Sequence[StateChange], project: str | None) -> list[StateChange]:
    return [StateChange(change, state._replace(project=project)) for change, state in history]
