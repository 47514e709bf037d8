"""`memokeep.Memory`, the door for Python programs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, Literal, Self

from memokeep import limits
from memokeep.actions.admin import maintenance
from memokeep.actions.caller import Caller
from memokeep.actions.edit import forget, revert
from memokeep.actions.erase.erase import erase
from memokeep.actions.read import context_pack, history, search
from memokeep.actions.write import remember
from memokeep.actions.write.validation import check_text
from memokeep.doors.api.values import Memo, Receipt, Result, memo_of, receipt_of, result_of
from memokeep.doors.render import replies
from memokeep.doors.session import SharedSession
from memokeep.errors import MemokeepError, Refused, StoreUnavailable
from memokeep.memo import Draft, MemoType, Origin, Source
from memokeep.search import remote
from memokeep.search.engine import Engine
from memokeep.search.query import Query
from memokeep.settings import load_settings
from memokeep.text import dates

__all__ = ["Memo", "MemokeepError", "Memory", "Receipt", "Refused", "Result", "StoreUnavailable"]

_CATCH_UP = 1000
_Path = str | os.PathLike[str]


class Memory:
    """One project's memory, with all that is global. Threads may share it, and take turns."""

    def __init__(
        self,
        project: _Path = os.curdir,
        *,
        namespace: str | None = None,
        home: _Path | None = None,
        client: str = "python",
        source: Literal["agent", "user"] = "agent",
    ) -> None:
        """With `source="user"`, text counts as the person's own and is never quarantined."""
        if source not in (Source.AGENT, Source.USER):
            raise Refused('The source must be "agent" or "user".')
        if not os.path.isdir(project):
            raise Refused(f"There is no folder at {os.fspath(project)}. Give the project's folder.")
        check_text("client", client, limits.NAME_CHARS)
        check_text("namespace", namespace or "", limits.NAME_CHARS)
        given = {"MEMOKEEP_HOME": home and os.path.abspath(os.path.expanduser(home))}
        given["MEMOKEEP_NAMESPACE"] = namespace
        self._environ = {**os.environ, **{name: str(v) for name, v in given.items() if v}}
        # A scratch home must not write to the database that this shell happens to name.
        is_apart = bool(home and self._environ.pop("MEMOKEEP_DB", ""))
        self._folder = os.path.abspath(project)
        self._origin = Origin(Source(source), "api", client)
        settings = load_settings(self._environ)
        self._engine = Engine(settings, catch_up=_CATCH_UP)
        find = self._engine.find
        self._session = SharedSession(
            find if is_apart else remote.through_worker(settings.home, find)
        )

    def add(
        self,
        content: str,
        *,
        type: str = "fact",
        tags: Iterable[str] = (),
        context: str = "",
        metadata: Mapping[str, Any] | None = None,
        everywhere: bool = False,
        pinned: bool = False,
        ttl: timedelta | None = None,
        key: str = "",
    ) -> Receipt:
        """Store text word for word. A correction replaces the memo that it corrects."""
        described = (
            _text(content),
            _type(type),
            _text(context),
            _names(tags),
            dict(metadata or {}),
        )
        if not isinstance(ttl, timedelta | None):
            raise Refused("The ttl must be a timedelta, like timedelta(days=7).")
        lasting = None if ttl is None else dates.duration(f"{ttl.total_seconds():f}")
        draft = Draft(*described, everywhere, pinned or None, ttl=lasting, key=_text(key))
        with self._calling() as caller:
            return receipt_of(remember.remember(caller, draft))

    def replace(self, id: str, content: str) -> Receipt:
        """Make a new version. The old one stays in the history."""
        with self._calling() as caller:
            return receipt_of(remember.replace(caller, _text(id), _text(content)))

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        tags: Iterable[str] = (),
        types: Iterable[str] = (),
        as_of: datetime | str | None = None,
    ) -> list[Result]:
        """The best matches among what is true now, or was at `as_of`."""
        kinds = [_type(name) for name in _names(types)]
        when = as_of.astimezone().isoformat() if isinstance(as_of, datetime) else as_of
        with self._calling() as caller:
            filters = search.build_filter(
                caller, types=kinds, tags=_names(tags), times={"as_of": when}
            )
            hits = search.search(caller, Query(_text(query), filters, limit)).hits
        return list(map(result_of, hits))

    def context_pack(self, task: str, *, budget: int = 800) -> str:
        """The memos that bear on a task, fenced for a prompt. Empty if there are none."""
        with self._calling() as caller:
            found = context_pack.build_pack(caller, _text(task), caller.here, budget)
        return replies.render("pack", pack=found) if found.ids else ""

    def get(self, id: str) -> Memo:
        """Any version, whatever became of it."""
        with self._calling() as caller:
            return memo_of(search.retrieve(caller, _text(id))[0])

    def history(self, id: str) -> list[Memo]:
        """Every version of a memo, oldest first."""
        with self._calling() as caller:
            return list(map(memo_of, history.history(caller, caller.memo(_text(id)).id).versions))

    def forget(self, id: str) -> None:
        """Hide a memo. `revert` brings it back."""
        with self._calling() as caller:
            forget.forget(caller, _text(id))

    def revert(self, id: str) -> None:
        """Undo the last change to a memo."""
        with self._calling() as caller:
            revert.revert(caller, _text(id))

    def erase(self, id: str) -> list[str]:
        """Destroy a memo for good, without asking. It returns the ids of all that went with it."""
        with self._calling() as caller:
            return erase(caller, _text(id)).ids

    def warmup(self) -> None:
        """Fetch the model if it is missing. Until it is there, search is by keyword."""
        with self._calling() as caller:
            self._engine.load(download=True)
            sum(self._engine.embed(caller.store, self._engine.waiting(caller.store), hurry=True))

    def close(self) -> None:
        """Let go of the store. Another call opens it again."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _calling(self) -> Iterator[Caller]:
        with self._session.open_caller(
            load_settings(self._environ), self._folder, self._origin
        ) as caller:
            maintenance.run_due(caller.store, caller.home)
            yield caller


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"Expected a str, and got {type(value).__name__}.")
    return value


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(_text, given))


def _type(name: str) -> MemoType:
    if name not in tuple(MemoType):
        raise Refused(f"There is no such type. There are: {', '.join(MemoType)}.")
    return MemoType(name)
