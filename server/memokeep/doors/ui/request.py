"""One request: which project it looks at, and the caller that it acts as."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlencode

from memokeep import clock
from memokeep.actions import projects
from memokeep.actions.caller import Caller
from memokeep.doors.session import SharedSession
from memokeep.memo import Memo, Origin, Source
from memokeep.search import keyword, remote
from memokeep.settings import Settings, load_settings

ALL = "all"
_PERSON = Origin(Source.USER, "ui")


class Address(NamedTuple):
    """What every link of a page carries."""

    token: str
    project: str  # An id, ALL, or empty for the folder in which the command runs.

    def __call__(self, path: str, **more: object) -> str:
        given = {name: value for name, value in (self._asdict() | more).items() if value}
        return f"{path}?{urlencode(given, errors='replace')}"


class PageRequest(NamedTuple):
    caller: Caller
    settings: Settings
    asked: Mapping[str, str]  # The fields of the query, the path and the form.
    began: int

    def field(self, name: str) -> str:
        return self.asked.get(name, "")

    def about(self) -> tuple[Caller, Memo]:
        """A memo, and the caller in that memo's own project."""
        memo = self.caller.memo(self.field("id"))
        return projects.in_project(self.caller, memo.state.project or self.caller.project.id), memo


class Rooms:
    """Two connections, so that counting what waits for review never holds up a search."""

    def __init__(self, home: str, namespace: str) -> None:
        find = remote.through_worker(home, keyword.find)
        self._front, self._back, self._namespace = (
            SharedSession(find),
            SharedSession(find),
            namespace,
        )

    @contextmanager
    def visiting(self, asked: Mapping[str, str], *, aside: bool) -> Iterator[PageRequest]:
        settings = load_settings(os.environ)._replace(namespace=self._namespace)
        with (self._back if aside else self._front).open_caller(
            settings, os.curdir, _PERSON
        ) as caller:
            filters = asked.get("project") or caller.project.id
            caller = projects.in_project(caller, "" if filters == ALL else filters)
            yield PageRequest(caller, settings, asked, clock.now())
