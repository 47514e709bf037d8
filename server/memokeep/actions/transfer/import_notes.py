"""Importing a file's sections as notes. An edit makes a new version, and a deletion retires one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.transfer.versions import ImportOutcome, outcome_of
from memokeep.actions.write import policies
from memokeep.actions.write.append import append
from memokeep.actions.write.build import fingerprint
from memokeep.actions.write.insert import Skipped, check_policy
from memokeep.git.checkout import checkout_of, shown_path
from memokeep.memo import (
    FILE_KEY,
    KEPT,
    TAKEN_BACK,
    Action,
    Draft,
    Memo,
    MemoType,
    Status,
    file_key,
)
from memokeep.rules.credentials import mask_credentials

_STATED = ("date", "status", "superseded", "successor")  # Metadata that the file itself states.
_PRESENT = (*KEPT, Status.QUARANTINED)
_SAME_SECTION = 60  # rapidfuzz's ratio, for a section whose heading was rewritten too.
_COMPARED_CHARS = 2000
_MOST_COMPARED = 200


class Section(NamedTuple):
    """One part of a file, which becomes one note."""

    text: str  # With its credentials masked.
    line: int
    heading: str  # With the headings above it.
    date: int | None = None  # The one that the file itself gives it.
    status: str = ""
    is_superseded: bool = False
    successor: str = ""  # The path of the file that supersedes it, if that is known.


class Document(NamedTuple):
    """A file as it stands. Without sections it is empty, or gone."""

    path: str
    sections: Sequence[Section] = ()
    written_at: int | None = None
    tags: tuple[str, ...] = ()
    loaded_by: str = ""  # A client that reads this file by itself.
    folder: str = ""  # Its project, if that is not the caller's.
    everywhere: bool = False
    root: str = ""  # The folder that it was found in, as `path_namer` gives it.
    name: str = ""  # What its notes call a file that is gone. Its path may now lead to another.
    topic: str = ""  # For a file of auto memory, what `auto_memory.topic_id` calls it.


def imported_files(caller: Caller, *, everywhere: bool) -> list[tuple[str, str | None]]:
    """List the files that notes have been taken from, each with its root."""
    scope = None if everywhere else caller.project.id
    notes, now = caller.store.notes, clock.now()
    return [
        (file, root)
        for status in _PRESENT
        for file, root, project in notes.files(FILE_KEY, caller.here._replace(status=status), now)
        if project == scope
    ]


def path_namer(caller: Caller, *, everywhere: bool) -> Callable[[str], str]:
    """Return a function that gives the name by which notes refer to a path."""
    # A global note has no project, so it gets a top that no path is under, and stays absolute.
    top = "\0" if everywhere else checkout_of(caller.folder).top
    return lambda path: mask_credentials(shown_path(path, top).encode(errors="replace").decode())


def import_document(caller: Caller, document: Document) -> list[ImportOutcome]:
    """Bring a file's notes up to date, and say what became of each. Call inside a write."""
    drafts, versions = _drafts_and_versions(caller, document)
    old = [memo for memo in versions if memo.state.status in _PRESENT]
    forgotten = {memo.content for memo in versions if memo.state.status in TAKEN_BACK}

    pairs = _match_sections(drafts, old)
    outcomes = [
        _import_section(caller, draft, pairs.get(at), forgotten) for at, draft in enumerate(drafts)
    ]
    still_there = {
        memo.id
        for at, memo in pairs.items()
        if memo.content == drafts[at].content
        or outcomes[at] not in (ImportOutcome.ERASED, ImportOutcome.KNOWN)
    }
    if gone := [memo for memo in old if memo.id not in still_there]:
        change = caller.change(Action.KEEP)
        caller.record(change, [(m.id, m.state.ended(Status.REMOVED, change.at)) for m in gone])
    return outcomes + [ImportOutcome.REMOVED] * len(gone)


