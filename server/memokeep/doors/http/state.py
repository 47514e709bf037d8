"""The server's store and model, and the caller that a key makes of a request."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import NamedTuple

from memokeep import limits
from memokeep.actions import projects
from memokeep.actions.admin import api_keys, idempotency, maintenance
from memokeep.actions.caller import Caller
from memokeep.actions.write.validation import check_text
from memokeep.doors.session import SharedSession, open_store
from memokeep.errors import Forbidden, MemokeepError, ModelUnavailable, Refused, StoreUnavailable
from memokeep.memo import EVERY_PROJECT, Origin, Source
from memokeep.search import keyword
from memokeep.search.engine import Engine
from memokeep.search.query import Query, Ranking
from memokeep.settings import Settings
from memokeep.store import Store
from memokeep.store.keys import Key

_CATCH_UP = 200
_EMBEDDED_AT_ONCE = 32
_IDLE_SECONDS = 5.0
_LOCK_TIMEOUT = 10.0
# The true causes name this machine's files and its database.
_UNAVAILABLE = "The store cannot be used just now. Try again in a moment."
_NO_MODEL = "Keyword search only: the server has no model."


class ServerState:
    def __init__(self, settings: Settings) -> None:
        self.settings, self._engine = settings, Engine(settings, catch_up=_CATCH_UP)
        self._session = SharedSession(keyword.find, lock_timeout=_LOCK_TIMEOUT)
        self._porter = SharedSession(
            keyword.find, lock_timeout=_LOCK_TIMEOUT
        )  # So that no key waits for a search.

    def holder(self, secret: str) -> Key | None:
        with self._discreet(), self._porter.opened(self.settings) as store:
            return api_keys.find_key(store, secret)

    @contextmanager
    def opened(self) -> Iterator[Store]:
        with self._discreet(), self._session.opened(self.settings) as store:
            yield store

    def find(self, store: Store, query: Query) -> Ranking:
        ranking = self._engine.find(store, query)
        return ranking._replace(notice="" if ranking.by_meaning else _NO_MODEL)

    def keep_house(self) -> None:
        """Fetch the model, embed what waits and back up, for as long as the server runs."""
        try:
            Engine(self.settings, catch_up=1).load(download=True)
        except ModelUnavailable as error:
            print(f"Keyword search only: {error}", file=sys.stderr)
        while True:
            embedded = 0
            with suppress(MemokeepError), self._session.opened(self.settings) as store:
                waiting = self._engine.waiting(store)[-_EMBEDDED_AT_ONCE:]
                embedded = sum(self._engine.embed(store, waiting))
            if not embedded:
                self._do_chores()
            time.sleep(0.05 if embedded else _IDLE_SECONDS)

    def _do_chores(self) -> None:
        with suppress(MemokeepError):
            with self._porter.opened(self.settings) as store:
                are_due = maintenance.are_due(store, self.settings.home)
            if are_due:
                with open_store(self.settings) as own:
                    maintenance.run_due(own, self.settings.home)

    @contextmanager
    def _discreet(self) -> Iterator[None]:
        try:
            yield
        except (StoreUnavailable, OSError) as error:
            print(error, file=sys.stderr)
            raise StoreUnavailable(_UNAVAILABLE) from None


class AuthedRequest(NamedTuple):
    """A request that came with a good key."""

    state: ServerState
    key: Key
    project: str
    retry: str  # Its Idempotency-Key.
    tool_call: str = ""  # A digest, if it calls a tool that writes.

    def writing(self, tool: str, arguments: Mapping[str, object]) -> "AuthedRequest":
        self.require_writing()
        return self._replace(tool_call=idempotency.digest_of(tool, self.project, arguments))

    def require_writing(self) -> None:
        if self.key.read_only:
            raise Forbidden("This key is read-only. Use one that may write.")

    @contextmanager
    def open_caller(self, door: str, namespace: str = "") -> Iterator[Caller]:
        key, state = self.key, self.state
        api_keys.check_namespace(key.namespace, namespace)
        check_text("project", self.project, limits.NAME_CHARS)
        origin = Origin(Source.AGENT, door, key.name or f"key {key.id}")
        with state.opened() as store:
            project = EVERY_PROJECT
            if self.project:
                project = projects.by_remote(store, self.project, may_add=not key.read_only)
            home = state.settings.home
            caller = Caller(store, home, key.namespace, project, "", origin, state.find)
            with self._once(caller) if self.retry and self.tool_call else nullcontext():
                yield caller

    @contextmanager
    def _once(self, caller: Caller) -> Iterator[None]:
        """A tool's reply holds memos' text, so it is not kept for the retry."""
        with caller.store.writing():
            if idempotency.saved_reply(caller, self.retry, self.tool_call) is not None:
                raise Refused("That was done under this Idempotency-Key, and is not done again.")
            yield
            idempotency.save_reply(caller, self.retry, self.tool_call, {})
