"""Starting the reader for Hermes, which has no hook at the start or end of a conversation."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memokeep.doors.hermes.speaker import CLIENT, Speaker
from memokeep.doors.session import SharedSession
from memokeep.doors.worker import reader_process
from memokeep.errors import MemokeepError

_TURNS = 10


class ReaderSchedule:
    """Reads a namespace every few turns, when its conversation changes, and when Hermes exits."""

    def __init__(self, session: SharedSession) -> None:
        self._session = session
        self._waiting: dict[str, list[Speaker]] = {}  # One for each unread turn, by namespace.

    def note_turn(self, given: Mapping[str, Any]) -> None:
        with suppress(MemokeepError):  # The turn itself has met the same error, and reported it.
            speaker = Speaker.of(self._session, given)
            if speaker.settings.choices.learn:
                turns = self._waiting.setdefault(speaker.settings.namespace, [])
                turns.append(speaker)
                if len(turns) >= _TURNS or turns[0].conversation != speaker.conversation:
                    self._start(speaker.settings.namespace)

    def finish(self) -> None:
        for namespace in list(self._waiting):
            self._start(namespace)

    def _start(self, namespace: str) -> None:
        folder = self._waiting.pop(namespace)[-1].folder
        reader_process.start_reader(folder, CLIENT, {"MEMOKEEP_NAMESPACE": namespace})
