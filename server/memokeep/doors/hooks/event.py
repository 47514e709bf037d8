"""What a hook is given, and what it hands back."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from memokeep.actions.caller import Caller
from memokeep.doors.hooks.dialects import DIALECTS, Dialect
from memokeep.doors.session import Session
from memokeep.git.checkout import checkout_of, shown_path
from memokeep.memo import Origin, Source
from memokeep.settings import Settings, load_settings

if TYPE_CHECKING:
    from memokeep.actions.inject.client_files import ClientFiles


class Event(NamedTuple):
    fields: Mapping[str, str]
    folder: str
    environ: Mapping[str, str]
    session: Session
    deadline: float  # When the hook's process stops waiting, in seconds since the epoch.
    client: str
    began: int  # The same again if the hook gave up on the worker, and repeats its work.

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.client]

    @property
    def conversation(self) -> str:
        return self.fields.get("session_id", "")[:100].encode(errors="replace").decode()

    @property
    def origin(self) -> Origin:
        return Origin(Source.USER, "hook", self.client, self.conversation)

    @property
    def file(self) -> str:
        """The file that a tool was given, from the top of the project if it is inside it."""
        fields = self.fields
        path = fields.get("tool_input.file_path") or fields.get("tool_input.notebook_path")
        if not path:
            return ""
        whole = os.path.join(fields.get("cwd", self.folder), path)
        return shown_path(whole, checkout_of(self.folder).top)

    def loaded(self) -> "ClientFiles":
        """What the client has put into the conversation by itself."""
        from memokeep.actions.inject.client_files import ClientFiles

        transcript = self.fields.get("transcript_path", "")
        return ClientFiles(self.client, self.folder, self.environ, transcript)

    def settings(self) -> Settings:
        return load_settings(self.environ)

    def caller(self, settings: Settings) -> Caller:
        return self.session.caller(settings, self.folder, self.origin)

    def caller_if_in_use(self, settings: Settings) -> Caller | None:
        """None if nothing was ever stored, or if this project is switched off."""
        if not settings.has_store:
            return None
        caller = self.caller(settings)
        return caller if caller.project.enabled else None


class Reply:
    """Filled in step by step, so that a late failure does not lose an earlier receipt."""

    def __init__(self) -> None:
        self.person: list[str] = []
        self.agent: list[str] = []
        self.hold: list[str] = []  # Why the person should approve this step.
        self.starts_reader = False
