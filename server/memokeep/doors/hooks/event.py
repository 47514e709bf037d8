"""What a hook is given, and what it hands back."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from memokeep import paths
from memokeep.actions.caller import Caller
from memokeep.actions.journal import session_state
from memokeep.doors.hooks.dialects import DIALECTS, Dialect
from memokeep.doors.session import Session
from memokeep.git import layout
from memokeep.git.checkout import checkout_of, shown_path
from memokeep.memo import CLAUDE_CODE, Origin, Source
from memokeep.rules import authorship
from memokeep.settings import Settings, load_settings
from memokeep.store.injections import step_audience

if TYPE_CHECKING:
    from memokeep.actions.inject.client_files import ClientFiles

_CD_CHARS = 1000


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
        self.folder = folder  # Where the client was launched.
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
        return authorship.read_prompt(text, marks, is_scheduled=is_scheduled)

    @property
    def audience(self) -> str:
        """Return the name under which what is shown at this tool call is recorded."""
        return step_audience(self.conversation, self.fields.get("agent_id", ""))

    @property
    def given_path(self) -> str:
        """Return the path that a tool was given, as it was written."""
        fields = self.fields
        return fields.get("tool_input.file_path") or fields.get("tool_input.notebook_path", "")

    def file_from(self, folder: str) -> str:
        """Return the file that a tool was given, relative to a folder's checkout if it is there."""
        return self.given_path and shown_path(
            self._resolve(self.given_path), checkout_of(folder).top
        )

    def _resolve(self, path: str) -> str:
        return os.path.join(self.fields.get("cwd", self.folder), path)

    @cached_property
    def working_folder(self) -> str:
        """Return the folder whose memos count: the launch folder, unless the work has moved.

        It has moved if the tool's file, the command's `cd` or the agent itself is in another
        checkout. Above several repositories, it also stays with the one that was last edited.
        """
        visited = [self.fields.get("cwd", "")]
        first_words = self.fields.get("tool_input.command", "")[:_CD_CHARS].split()[:2]
        if self.given_path:
            visited.insert(0, os.path.dirname(self._resolve(self.given_path)))
        elif first_words[:1] == ["cd"] and first_words[-1].isprintable():
            visited.insert(0, self._resolve(first_words[-1].strip("'\";")))
        noted = session_state.working_folder(self.home, self.conversation)
        if noted and not checkout_of(self.folder).git:
            visited.append(noted)
        moves = (layout.working_folder(self.folder, each) for each in visited)
        return next((folder for folder in moves if folder != self.folder), self.folder)

    def note_working_folder(self) -> None:
        """Leave word of the working folder for later hooks and for the MCP server."""
        if self.conversation and not self.is_subagent:
            moved_to = "" if self.working_folder == self.folder else self.working_folder
            session_state.note_working_folder(self.home, self.conversation, moved_to)

    @cached_property
    def journal_folder(self) -> str:
        """Return the folder whose project keeps the turns, which stay together in one project."""
        working, launch = self.working_folder, self.folder
        is_same_project = working == launch or checkout_of(working).git == checkout_of(launch).git
        return working if is_same_project else launch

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
        folder = self.working_folder
        if folder != self.journal_folder and not self.launch_caller.project.enabled:
            return self.launch_caller
        return self.session.caller(self.settings, folder, self.origin, self.folder)

    @cached_property
    def launch_caller(self) -> Caller:
        """Return the caller in the launch folder's project, wherever the work has moved."""
        if self.journal_folder == self.working_folder:
            return self.caller
        return self.session.caller(self.settings, self.folder, self.origin)

    @cached_property
    def journal_caller(self) -> Caller:
        """Return the caller that records turns.

        In a repository below the launch folder, that repository counts as their package, and its
        journal switch applies too.
        """
        working, launch = self.caller, self.launch_caller
        if working is launch:
            return launch
        is_on = launch.project.journal and working.project.keeps_journal
        package = layout.path_within(working.folder, checkout_of(self.folder).top)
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
