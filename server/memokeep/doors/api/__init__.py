"""`memokeep.Memory`, the API for Python programs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, Literal, Self

from memokeep import limits
from memokeep.actions.admin import maintenance
from memokeep.actions.caller import Caller
from memokeep.actions.edit import forget, revert
from memokeep.actions.erase import erase
from memokeep.actions.read import context_pack, history, search
from memokeep.actions.write import remember
from memokeep.actions.write.validation import check_text
from memokeep.doors.api.values import (
    ErasePreview,
    Memo,
    Receipt,
    Result,
    public_memo,
    public_receipt,
    public_result,
)
from memokeep.doors.render import replies
from memokeep.doors.session import SharedSession
from memokeep.errors import MemokeepError, Refused, StoreUnavailable
from memokeep.memo import Draft, MemoType, Origin, Source
from memokeep.search import remote
from memokeep.search.engine import Engine
from memokeep.search.query import Query
from memokeep.settings import load_settings
from memokeep.text import dates

__all__ = [
    "ErasePreview",
    "Memo",
    "MemokeepError",
    "Memory",
    "Receipt",
    "Refused",
    "Result",
    "StoreUnavailable",
]

_CATCH_UP = 1000  # The most passages that are embedded before a search.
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
        """Set up memory for the project in a folder. The store is opened on first use.

        With `source="user"`, text counts as the person's own and is never quarantined.
        """
        if source not in (Source.AGENT, Source.USER):
            raise Refused('The source must be "agent" or "user".')
        if not os.path.isdir(project):
            raise Refused(f"There is no folder at {os.fspath(project)}. Give the project's folder.")
        check_text("client", client, limits.NAME_CHARS)
        check_text("namespace", namespace or "", limits.NAME_CHARS)
        self._environ = dict(os.environ)
        if namespace:
            self._environ["MEMOKEEP_NAMESPACE"] = namespace
        is_isolated = False
        if home:
            self._environ["MEMOKEEP_HOME"] = os.path.abspath(os.path.expanduser(home))
            # A scratch home must not write to the database that this shell happens to name.
            is_isolated = bool(self._environ.pop("MEMOKEEP_DB", ""))
        self._folder = os.path.abspath(project)
        self._origin = Origin(Source(source), "api", client)
        settings = load_settings(self._environ)
        self._engine = Engine(settings, catch_up=_CATCH_UP)
        find = self._engine.find
        self._session = SharedSession(
            find if is_isolated else remote.through_worker(settings.home, find)
        )

    def add(
        self,
        content: str,
        *,
        type: str | None = None,
        tags: Iterable[str] = (),
        context: str = "",
        metadata: Mapping[str, Any] | None = None,
        everywhere: bool = False,
        pinned: bool = False,
        ttl: timedelta | None = None,
        key: str = "",
    ) -> Receipt:
        """Store text word for word. A correction replaces the memo that it corrects."""
        draft = Draft(
            content=_require_str(content),
            type=_parse_type("fact" if type is None else type),
            is_type_given=type is not None,
            context=_require_str(context),
            tags=_as_strings(tags),
            metadata=dict(metadata or {}),
            everywhere=everywhere,
            pinned=pinned or None,
            ttl=_parse_ttl(ttl),
            key=_require_str(key),
        )
        with self._open_caller() as caller:
            return public_receipt(remember.remember(caller, draft))

    def replace(self, id: str, content: str) -> Receipt:
        """Replace a memo with a new version. The old one stays in the history."""
        with self._open_caller() as caller:
            return public_receipt(remember.replace(caller, _require_str(id), _require_str(content)))

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        tags: Iterable[str] = (),
        types: Iterable[str] = (),
        as_of: datetime | str | None = None,
    ) -> list[Result]:
        """Return the best matches among what is true now, or was true at `as_of`."""
        kinds = [_parse_type(name) for name in _as_strings(types)]
        when = as_of.astimezone().isoformat() if isinstance(as_of, datetime) else as_of
        with self._open_caller() as caller:
            filters = search.build_filter(
                caller, types=kinds, tags=_as_strings(tags), times={"as_of": when}
            )
            hits = search.search(caller, Query(_require_str(query), filters, limit)).hits
        return list(map(public_result, hits))

    def context_pack(self, task: str, *, budget: int = 800) -> str:
        """Return the memos that bear on a task, fenced for a prompt, or "" if there are none."""
        with self._open_caller() as caller:
            found = context_pack.build_pack(caller, _require_str(task), caller.here, budget)
        return replies.render("pack", pack=found) if found.ids else ""

    def get(self, id: str) -> Memo:
        """Return a version of a memo by its id, even one that is replaced or forgotten."""
        with self._open_caller() as caller:
            return public_memo(search.retrieve(caller, _require_str(id))[0])

    def history(self, id: str) -> list[Memo]:
        """Return every version of a memo, oldest first."""
        with self._open_caller() as caller:
            memo = caller.memo(_require_str(id))
            return [public_memo(each) for each in history.history(caller, memo.id).versions]

    def forget(self, id: str) -> None:
        """Hide a memo. `revert` brings it back."""
        with self._open_caller() as caller:
            forget.forget(caller, _require_str(id))

    def revert(self, id: str) -> None:
        """Undo the last change to a memo."""
        with self._open_caller() as caller:
            revert.revert(caller, _require_str(id))

    def preview_erase(self, id: str) -> ErasePreview:
        """Return what `erase` would destroy, and the near paraphrases that would remain."""
        with self._open_caller() as caller:
            found = erase.preview(caller, _require_str(id))
        return ErasePreview(
            erased=tuple(map(public_memo, found.memos)),
            paraphrases=tuple(map(public_memo, found.paraphrases)),
        )

    def erase(self, id: str, *, also: Iterable[str] = ()) -> list[str]:
        """Destroy a memo for good, without asking. Return the ids of all that went with it.

        `also` has the ids of others to destroy, such as its paraphrases.
        """
        with self._open_caller() as caller:
            return erase.erase(caller, _require_str(id), *_as_strings(also)).ids

    def warmup(self) -> None:
        """Fetch the model if it is missing. Until it is there, search is by keyword."""
        with self._open_caller() as caller:
            self._engine.load(download=True)
            waiting = self._engine.waiting(caller.store)
            for _ in self._engine.embed(caller.store, waiting, parallel=True):
                pass  # Each step embeds one batch.

    def close(self) -> None:
        """Close the store. Any later call opens it again."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _open_caller(self) -> Iterator[Caller]:
        settings = load_settings(self._environ)
        with self._session.open_caller(settings, self._folder, self._origin) as caller:
            maintenance.run_due(caller.store, caller.home)
            yield caller


def _require_str(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"Expected a str, and got {type(value).__name__}.")
    return value


def _as_strings(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(_require_str, given))


def _parse_ttl(ttl: object) -> int | None:
    if ttl is None:
        return None
    if not isinstance(ttl, timedelta):
        raise Refused("The ttl must be a timedelta, like timedelta(days=7).")
    return dates.duration(f"{ttl.total_seconds():f}")


def _parse_type(name: str) -> MemoType:
    if name not in tuple(MemoType):
        raise Refused(f"There is no such type. There are: {', '.join(MemoType)}.")
    return MemoType(name)
