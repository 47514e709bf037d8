"""Starting the reader for Hermes, which has no hook at the start or end of a conversation."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memokeep.doors.hermes.speaker import CLIENT, Speaker
from memokeep.doors.session import SharedSession
from memokeep.doors.worker import reader_process
from memokeep.errors import MemokeepError

_TURNS_BETWEEN_RUNS = 10


class ReaderSchedule:
    """Reads a namespace every few turns, when its conversation changes, and when Hermes exits."""

    def __init__(self, session: SharedSession) -> None:
        self._session = session
        self._unread: dict[str, list[Speaker]] = {}  # One for each unread turn, by namespace.

    def note_turn(self, visitor: Mapping[str, Any]) -> None:
        """Count a turn as unread, and start the reader if it is time to."""
        with suppress(MemokeepError):  # The turn itself has met the same error, and reported it.
            speaker = Speaker.of(self._session, visitor)
            if speaker.settings.choices.learn:
                turns = self._unread.setdefault(speaker.settings.namespace, [])
                turns.append(speaker)
                if (
                    len(turns) >= _TURNS_BETWEEN_RUNS
                    or turns[0].conversation != speaker.conversation
                ):
                    self._start(speaker.settings.namespace)

    def finish(self) -> None:
        """Start the reader for every namespace that has unread turns."""
        for namespace in list(self._unread):
            self._start(namespace)

    def _start(self, namespace: str) -> None:
        folder = self._unread.pop(namespace)[-1].folder
        reader_process.start_reader(folder, CLIENT, {"MEMOKEEP_NAMESPACE": namespace})
