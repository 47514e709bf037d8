"""What a hook is given, and what it hands back."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from memokeep import paths
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.doors.hooks import workplace
from memokeep.doors.hooks.dialects import DIALECTS, Dialect
from memokeep.doors.session import Session
from memokeep.git.checkout import checkout_of, path_within
from memokeep.memo import CLAUDE_CODE, Origin, Source
from memokeep.rules import authorship
from memokeep.settings import Settings, load_settings
from memokeep.store.injections import step_audience
from memokeep.system.platform import spelling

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
        self.folder = spelling.native(folder)  # Where the client was launched.
        self.environ = environ
        self.session = session
        self.deadline = deadline  # When the hook's process stops waiting, in seconds since 1970.
        self.client = client
        # It is the same again if the hook repeats work that the worker began.
        self.started_at = started_at
        self.tool_response: object = None  # As it came. `fields` has only its strings.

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
    def home(self) -> str:
        """Return Memokeep's home, which is known even if the settings cannot be read."""
        return paths.home_folder(self.environ)

    @property
    def is_subagent(self) -> bool:
        """Tell whether the event comes from a subagent, and not from the person's own agent."""
        return bool(self.fields.get("agent_id"))

    @property
    def is_scripted(self) -> bool:
        """Tell whether a script holds this conversation, with nobody at a terminal."""
        return authorship.author_of({"entrypoint": self._entry_point}) is authorship.Author.SCRIPT

    @property
    def _entry_point(self) -> str:
        # Another client that is started from within Claude Code inherits the variable.
        return self.environ.get("CLAUDE_CODE_ENTRYPOINT", "") if self.client == CLAUDE_CODE else ""

    @cached_property
    def message(self) -> authorship.Message:
        """Work out who wrote the prompt, and take the attachments out of it."""
        text = self.fields.get("prompt", "")
        marks = {
            "agent_id": self.is_subagent,
            "promptSource": self.fields.get("source") if self.dialect.names_source else "",
            "entrypoint": self._entry_point,
        }
        scopes = (self.conversation, self.folder) if self.dialect.has_plugin else ()
        is_scheduled = any(session_state.was_scheduled(self.home, each, text) for each in scopes)
        return authorship.read_prompt(text, marks, self.client, is_scheduled=is_scheduled)

    @property
    def audience(self) -> str:
        """Return the name under which what is shown at this tool call is recorded."""
        return step_audience(self.conversation, self.fields.get("agent_id", ""))

    @cached_property
    def place(self) -> workplace.Workplace:
        """Work out whether the work has moved from the launch folder."""
        return workplace.find(self.folder, self.fields, self.home, self.conversation)

    def note_place(self) -> None:
        """Leave word of where the conversation is. A subagent may be elsewhere, and has no say."""
        if self.conversation and not self.is_subagent:
            workplace.note(self.place, self.home, self.conversation)

    @property
    def given_path(self) -> str:
        """Return the path that a tool was given, as it was written."""
        return workplace.given_path(self.fields)

    def file_from(self, folder: str) -> str:
        """Return the file that a tool was given, relative to a folder's project if it is there."""
        path = workplace.full_path(self.folder, self.fields)
        return path and workplace.path_in_project(path, folder)

    @cached_property
    def client_files(self) -> "ClientFiles":
        """Return what the client has put into the conversation by itself."""
        from memokeep.actions.inject.client_files import ClientFiles

        return ClientFiles(self.client, self.folder, self.environ)

    @cached_property
    def settings(self) -> Settings:
        """Read the settings."""
        return load_settings(self.environ)

    @cached_property
    def caller(self) -> Caller:
        """Open the store, creating it if there is none, and work out the project."""
        return self.session.caller(self.settings, self.place.step, self.origin, self.folder)

    @cached_property
    def launch_caller(self) -> Caller:
        """Return the caller in the launch folder's project, wherever the work has moved."""
        if not self.place.is_in_another_project:
            return self.caller
        return self.session.caller(self.settings, self.folder, self.origin)

    @cached_property
    def journal_caller(self) -> Caller:
        """Return the caller that records turns.

        In a repository below the launch folder, that repository counts as their package, and its
        journal switch applies too.
        """
        working, launch = self.caller, self.launch_caller
        if working.project == launch.project:
            return launch
        is_on = launch.project.journal and working.project.keeps_journal
        package = path_within(working.folder, checkout_of(self.folder).top)
        return launch._replace(project=launch.project._replace(journal=is_on), package=package)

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
