"""Starting the reader for Hermes, which has no hook at the start or end of a conversation."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memokeep.doors import background
from memokeep.doors.desk import Desk
from memokeep.doors.hermes.visitor import CLIENT, Visitor
from memokeep.errors import MemokeepError

_TURNS = 10


class ReaderSchedule:
    """Reads a namespace every few turns, when its conversation changes, and when Hermes exits."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._waiting: dict[str, list[Visitor]] = {}  # One for each unread turn, by namespace.

    def note_turn(self, given: Mapping[str, Any]) -> None:
        with suppress(MemokeepError):  # The turn itself has met the same error, and reported it.
            visitor = Visitor.of(self._desk, given)
            if visitor.settings.choices.learn:
                turns = self._waiting.setdefault(visitor.settings.namespace, [])
                turns.append(visitor)
                if len(turns) >= _TURNS or turns[0].conversation != visitor.conversation:
                    self._start(visitor.settings.namespace)

    def finish(self) -> None:
        for namespace in list(self._waiting):
            self._start(namespace)

    def _start(self, namespace: str) -> None:
        folder = self._waiting.pop(namespace)[-1].folder
        background.start_reader(folder, CLIENT, {"MEMOKEEP_NAMESPACE": namespace})
