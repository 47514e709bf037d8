"""The far end of the Hermes provider: one JSON request to a line, each answered in turn."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memokeep import settings as settings
from memokeep import wire
from memokeep.actions import trouble
from memokeep.doors import hooks, supervisor
from memokeep.doors.desk import Desk
from memokeep.doors.hermes import tools, turns
from memokeep.doors.hermes.reader import ReaderSchedule
from memokeep.doors.hermes.visitor import Visitor
from memokeep.errors import MemokeepError
from memokeep.rules.credentials import mask_credentials
from memokeep.search import keyword, remote
from memokeep.search.query import Query, Ranking
from memokeep.store import Store

_OPERATIONS: dict[str, Callable[..., object]] = {
    "recall": turns.recall,
    "turn": turns.keep_turn,
    "mirror": turns.keep_edit,
    **tools.TOOLS,
}
_WRITES = ("turn", "mirror")
_KEYWORD_SECONDS = 0.4  # Kept back from the deadline, to search without the model.


def serve() -> None:
    """It ends when Hermes does, once it has dealt with all that it was sent."""
    home = wire.home_folder(os.environ)
    supervisor.start(home)
    deadline = 0.0

    def find(store: Store, query: Query) -> Ranking:
        seconds = max(deadline - time.time() - _KEYWORD_SECONDS, 0.01)
        return remote.through_worker(home, keyword.find, seconds)(store, query)

    desk = Desk(find, patience=hooks.PATIENCE)
    reader = ReaderSchedule(desk)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        operation, deadline = request["operation"], request["deadline"]
        is_wanted = operation in _WRITES or time.time() < deadline
        answer = _answer(desk, home, request) if is_wanted else {}
        with suppress(OSError):
            print(json.dumps({"id": request["id"], **answer}), flush=True)
        if operation in _WRITES:  # They are safe in the spool, and go on from there.
            _answer(desk, home, request | {"operation": ""})
        if operation == "turn":
            reader.note_turn(request["visitor"])
    reader.finish()
    desk.close()


def _answer(desk: Desk, home: str, request: dict[str, Any]) -> dict[str, object]:
    try:
        visitor = Visitor.of(desk, request["visitor"])
        if not (operation := request["operation"]):
            with visitor.calling():
                return {}
        return {"result": _OPERATIONS[operation](visitor, request["arguments"])}
    except Exception as error:
        is_known = isinstance(error, MemokeepError | OSError)
        cause = mask_credentials(str(error)) if is_known else trouble.unexpected(error)
        if request["operation"] not in tools.TOOLS and trouble.is_news(home, "hermes", cause):
            trouble.log(home, f"Hermes: {cause}")
        return {"error": cause}
