"""Storing what `sources` has read. An import revives nothing that was forgotten or erased."""

from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions import projects
from memokeep.actions.caller import Caller
from memokeep.actions.journal import record, session_state
from memokeep.actions.transfer import auto_memory, import_notes
from memokeep.actions.transfer.import_notes import Document
from memokeep.actions.transfer.import_versions import VersionImporter
from memokeep.actions.transfer.refused_prompts import RefusedPrompts
from memokeep.actions.transfer.versions import ImportOutcome, Version, outcome_of
from memokeep.actions.write import policies, remember
from memokeep.actions.write.build import build_memo
from memokeep.actions.write.insert import Skipped, check_policy, insert_memo
from memokeep.actions.write.validation import check_text, validate
from memokeep.memo import (
    DEFAULT_NAMESPACE,
    TURNS_AND_NOTES,
    Action,
    Change,
    Draft,
    Memo,
    MemoType,
    Project,
    Source,
    StateChange,
    Status,
    id_for,
)
from memokeep.rules.turns import AGENT, PERSON
from memokeep.settings import Settings
from memokeep.text.fingerprints import tombstone_of_text

_MOST_LINKS = 50


class SourceHistory(NamedTuple):
    """What another tool knew of a row's life. Other rows are named by their `ref`."""

    valid_from: int | None = None
    valid_to: int | None = None
    successor: str = ""
    is_successor: bool = False
    quarantined: bool = False
    links: tuple[tuple[str, str], ...] = ()  # A relation and its target.


class ImportRow(NamedTuple):
    """One memo to import. With a `ref` it is stored as its source has it, and corrects nothing."""

    draft: Draft
    tool: str = ""
    ref: str = ""  # Its permanent id in that tool.
    past: SourceHistory = SourceHistory()
    folder: str = ""  # Its project, by folder or by name. With neither, it is the caller's.
    project_name: str = ""
    namespace: str = ""
    notes: Document | None = None  # For a memo that is a whole file, that file as notes.
    warnings: tuple[str, ...] = ()  # How it differs from its source, for the report.


