"""Which passages may be sent to an endpoint: no sensitive memo, and nothing that repeats one."""

from memokeep.store import Store
from memokeep.text import overlap

_PAGE = 500


class Clearance:
    """Each passage is read once, until the sensitive memos change."""

    def __init__(self) -> None:
        self._guarded: list[str] = []
        self._read: dict[int, bool] = {}

    def cleared(self, store: Store, model: str, passages: list[int]) -> list[int]:
        if (guarded := list(store.index.sensitive_texts().values())) != self._guarded:
            self._guarded, self._read = guarded, {}
        if not guarded:
            return passages
        unread = [passage for passage in passages if passage not in self._read]
        for start in range(0, len(unread), _PAGE):
            page = unread[start : start + _PAGE]
            self._read |= dict.fromkeys(page, False) | {
                passage: not any(overlap.repeats(text, each) for each in guarded)
                for passage, text, _ in store.index.texts(model, store.index.shareable(page))
            }
        return [passage for passage in passages if self._read[passage]]
