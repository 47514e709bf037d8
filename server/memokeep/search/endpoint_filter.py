"""Keeping sensitive passages from an embedding endpoint."""

from memokeep.store import Store, sensitive
from memokeep.store.sensitive import Sensitive

_PAGE = 500


class EndpointFilter:
    """Judges each passage once, until the sensitive memos change."""

    def __init__(self) -> None:
        self._sensitive: Sensitive | None = None
        self._may_send: dict[int, bool] = {}

    def sendable(self, store: Store, model: str, passages: list[int]) -> list[int]:
        """Return those of the passages, which all lack a vector, that may be sent."""
        found = sensitive.find(store)
        if found != self._sensitive:
            self._sensitive, self._may_send = found, {}
        if not found.ids:
            return passages
        unjudged = [passage for passage in passages if passage not in self._may_send]
        for start in range(0, len(unjudged), _PAGE):
            page = unjudged[start : start + _PAGE]
            spans = store.index.spans(page)
            for passage, text, _ in store.index.vectors.texts(model, page):
                is_sensitive = spans[passage].memo in found.ids or found.is_repeated_by(text)
                self._may_send[passage] = not is_sensitive
        return [passage for passage in passages if self._may_send.get(passage)]
