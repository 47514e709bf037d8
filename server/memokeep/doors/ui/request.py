"""One request to the UI: its fields, the project that it looks at, and its caller."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlencode

from memokeep import clock
from memokeep.actions import projects
from memokeep.actions.caller import Caller
from memokeep.doors.session import SharedSession
from memokeep.doors.ui.results import RecentResults
from memokeep.memo import Memo, Origin, Source
from memokeep.search import keyword, remote
from memokeep.settings import Settings, load_settings

ALL_PROJECTS = "all"
_PERSON = Origin(Source.USER, "ui")


class UrlBuilder(NamedTuple):
    """Builds a page's links, each of which carries the token and the chosen project."""

    token: str
    project: str  # An id, ALL_PROJECTS, or empty for the folder in which the command runs.

    def __call__(self, path: str, **parameters: object) -> str:
        """Return the URL of a path. Empty parameters are left out."""
        query = {name: value for name, value in (self._asdict() | parameters).items() if value}
        return f"{path}?{urlencode(query, errors='replace')}"


class PageRequest(NamedTuple):
    """What a page or a command is given."""

    caller: Caller
    settings: Settings
    fields: Mapping[str, str]  # From the query, the path and the form.
    started_at: int
    results: RecentResults

    def field(self, name: str) -> str:
        """Return a field's value, or "" if it was not sent."""
        return self.fields.get(name, "")

    def typed_text(self) -> str:
        """Return what was typed into an editor. A form sends each line break as two characters."""
        return self.field("content").replace("\r\n", "\n").strip()

    def selected_ids(self) -> list[str]:
        """List the ids in the `id` field, or else those of the memos that are ticked."""
        ticked = [value for name, value in self.fields.items() if name.startswith("tick-")]
        return list(dict.fromkeys(self.field("id").split() or ticked))

    def memo_with_caller(self, memo_id: str = "") -> tuple[Caller, Memo]:
        """Return a caller in a memo's project, and the memo. By default it is the `id` field's."""
        memo = self.caller.memo(memo_id or self.field("id"))
        project_id = memo.state.project or self.caller.project.id
        return projects.in_project(self.caller, project_id), memo


class Sessions:
    """The UI's two connections to the store.

    Counting what waits for review has one of its own, so that it never holds up a search.
    """

    def __init__(self, home: str, namespace: str) -> None:
        find = remote.through_worker(home, keyword.find)
        self._foreground = SharedSession(find)
        self._background = SharedSession(find)
        self._namespace = namespace
        self._results = RecentResults()

    @contextmanager
    def open_request(
        self, fields: Mapping[str, str], *, is_background: bool
    ) -> Iterator[PageRequest]:
        """Yield the request, with a caller in the project that its fields choose."""
        settings = load_settings(os.environ)._replace(namespace=self._namespace)
        session = self._background if is_background else self._foreground
        with session.open_caller(settings, os.curdir, _PERSON) as caller:
            project_id = fields.get("project") or caller.project.id
            caller = projects.in_project(caller, "" if project_id == ALL_PROJECTS else project_id)
            yield PageRequest(caller, settings, fields, clock.now(), self._results)
