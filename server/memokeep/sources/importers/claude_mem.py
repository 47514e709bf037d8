"""Imports claude-mem's database.

Its prompts become turns. The rest was written by a model, and becomes notes.
"""

from collections.abc import Iterator

from pydantic import AliasChoices, BaseModel, Field

from memokeep import clock, limits
from memokeep.actions.transfer.importer import ImportRow
from memokeep.memo import Draft, MemoType
from memokeep.rules import turns
from memokeep.rules.credentials import mask_credentials
from memokeep.rules.turns import PrivacyState
from memokeep.sources.fields import Moment, Name, Tags
from memokeep.sources.rows import Item, Row, SkippedRow, convert
from memokeep.store.external_db import ExternalDatabase
from memokeep.text.private import without_private

TABLES = {"observations", "session_summaries", "user_prompts"}
_TOOL = "claude-mem"
_SESSION = ("content_session_id", "claude_session_id")  # Its versions differ in the name.


class _Dated(BaseModel):
    project: str = ""
    at: Moment = Field(None, validation_alias=AliasChoices("created_at_epoch", "created_at"))


class _Observation(_Dated):
    type: str = ""
    title: str = ""
    subtitle: str = ""
    narrative: str = ""
    text: str = ""
    facts: Tags = ()
    concepts: Tags = ()
    files_modified: Tags = ()


class _Summary(_Dated):
    request: str = ""
    investigated: str = ""
    learned: str = ""
    completed: str = ""
    next_steps: str = ""
    notes: str = ""


class _Prompt(_Dated):
    session: Name = Field("unknown", validation_alias=AliasChoices(*_SESSION))
    prompt_text: str


def read(db: ExternalDatabase) -> Iterator[Row]:
    """Yield a row for each prompt, observation and session summary."""
    # A worktree is a project of its own until it is merged. Its prompts are never marked so.
    merged = {
        str(fields.get("project")): str(parent)
        for table in ("observations", "session_summaries")
        for _, fields in db.rows(table)
        if (parent := fields.get("merged_into_project"))
    }
    for row in _rows(db):
        if isinstance(item := row.item, ImportRow):
            item = item._replace(project_name=merged.get(item.project_name, item.project_name))
        yield row._replace(item=item)


def _rows(db: ExternalDatabase) -> Iterator[Row]:
    projects = {
        str(session[name]): str(session.get("project", ""))
        for _, session in db.rows("sdk_sessions")
        for name in _SESSION
        if name in session
    }
    privacy: dict[str, PrivacyState] = {}

    def prompt(row: _Prompt) -> Item:
        before = privacy.get(row.session, PrivacyState.NONE).after_reply()
        text, privacy[row.session], _ = turns.filter_prompt(row.prompt_text, before)
        if not text:
            return SkippedRow("off the record, or not typed")
        draft = turns.turn(text, turns.PERSON, row.session, row.at or clock.now(), {})
        name = row.project or projects.get(row.session, "")
        return ImportRow(draft, _TOOL, f"{row.session} {row.at} {text}", project_name=name)

    for number, fields in db.rows("user_prompts"):
        yield Row(number, convert(_Prompt, fields, prompt), "user_prompts row")
    for number, fields in db.rows("observations"):
        yield Row(number, convert(_Observation, fields, _observation), "observations row")
    for number, fields in db.rows("session_summaries"):
        yield Row(number, convert(_Summary, fields, _summary), "session_summaries row")


def _observation(row: _Observation) -> Item:
    parts = [row.title, row.subtitle, row.narrative, row.text, *(f"- {fact}" for fact in row.facts)]
    tags = (row.type, *row.concepts)[: limits.TAGS]
    return _note(row, parts, tags, list(row.files_modified[: turns.MOST_FILES]))


def _summary(row: _Summary) -> Item:
    fields = row.model_dump(exclude=set(_Dated.model_fields))
    labelled = [
        f"{name.replace('_', ' ').capitalize()}: {value}"
        for name, value in fields.items()
        if value.strip()
    ]
    return _note(row, labelled, ("summary",), [])


def _note(row: _Dated, parts: list[str], tags: tuple[str, ...], edited: list[str]) -> Item:
    whole = "\n".join(dict.fromkeys(filter(None, map(str.strip, parts))))
    if not (text := mask_credentials(without_private(whole)).strip()):
        return SkippedRow("empty")
    metadata = {"derived": _TOOL} | ({"files": edited} if edited else {})
    draft = Draft(text, MemoType.NOTE, tags=tags, metadata=metadata, said_at=row.at)
    return ImportRow(draft, _TOOL, f"{row.project} {row.at} {text}", project_name=row.project)
