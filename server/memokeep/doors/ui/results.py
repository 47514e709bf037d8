"""What the UI's commands did, kept in the server's memory for their message and their undo."""

import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller

Undo = Callable[[Caller], object]
_RESULTS_KEPT = 100
_UNDO_OFFERED_FOR = 1800 * clock.SECOND


class CommandResult(NamedTuple):
    """What a command did. It holds no memo's text, which may be erased while it is kept."""

    name: str  # The key of its wording in toast.html.
    memo_id: str = ""  # The memo to show next.
    undo: Sequence[Undo] = ()  # One step for each thing that was changed, in the order done.
    notes: Sequence[str] = ()  # The keys of further sentences in toast.html.
    changed: int = 1
    unchanged: int = 0  # How many memos were that way already.
    refusals: Sequence[str] = ()  # The cause for each memo that was left as it was.
    came_from: str = ""  # The memo to show after an undo.
    hidden_turns: int = 0  # How many turns were forgotten along with the memos.
    undid: "CommandResult | None" = None
    at: int = 0


class RecentResults:
    """The latest results, each under a key that goes in the URL of the page that reports it."""

    def __init__(self) -> None:
        self._by_key: dict[str, CommandResult] = {}

    def add(self, result: CommandResult) -> str:
        """Keep a result, and return its key."""
        for old in list(self._by_key)[:-_RESULTS_KEPT]:
            self._by_key.pop(old, None)
        self._by_key[key := secrets.token_hex(8)] = result._replace(at=clock.now())
        return key

    def get(self, key: str) -> CommandResult | None:
        """Return a result, unless it is too old or was undone."""
        return self._by_key.get(key)

    def latest_undoable(self) -> str:
        """Return the key of the latest result that can be undone, or "" if none is recent."""
        since = clock.now() - _UNDO_OFFERED_FOR
        results = reversed(list(self._by_key.items()))
        return next((key for key, each in results if each.undo and each.at > since), "")

    def remove(self, key: str) -> None:
        """Drop a result that has been undone."""
        self._by_key.pop(key, None)
