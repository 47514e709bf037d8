"""Search by meaning in this process: the models, the catalog, and the vectors still to be made."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from memokeep import clock, environment
from memokeep.errors import ModelUnavailable, StoreUnavailable
from memokeep.search import keyword, weights
from memokeep.search.query import Match, Query, Ranking
from memokeep.settings import Settings
from memokeep.store import Store

if TYPE_CHECKING:
    from memokeep.search.catalog import Catalog
    from memokeep.search.local_models import Reranker
    from memokeep.search.vectors import Embedder, Model

_PER_COMMIT = 128
_RERANKED = 24
_QUIET_AND_SMALL = {
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LOGURU_LEVEL": "CRITICAL",
}


class Engine:
    """Nothing heavy is imported until a model is first needed."""

    def __init__(self, settings: Settings, *, catch_up: int) -> None:
        """A search first embeds up to `catch_up` waiting passages, newest first."""
        self._choices, self._cache = settings.choices, settings.cache
        self._catch_up = catch_up
        self._model: Model | None = None
        self._reranker: Reranker | None = None
        self._catalog: Catalog | None = None

    def load(self, *, download: bool = False) -> "Model":
        if self._model is None:
            with _model_packages(install=download):
                from memokeep.search.vectors import Model

                self._model = Model(self._embedder(download))
        return self._model

    def load_reranker(self, *, download: bool = False) -> "Reranker":
        if not self._choices.reranker:
            raise ModelUnavailable("no reranker is set. Set one with `memokeep config reranker`.")
        if self._reranker is None:
            with _model_packages(install=download):
                from memokeep.search.local_models import Reranker

                self._reranker = Reranker(self._choices.reranker, self._cache, download=download)
        return self._reranker

    def find(self, store: Store, query: Query) -> Ranking:
        try:
            model = self.load()
            from memokeep.search.ranking import rank

            waiting = self.waiting(store)
            left = len(waiting) - self._embed_if_writable(store, waiting[-self._catch_up :])
            wider = query._replace(limit=max(query.limit, _RERANKED)) if query.thorough else query
            with store.reading():
                matches = rank(self.catalog(store), model, wider, clock.now())
        except ModelUnavailable as error:
            return keyword.find(store, query, str(error))
        notices = [f"{left:,} passages are still being indexed, and are found by keyword only."]
        notices = notices if left else []
        try:
            matches = self._reranked(store, query.text, matches) if query.thorough else matches
        except ModelUnavailable as error:
            notices.append(f"This is the default ranking, not the thorough one: {error}")
        return Ranking(matches[: query.limit], True, " ".join(notices))

    def catalog(self, store: Store) -> "Catalog":
        """Up to date. Call it inside the read transaction that will use it."""
        key = self.load().key
        from memokeep.search.catalog import Catalog

        if self._catalog is None or self._catalog.index is not store.index:
            self._catalog = Catalog(store.index, key)
        self._catalog.refresh()
        return self._catalog

    def waiting(self, store: Store) -> list[int]:
        self.load()
        with store.reading():
            return self.catalog(store).waiting()

    def embed(self, store: Store, passages: list[int]) -> Iterator[int]:
        """Make and store these passages' vectors, yielding the size of each batch as it is done."""
        model = self.load()
        from memokeep.rules import cues
        from memokeep.search.vectors import packed

        for start in range(0, len(passages), _PER_COMMIT):
            texts = store.index.texts(model.key, passages[start : start + _PER_COMMIT])
            rows = []
            for at in range(0, len(texts), model.embedder.batch):
                batch = texts[at : at + model.embedder.batch]
                encodings = model.embedder.encode([_spoken(*row[1:]) for row in batch])
                for (passage, text, _), encoding in zip(batch, encodings, strict=True):
                    rows.append((passage, int(cues.held(text)), *packed(encoding)))
                yield len(batch)
            store.index.put_vectors(model.key, rows)

    def _embedder(self, download: bool) -> "Embedder":
        if self._choices.embedding_url:
            from memokeep.search.endpoint import EndpointEmbedder

            return EndpointEmbedder(self._choices.model, self._choices.embedding_url)
        from memokeep.search.local_models import LocalEmbedder

        return LocalEmbedder(self._choices.model, self._cache, download=download)

    def _embed_if_writable(self, store: Store, passages: list[int]) -> int:
        try:
            return sum(self.embed(store, passages))
        except StoreUnavailable:
            return 0

    def _reranked(self, store: Store, text: str, matches: list[Match]) -> list[Match]:
        reranker = self.load_reranker()
        memos = store.memos.get([match.span.memo for match in matches[:_RERANKED]])
        head = [match for match in matches if match.span.memo in memos]
        passages = [
            _spoken(memos[memo].content[start:stop], memos[memo].metadata.get("speaker"))
            for (memo, start, stop), *_ in head
        ]
        logits = reranker.scores(text, passages) if passages else []
        # Counted from the lowest, so that no reranked match falls below one that was not.
        gains = [(logit - min(logits)) * weights.CROSS_ENCODER / weights.SCALE for logit in logits]
        head = [
            match._replace(score=match.score + gain, reasons={**match.reasons, "reranker": gain})
            for match, gain in zip(head, gains, strict=True)
        ]
        return sorted(head, key=lambda match: -match.score) + matches[_RERANKED:]


def _spoken(text: str, speaker: object) -> str:
    return f"{speaker}: {text}" if speaker else text


@contextmanager
def _model_packages(*, install: bool) -> Iterator[None]:
    for name, value in _QUIET_AND_SMALL.items():
        os.environ.setdefault(name, value)
    environment.use_model_packages(install=install)
    try:
        yield
    except (ImportError, OSError) as error:
        cause = f"the model cannot be loaded ({error}). Run `memokeep warmup`."
        raise ModelUnavailable(cause) from error
