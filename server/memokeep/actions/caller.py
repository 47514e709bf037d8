"""Who is asking, from where. Every action takes a `Caller`, and every door makes one."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.errors import NotFound, Refused, StoreUnavailable
from memokeep.memo import (
    Action,
    Change,
    Filter,
    Memo,
    Origin,
    Project,
    Source,
    State,
    as_id,
    new_id,
)
from memokeep.search.query import Finder
from memokeep.store import Store
from memokeep.text import display


class Caller(NamedTuple):
    store: Store
    home: str
    namespace: str
    project: Project
    folder: str  # Empty for a remote caller, for whom no file is ever read.
    origin: Origin
    find: Finder

    @property
    def here(self) -> Filter:
        """What is true now, in this project and everywhere. With no project, in all of them."""
        return Filter(self.namespace, self.project.id or None)

    def in_scope(self, namespace: str, project_id: str | None) -> "Caller":
        """Return this caller as it acts on a memo that belongs to another namespace or project."""
        return self._replace(namespace=namespace, project=Project(project_id or "", ""))

    def require_enabled(self) -> None:
        _require_enabled(self.project)

    def memo(self, memo_id: str) -> Memo:
        """Any version by its id, from any project of this namespace that is switched on."""
        memo = self.memo_even_if_off(memo_id)
        if home := memo.state.project:
            known = {home: self.project} if home == self.project.id else self.store.projects.all()
            _require_enabled(known.get(home, self.project))
        return memo

    def memo_even_if_off(self, memo_id: str) -> Memo:
        """For forgetting and erasing, which are always possible."""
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
        memo = self.memo(memo_id)
        if not memo.is_current(now := clock.now()):
            raise Refused(f"{memo.id} is {memo.status_at(now)}. Only a current memo can take that.")
        return memo

    def may_alter(self, memo: Memo) -> bool:
        """A hold is the person's check on the agent, so the agent may not weaken it."""
        return self.origin.source is Source.USER or not memo.has_hold

    def require_may_alter(self, memo: Memo) -> None:
        if not self.may_alter(memo):
            raise Refused(f"{memo.id} holds a step for the user's approval. Ask them to change it.")

    def set_state(self, memo: Memo, action: Action, state: State) -> Memo:
        """Record one memo's new state, if it is new. Call inside a write."""
        if state != memo.state:
            self.record(self.change(action), [(memo.id, state)])
        return memo._replace(state=state)

    def change(self, action: Action, undoes: str | None = None) -> Change:
        return Change(new_id(), action, clock.now(), self.origin, undoes)

    def record(self, change: Change, states: Iterable[tuple[str, State]]) -> None:
        """Log a change with the states it leaves. Call inside a write."""
        self.store.memos.record(change, states, (self.namespace, self.project.id), self.origin)

    def note_injected(self, ids: Sequence[str], reason: str) -> None:
        """These were put before an agent unasked. It is not worth waiting or failing for."""
        with suppress(StoreUnavailable):
            self.store.injections.note_injected(ids, reason, self.origin, clock.now())

    def audit(self, action: str, *memo_ids: str) -> None:
        """Log a change that leaves every memo's state as it is. Call inside its write."""
        self.store.audit.append(action, self.origin, self.namespace, memo_ids)


def _require_enabled(project: Project) -> None:
    if not project.enabled:
        raise Refused(
            f"Memokeep is switched off for {display.one_line(project.name, 80)}. "
            "The person can switch it on by running `memokeep on` there."
        )
