"""The process that answers the Hermes provider: one JSON request on each line, taken in order."""

import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from memokeep import paths
from memokeep.actions import errorlog
from memokeep.doors.hermes import tools, turns
from memokeep.doors.hermes.speaker import CLIENT, Speaker
from memokeep.doors.session import SharedSession
from memokeep.doors.worker import reader_process, supervisor
from memokeep.errors import MemokeepError
from memokeep.rules.credentials import mask_credentials
from memokeep.search import keyword, remote
from memokeep.search.query import Query, Ranking
from memokeep.store import Store

_OPERATIONS: dict[str, Callable[..., object]] = {
    "recall": turns.recall,
    "turn": turns.record_turn,
    "mirror": turns.mirror_edit,
    **tools.TOOLS,
}
_WRITES = ("turn", "mirror")
_KEYWORD_SECONDS = 0.4  # Kept back from the deadline, to search without the model.
_TURNS_BETWEEN_RUNS = 10


def serve() -> None:
    """Answer requests on stdin until Hermes exits and all that it sent has been dealt with."""
    home = paths.home_folder(os.environ)
    supervisor.start(home)
    deadline = 0.0

    def find(store: Store, query: Query) -> Ranking:
        seconds = max(deadline - time.time() - _KEYWORD_SECONDS, 0.01)
        return remote.through_worker(home, keyword.find, seconds)(store, query)

    session = SharedSession(find, is_hook=True)
    reader = ReaderSchedule(session)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        operation, deadline = request["operation"], request["deadline"]
        is_wanted = operation in _WRITES or time.time() < deadline
        answer = _answer(session, home, request) if is_wanted else {}
        with suppress(OSError):
            print(json.dumps({"id": request["id"], **answer}), flush=True)
        if operation in _WRITES:  # It is safe in the spool. An empty operation stores it.
            _answer(session, home, request | {"operation": ""})
        if operation == "turn":
            reader.note_turn(request["visitor"])
    reader.finish()
    session.close()


def _answer(session: SharedSession, home: str, request: dict[str, Any]) -> dict[str, object]:
    """Run a request's operation. An empty one only opens a caller, which drains the spool."""
    try:
        speaker = Speaker.of(session, request["visitor"])
        if not (operation := request["operation"]):
            with speaker.open_caller():
                return {}
        return {"result": _OPERATIONS[operation](speaker, request["arguments"])}
    except Exception as error:
        is_expected = isinstance(error, MemokeepError | OSError)
        cause = mask_credentials(str(error)) if is_expected else errorlog.unexpected(error)
        if request["operation"] not in tools.TOOLS and errorlog.first_time(home, "hermes", cause):
            errorlog.log(home, f"Hermes: {cause}")
        return {"error": cause}


class ReaderSchedule:
    """Starts the reader, since Hermes has no hook at the start or end of a conversation.

    A namespace is read every few turns, when its conversation changes, and when Hermes exits.
    """

    def __init__(self, session: SharedSession) -> None:
        self._session = session
        self._unread: dict[str, list[Speaker]] = {}  # One for each unread turn, by namespace.

    def note_turn(self, visitor: Mapping[str, Any]) -> None:
        """Count a turn as unread, and start the reader if it is time to."""
        with suppress(MemokeepError):  # The turn itself has met the same error, and reported it.
            speaker = Speaker.of(self._session, visitor)
            if not speaker.settings.choices.learn:
                return
            unread = self._unread.setdefault(speaker.settings.namespace, [])
            unread.append(speaker)
            if len(unread) >= _TURNS_BETWEEN_RUNS or unread[0].conversation != speaker.conversation:
                self._start(speaker.settings.namespace)

    def finish(self) -> None:
        """Start the reader for every namespace that has unread turns."""
        for namespace in list(self._unread):
            self._start(namespace)

    def _start(self, namespace: str) -> None:
        folder = self._unread.pop(namespace)[-1].folder
        reader_process.start_reader(folder, CLIENT, {"MEMOKEEP_NAMESPACE": namespace})
