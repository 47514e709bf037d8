"""What a hook is given, and what it hands back."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from memokeep.actions.caller import Caller
from memokeep.doors.hooks.dialects import DIALECTS, Dialect
from memokeep.doors.session import Session
from memokeep.git.checkout import checkout_of, shown_path
from memokeep.memo import Origin, Source
from memokeep.settings import Settings, load_settings
from memokeep.store.injections import step_audience

if TYPE_CHECKING:
    from memokeep.actions.inject.client_files import ClientFiles


class Event:
    """One call of a hook. Its settings and its project are each worked out once, on first use."""

    def __init__(
        self,
        fields: Mapping[str, str],
        folder: str,
        environ: Mapping[str, str],
        session: Session,
        deadline: float,
        client: str,
        started_at: int,
    ) -> None:
        self.fields = fields
        self.folder = folder
        self.environ = environ
        self.session = session
        self.deadline = deadline  # When the hook's process stops waiting, in seconds since 1970.
        self.client = client
        # It is the same again if the hook repeats work that the worker began.
        self.started_at = started_at

    @property
    def dialect(self) -> Dialect:
        """Return the dialect of the client that sent the event."""
        return DIALECTS[self.client]

    @property
    def conversation(self) -> str:
        """Return the conversation's id, made safe to store."""
        return self.fields.get("session_id", "")[:100].encode(errors="replace").decode()

    @property
    def origin(self) -> Origin:
        """Return the origin of what the person says in this conversation."""
        return Origin(Source.USER, "hook", self.client, self.conversation)

    @property
    def audience(self) -> str:
        """Return the name under which what is shown at this tool call is recorded."""
        return step_audience(self.conversation, self.fields.get("agent_id", ""))

    @property
    def given_path(self) -> str:
        """Return the path that a tool was given, as it was written."""
        fields = self.fields
        return fields.get("tool_input.file_path") or fields.get("tool_input.notebook_path", "")

    @property
    def file(self) -> str:
        """Return the file that a tool was given, relative to the project if it is inside it."""
        if not self.given_path:
            return ""
        full_path = os.path.join(self.fields.get("cwd", self.folder), self.given_path)
        return shown_path(full_path, checkout_of(self.folder).top)

    @cached_property
    def client_files(self) -> "ClientFiles":
        """Return what the client has put into the conversation by itself."""
        from memokeep.actions.inject.client_files import ClientFiles

        transcript = self.fields.get("transcript_path", "")
        return ClientFiles(self.client, self.folder, self.environ, transcript)

    @cached_property
    def settings(self) -> Settings:
        """Read the settings."""
        return load_settings(self.environ)

    @cached_property
    def caller(self) -> Caller:
        """Open the store, creating it if there is none, and work out the project."""
        return self.session.caller(self.settings, self.folder, self.origin)

    def caller_if_in_use(self) -> Caller | None:
        """Return the caller, unless nothing was ever stored or this project is switched off."""
        return self.caller if self.settings.has_store and self.caller.project.enabled else None


class Reply:
    """What a hook tells the person and the agent.

    It is filled in step by step, so that a late failure does not lose an earlier receipt.
    """

    def __init__(self) -> None:
        self.person: list[str] = []
        self.agent: list[str] = []
        self.hold_reasons: list[str] = []  # Why the person should approve this step.
        self.starts_reader = False