class Importer:
    """One import. It decides where each item goes, and keeps the counts for the report."""

    def __init__(self, caller: Caller, settings: Settings, *, here: bool, everywhere: bool) -> None:
        """Start an import. Memos go to their own projects, unless `here` or `everywhere` is set."""
        caller.require_enabled()
        self._caller, self._settings = caller, settings
        self._here, self._everywhere = here or everywhere, everywhere
        self._versions = VersionImporter(caller, here=here)
        self._projects: dict[tuple[str, str], Project] = {}
        self._journaled: tuple[object, set[str]] = (None, set())
        self._refused = RefusedPrompts()
        self.namespaces: set[str] = set()  # Those that memos went to, besides the caller's.
        self.prompts = 0  # How many of the person's turns were stored, for the reader to read.
        self.waiting: set[str] = set()  # Project names that match no single project here.

    @property
    def demoted(self) -> int:
        """Count the memos that a file calls the person's own, and that count as imported."""
        return self._versions.demoted

    @property
    def elsewhere(self) -> list[str]:
        """List the names of the other projects that memos went to."""
        restored = {key: ref.name for ref, key in self._versions.projects.items()}
        placed = {each.id: each.name for each in self._projects.values() if each.enabled}
        named = {} if self._here else restored | placed
        return [name for key, name in named.items() if key != self._caller.project.id]

    def import_item(self, item: ImportRow | Document | Version) -> list[ImportOutcome]:
        """Import one item, and say what became of its memos. Call inside a write.

        An item that is refused leaves nothing behind.
        """
        if isinstance(item, Version):
            with self._caller.store.writing():
                return [self._versions.import_version(item)]
        caller = self._caller_for(item)
        document = item if isinstance(item, Document) else item.notes
        topic = document.topic if document else ""
        if not caller.project.enabled or (topic and auto_memory.is_excluded(caller, topic)):
            return [ImportOutcome.OFF] if isinstance(item, ImportRow) or item.sections else []
        with caller.store.writing():
            if isinstance(item, Document):
                return self._import_file(caller, item, None)
            if item.notes:
                return self._import_file(caller, item.notes, item)
            return [self._import_row(caller, item)]

    def _import_file(
        self, caller: Caller, notes: Document, as_memo: ImportRow | None
    ) -> list[ImportOutcome]:
        """Import a file as notes, or as one memo that takes the place of any notes of it."""
        notes = notes._replace(everywhere=notes.everywhere or self._everywhere)
        # As one memo, a file that was once notes would bring back those that were taken back.
        if not as_memo or import_notes.has_part_taken_back(caller, notes):
            return import_notes.import_document(caller, notes)
        outcome = self._import_row(caller, as_memo)
        return [outcome, *import_notes.import_document(caller, notes._replace(sections=()))]

    def would_store(self, turn: ImportRow) -> bool:
        """Tell whether importing a transcript's turn would add it, without writing anything."""
        caller = self._caller_for(turn)
        draft = turn.draft._replace(id=id_for(caller.namespace, turn.tool, turn.ref))
        try:
            check_policy(caller, draft, policies.IMPORTED_IN_SEQUENCE)
        except Skipped:
            return False
        # As the person's, so that it is spared the search for poisoned text.
        author = caller.as_source(Source.USER)
        memo = build_memo(author, draft, clock.now())
        return not (self._was_journaled(caller, memo) or self._is_journal_off(caller, memo))

    def _import_row(self, caller: Caller, row: ImportRow) -> ImportOutcome:
        draft = validate(row.draft._replace(everywhere=row.draft.everywhere or self._everywhere))
        is_reply_to_erased = self._refused.is_answered_by(draft)
        outcome = ImportOutcome.ERASED if is_reply_to_erased else self._add(caller, draft, row)
        is_prompt = draft.type is MemoType.TURN and draft.metadata.get("speaker") == PERSON
        self.prompts += is_prompt and outcome is ImportOutcome.STORED
        self._refused.note(draft, is_erased=outcome is ImportOutcome.ERASED)
        return outcome

    def _add(self, caller: Caller, draft: Draft, row: ImportRow) -> ImportOutcome:
        try:
            if row.ref:
                return self._add_from_tool(caller, draft, row)
            if row.notes and _is_later_edit(caller, draft):
                draft = draft._replace(said_at=row.notes.written_at)
            return outcome_of(remember.store_validated(caller, draft, policies.IMPORTED_ROW).memo)
        except Skipped as skipped:
            return outcome_of(skipped)

    def _caller_for(self, item: ImportRow | Document) -> Caller:
        """Return the caller in the namespace and the project that an item goes to."""
        caller, name = self._caller, ""
        if isinstance(item, ImportRow):
            name = item.project_name
            caller = caller._replace(origin=caller.origin._replace(client=item.tool))
            if item.namespace and caller.namespace == DEFAULT_NAMESPACE and not self._here:
                check_text("namespace", item.namespace, limits.NAME_CHARS)
                caller = caller._replace(namespace=item.namespace)
                self.namespaces |= {item.namespace} - {DEFAULT_NAMESPACE}
        if not (item.folder or name):
            return caller
        own = self._project(item.folder, name)
        if self._here:  # What was switched off where it was said stays out, wherever it is sent.
            kept = own.journal and caller.project.journal
            return caller._replace(
                project=caller.project._replace(enabled=own.enabled, journal=kept)
            )
        return caller._replace(project=own, folder=item.folder or caller.folder)

    def _project(self, folder: str, name: str) -> Project:
        if (folder, name) not in self._projects:
            check_text("project", folder + name, limits.CONTEXT_CHARS)
            store, here = self._caller.store, self._caller.project
            if folder:
                found = projects.project_of(store, folder)
            else:
                found, waits = projects.find_by_name(store, name, here)
                if waits and not self._here:
                    self.waiting.add(name)
            self._projects[folder, name] = found
        return self._projects[folder, name]

    def _add_from_tool(self, caller: Caller, draft: Draft, row: ImportRow) -> ImportOutcome:
        """Store a row that has an id in its own tool, with the history that it had there."""
        past = row.past

        def local_id(ref: str) -> str:
            return id_for(caller.namespace, row.tool, ref)

        if links := [{"relation": r, "to": local_id(to)} for r, to in past.links[:_MOST_LINKS]]:
            draft = validate(draft._replace(metadata={**draft.metadata, "links": links}))
        memo_id = local_id(row.ref)
        successor = local_id(past.successor) if past.successor else ""
        if known := caller.store.memos.get([memo_id]).get(memo_id):
            return self._catch_up(caller, known, past, successor)
        memo = _as_it_began(build_memo(caller, draft._replace(id=memo_id), clock.now()), past)
        is_in_sequence = memo.conversation or successor or past.is_successor or past.valid_to
        policy = policies.IMPORTED_IN_SEQUENCE if is_in_sequence else policies.IMPORTED_FROM_TOOL
        if memo.conversation and self._was_journaled(caller, memo):
            return ImportOutcome.KNOWN
        if memo.conversation and self._is_journal_off(caller, memo):
            return ImportOutcome.OFF
        first = Action.REPLACE if past.is_successor else Action.STORE
        action = Action.KEEP if memo.type in TURNS_AND_NOTES else first
        history = [StateChange(_change(caller, memo.id, action, memo.said_at), memo.state)]
        if ending := _ending(caller, memo, past, successor):
            history.append(ending)
        insert_memo(caller, memo, history, policy)
        return outcome_of(memo)

    def _is_journal_off(self, caller: Caller, turn: Memo) -> bool:
        """Tell whether the journal is off for a turn now, or was when it was said."""
        speaker = AGENT if turn.metadata.get("speaker") == AGENT else PERSON
        is_off = speaker not in record.journaled_speakers(self._settings.choices, caller.project)
        return is_off or session_state.was_journal_off(
            self._settings.home, turn.conversation, speaker
        )

    def _was_journaled(self, caller: Caller, turn: Memo) -> bool:
        """Tell whether a turn's words got here by another way, such as the live journal."""
        if self._journaled[0] != (key := (turn.conversation, turn.origin)):
            way = (turn.origin.door, turn.origin.client)
            texts = caller.store.turns.texts_from_elsewhere(
                caller.namespace, turn.conversation, *way
            )
            self._journaled = (key, set(map(tombstone_of_text, texts)))
        return tombstone_of_text(turn.content) in self._journaled[1]

    def _catch_up(
        self, caller: Caller, known: Memo, past: SourceHistory, successor: str
    ) -> ImportOutcome:
        """Update a row that was imported before: move it here, or end it as its source has."""
        if self._here and known.state.project not in (None, caller.project.id):
            moved = known.state._replace(project=None if self._everywhere else caller.project.id)
            caller.set_state(
                known, Action.KEEP if known.type in TURNS_AND_NOTES else Action.MOVE, moved
            )
            return ImportOutcome.MOVED
        ending = _ending(caller, known, past, successor)
        if not ending or len(caller.store.memos.history(known.id)) > 1:  # It has changed here.
            return ImportOutcome.KNOWN
        caller.record(ending.change, [(known.id, ending.state)])
        return ImportOutcome.UPDATED


