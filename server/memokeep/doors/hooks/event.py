"""What a hook is given, and what it hands back."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from memokeep import settings
from memokeep.actions.caller import Caller
from memokeep.doors.session import Session
from memokeep.memo import Origin, Source
from memokeep.settings import Settings


class Event(NamedTuple):
    fields: Mapping[str, str]
    folder: str
    environ: Mapping[str, str]
    session: Session
    deadline: float  # When the hook's process stops waiting, in seconds since the epoch.

    @property
    def conversation(self) -> str:
        return self.fields.get("session_id", "")[:100].encode(errors="replace").decode()

    @property
    def origin(self) -> Origin:
        return Origin(Source.USER, "hook", "claude-code", self.conversation)

    def settings(self) -> Settings:
        return settings.load(self.environ)

    def caller(self, chosen: Settings) -> Caller:
        return self.session.caller(chosen, self.folder, self.origin)

    def caller_if_in_use(self, chosen: Settings) -> Caller | None:
        """None if nothing was ever stored, or if this project is switched off."""
        if not os.path.exists(chosen.database):
            return None
        caller = self.caller(chosen)
        return caller if caller.project.enabled else None


class Reply(NamedTuple):
    """Filled in step by step, so that a late failure does not lose an earlier receipt."""

    person: list[str]
    agent: list[str]
    hold: list[str]  # Why the person should approve this step.
