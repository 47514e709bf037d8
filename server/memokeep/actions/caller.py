"""Who is asking, and from where. Most actions take a `Caller`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.actions import typed_commands
from memokeep.errors import NotFound, Refused, StoreUnavailable, SwitchedOff
from memokeep.memo import (
    Action,
    Change,
    Filter,
    Memo,
    Origin,
    Project,
    Source,
    State,
    are_siblings,
    as_id,
    new_id,
)
from memokeep.search.query import Finder
from memokeep.store import Store
from memokeep.text import display


class OuterProject(NamedTuple):
    """A project whose folder holds the caller's: a submodule's parent, or the launch folder."""

    project: Project
    top: str
    package: str  # The path from its top to the caller's repository.


class Caller(NamedTuple):
    """An open store, with the namespace, the project and the author of one request."""

    store: Store
    home: str
    namespace: str
    project: Project
    folder: str  # Empty for a remote caller, for whom no file is ever read.
    origin: Origin
    find: Finder  # Ranks memos: by keyword, with the model, or through the worker.
    package: str = ""  # In a repository with several, the path of the one that the folder is in.
    outer: tuple[OuterProject, ...] = ()  # Their memos hold here too.
    is_in_agent_shell: bool = False  # So that an agent may have run the command.

    @property
    def here(self) -> Filter:
        """Return the filter for what is true now, in this project, those around it and globally.

        A caller with no project sees every project.
        """
        return Filter(
            self.namespace,
            self.project.id or None,
            outer=tuple(each.project.id for each in self.outer),
            packages=(self.package, *(each.package for each in self.outer)),
        )

    def outer_callers(self) -> list["Caller"]:
        """Return this caller as it stands in each of the projects around its own."""
        return [
            self._replace(project=project, folder=top, package=package, outer=())
            for project, top, package in self.outer
        ]

    def is_beside(self, memo: Memo) -> bool:
        """Tell whether a memo belongs to a package that stands beside the caller's."""
        here = self.here
        places = dict(zip(here.scopes, here.packages, strict=False))
        return are_siblings(memo.package, places.get(memo.state.project, ""))

    def as_source(self, source: Source) -> "Caller":
        """Return this caller with another author: the person, an agent, an import or the team."""
        return self._replace(origin=self.origin._replace(source=source))

    def in_scope(self, namespace: str, project_id: str | None) -> "Caller":
        """Return this caller as it acts on a memo that belongs to another namespace or project."""
        project = Project(project_id or "", "")
        return self._replace(namespace=namespace, project=project, package="", outer=())

    def require_enabled(self) -> None:
        """Refuse the request if Memokeep is switched off for this project."""
        _require_enabled(self.project)

    def memo(self, memo_id: str) -> Memo:
        """Fetch any version by its id, from any project of this namespace that is switched on."""
        memo = self.memo_even_if_off(memo_id)
        project_id = memo.state.project
        if project_id == self.project.id:
            self.require_enabled()
        elif project_id:
            _require_enabled(self.store.projects.all().get(project_id, self.project))
        return memo

    def memo_even_if_off(self, memo_id: str) -> Memo:
        """Fetch a memo for forgetting or erasing, which work even in a project that is off."""
        memo_id = as_id(memo_id) or memo_id[:100].encode(errors="replace").decode()
        found = self.store.memos.get([memo_id]).get(memo_id)
        if found and found.namespace == self.namespace:
            return found
        if self.store.erasures.namespace_of(memo_id) == self.namespace:
            raise NotFound(f"The memo {memo_id} was erased, and cannot be brought back.")
        if as_id(memo_id) and self.store.audit.entries(self.namespace, memo_id, 1):
            raise NotFound(
                f"A restore took {memo_id} out of the store. A backup may still hold it. "
                "To use or erase it, restore that one. `memokeep backup list` shows them."
            )
        raise NotFound(
            f"No memo has the id {display.one_line(memo_id, 40)!r}. Search to find the right one."
        )

    def current(self, memo_id: str) -> Memo:
        """Fetch a memo by its id, and refuse one that is not current."""
        memo = self.memo(memo_id)
        if not memo.is_current(now := clock.now()):
            raise Refused(f"{memo.id} is {memo.status_at(now)}. Only a current memo can take that.")
        return memo

    def may_alter(self, memo: Memo) -> bool:
        """Tell whether this caller may change a memo. Only the person may weaken a hold."""
        if not memo.has_hold or (self.origin.source is Source.USER and not self.is_in_agent_shell):
            return True
        return typed_commands.was_named(self.home, memo.id)

    def require_may_alter(self, memo: Memo) -> None:
        """Refuse an agent's change to a memo that holds a command for approval."""
        if not self.may_alter(memo):
            raise Refused(
                f"{memo.id} holds a step for the user's approval, so only they can change it. Ask "
                f"them to type `/forget {memo.id}`, or to run `memokeep forget {memo.id}` in a "
                "terminal of their own."
            )

    def set_state(self, memo: Memo, action: Action, state: State) -> Memo:
        """Record one memo's new state, if it is new. Call inside a write."""
        if state == memo.state:
            return memo
        self.record(self.change(action), [(memo.id, state)])
        return self.store.memos.get([memo.id])[memo.id]

    def now(self) -> int:
        """Return the time to give a new event, which is after every event in the store.

        It is ahead of the clock while that catches up with a step back, or with another machine.
        """
        wall = clock.now()
        latest = self.store.memos.latest_time(wall, wall + clock.MAX_SKEW)
        return wall if latest is None else latest + 1

    def change(self, action: Action, undoes: str | None = None) -> Change:
        """Make a new change by this caller, dated now. `record` stores it."""
        return Change(new_id(), action, self.now(), self.origin, undoes)

    def record(self, change: Change, states: Iterable[tuple[str, State]]) -> None:
        """Log a change with the states it leaves. Call inside a write."""
        self.store.memos.record(change, states, (self.namespace, self.project.id), self.origin)

    def note_injected(self, ids: Sequence[str], reason: str) -> None:
        """Record that memos were shown to an agent unasked. It neither waits nor fails."""
        with suppress(StoreUnavailable):
            self.store.injections.note_injected(ids, reason, self.origin, clock.now())

    def audit(self, action: str, *memo_ids: str) -> None:
        """Log a change that leaves every memo's state as it is. Call inside its write."""
        self.store.audit.append(action, self.origin, self.namespace, memo_ids)


def _require_enabled(project: Project) -> None:
    if not project.enabled:
        raise SwitchedOff(
            f"Memokeep is switched off for {display.one_line(project.name, 80)}. "
            "The person can switch it on by running `memokeep on` there."
        )