def has_part_taken_back(caller: Caller, document: Document) -> bool:
    """Tell whether the person has forgotten or erased any of a file's notes."""
    drafts, versions = _drafts_and_versions(caller, document)
    try:
        for draft in drafts:
            check_policy(caller, draft, policies.IMPORTED_IN_SEQUENCE)
    except Skipped:
        return True
    return any(memo.state.status in TAKEN_BACK for memo in versions)


def _drafts_and_versions(caller: Caller, document: Document) -> tuple[list[Draft], list[Memo]]:
    """Return a draft for each section, and every note that the file has had, oldest first."""
    name_of = path_namer(caller, everywhere=document.everywhere)
    file = document.name or name_of(document.path)
    drafts = [_draft(document, file, section, name_of) for section in document.sections]
    scope = None if document.everywhere else caller.project.id
    memos = caller.store.memos
    ids = memos.with_key(file_key(file), caller.here._replace(retired=True), clock.now())
    known = memos.get(ids)
    return drafts, [known[key] for key in ids[::-1] if known[key].state.project == scope]


def _draft(document: Document, file: str, section: Section, name_of: Callable[[str], str]) -> Draft:
    heading = mask_credentials(section.heading)[: limits.NAME_CHARS]
    place = {"file": file, "line": section.line, "heading": heading}
    known = {
        "loaded_by": document.loaded_by,
        "root": document.root,
        "date": section.date and clock.iso(section.date),
        "status": mask_credentials(section.status)[: limits.NAME_CHARS],
        "superseded": section.is_superseded,
        "successor": section.successor and name_of(section.successor),
    }
    return Draft(
        section.text,
        MemoType.NOTE,
        context=" > ".join(filter(None, [file.rpartition("/")[2], heading])),
        tags=document.tags,
        metadata=place | {name: value for name, value in known.items() if value},
        everywhere=document.everywhere,
        said_at=section.date or document.written_at,
        key=file_key(file),
        is_from_file=True,
    )


def _import_section(
    caller: Caller, draft: Draft, old: Memo | None, forgotten: set[str]
) -> ImportOutcome:
    is_same = old and (old.content, old.context) == (draft.content, draft.context)
    gains_date = old and "date" in draft.metadata and "date" not in old.metadata
    if old and is_same and not gains_date and (old.is_sensitive or not draft.is_sensitive):
        kept = {name: value for name, value in old.metadata.items() if name not in _STATED}
        if old.metadata != (metadata := {**kept, **draft.metadata}):
            caller.store.notes.relocate(
                old.id, metadata, fingerprint(old._replace(metadata=metadata))
            )
        return ImportOutcome.KNOWN
    if draft.content in forgotten:
        return ImportOutcome.KNOWN
    try:
        note = append(caller, draft, old, policies.IMPORTED_IN_SEQUENCE)
    except Skipped as skipped:
        return outcome_of(skipped)
    return ImportOutcome.REPLACED if old and not note.is_withheld else outcome_of(note)


def _match_sections(drafts: list[Draft], old: list[Memo]) -> dict[int, Memo]:
    """Find the note that each section was: by its text, else its heading, else by likeness."""
    from rapidfuzz import fuzz, process

    pairs: dict[int, Memo] = {}
    left = {memo.id: memo for memo in old}
    traits: tuple[Callable[[Draft | Memo], object], ...] = (
        lambda each: each.content,
        lambda each: each.metadata.get("heading"),
    )
    for trait in traits:
        waiting: dict[object, list[Memo]] = {}
        for memo in reversed(left.values()):
            waiting.setdefault(trait(memo), []).append(memo)
        for at, draft in enumerate(drafts):
            if at not in pairs and (alike := waiting.get(trait(draft))):
                pairs[at] = left.pop(alike.pop().id)
    for at, draft in enumerate(drafts if len(left) <= _MOST_COMPARED else ()):
        if left and at not in pairs:
            texts = {key: memo.content[:_COMPARED_CHARS] for key, memo in left.items()}
            text = draft.content[:_COMPARED_CHARS]
            if best := process.extractOne(
                text, texts, scorer=fuzz.ratio, score_cutoff=_SAME_SECTION
            ):
                pairs[at] = left.pop(best[2])
    return pairs
