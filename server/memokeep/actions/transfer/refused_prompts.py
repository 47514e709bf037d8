"""Keeping an import from bringing in the reply to a prompt that it turned away as erased."""

from memokeep.memo import Draft, Memo, MemoType
from memokeep.rules import turns


class RefusedPrompts:
    """Follows an import's turns in order. A reply is apt to retell its prompt in other words."""

    def __init__(self) -> None:
        self._unanswered: set[str] = set()  # Conversations whose last turn was such a prompt.

    def is_answered_by(self, turn: Memo | Draft) -> bool:
        """Tell whether a turn is the reply to a prompt that was turned away."""
        return _speaker(turn) == turns.AGENT and _conversation(turn) in self._unanswered

    def note(self, turn: Memo | Draft, *, is_erased: bool) -> None:
        """Note what became of the next row, which need not be a turn."""
        if is_erased and _speaker(turn) not in (None, turns.AGENT):
            self._unanswered.add(_conversation(turn))
        elif _speaker(turn):
            self._unanswered.discard(_conversation(turn))


def _speaker(turn: Memo | Draft) -> object:
    return turn.metadata.get("speaker") if turn.type is MemoType.TURN else None


def _conversation(turn: Memo | Draft) -> str:
    return str(turn.metadata.get("sessionId"))