def _is_later_edit(caller: Caller, draft: Draft) -> bool:
    """Tell whether a file's own date would lose to the copy that was made of it earlier."""
    memos = caller.store.memos
    copies = memos.get(memos.with_key(draft.key, caller.here, clock.now())).values()
    return any(copy.said_at >= (draft.said_at or 0) for copy in copies)


def _as_it_began(memo: Memo, past: SourceHistory) -> Memo:
    state = memo.state._replace(valid_from=past.valid_from or memo.state.valid_from)
    if past.quarantined:
        suspicion = memo.suspicion or "it was in quarantine where it came from"
        return memo._replace(state=state._replace(status=Status.QUARANTINED), suspicion=suspicion)
    return memo._replace(state=state)


def _ending(caller: Caller, memo: Memo, past: SourceHistory, successor: str) -> StateChange | None:
    """Build the change that ends a memo, if its source says that it has an end.

    A replacement shares its change with the successor's first, as one made here does.
    """
    if past.valid_to is None:
        return None
    if successor and past.valid_to <= clock.now():
        state = memo.state.replaced(successor, past.valid_to)
        change = _change(caller, successor, Action.REPLACE, past.valid_to)
    else:
        state = memo.state._replace(valid_to=past.valid_to)
        change = _change(caller, f"{memo.id} ends", Action.SCHEDULE, memo.said_at)
    return StateChange(change, state)


def _change(caller: Caller, of: str, action: Action, at: int) -> Change:
    return Change(id_for("change", of), action, min(at, clock.now()), caller.origin)
