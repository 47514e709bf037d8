"""Search by meaning in this process: the model, the catalog, and the vectors still to be made."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memokeep import clock, environment
from memokeep.errors import ModelUnavailable, StoreUnavailable
from memokeep.search import keyword
from memokeep.search.query import Query, Ranking
from memokeep.settings import Settings
from memokeep.store import Store

if TYPE_CHECKING:
    from memokeep.search.catalog import Catalog
    from memokeep.search.embedder import Embedder

# A batch holds up the worker's next request, and its size sets the model's peak memory.
_BATCH = 4
_SORTED_TOGETHER = 256
_QUIET_AND_SMALL = {
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LOGURU_LEVEL": "CRITICAL",
}


class Engine:
    """Nothing heavy is imported until the model is first needed."""

    def __init__(self, settings: Settings, *, catch_up: int) -> None:
        """A search first embeds up to `catch_up` waiting passages, newest first."""
        self._settings = settings
        self._catch_up = catch_up
        self._embedder: Embedder | None = None
        self._catalog: Catalog | None = None

    def load(self, *, download: bool = False) -> "Embedder":
        if self._embedder is None:
            for name, value in _QUIET_AND_SMALL.items():
                os.environ.setdefault(name, value)
            environment.use_model_packages(install=download)
            try:
                from memokeep.search.embedder import LocalEmbedder

                name, cache = self._settings.choices.model, self._settings.cache
                self._embedder = LocalEmbedder(name, cache, download=download)
            except (ImportError, OSError) as error:
                raise ModelUnavailable(
                    f"the model cannot be loaded ({error}). Run `memokeep warmup`."
                ) from error
        return self._embedder

    def find(self, store: Store, query: Query) -> Ranking:
        try:
            embedder = self.load()
            waiting = self.waiting(store)
            done = self._embed_if_writable(store, waiting[-self._catch_up :])
            from memokeep.search.ranking import rank

            with store.reading():
                matches = rank(self._fresh_catalog(store), embedder, query, clock.now())
        except ModelUnavailable as error:
            return keyword.find(store, query, str(error))
        left = len(waiting) - done
        notice = f"{left:,} passages are still being indexed, and are found by keyword until then."
        return Ranking(matches, True, notice if left else "")

    def waiting(self, store: Store) -> list[int]:
        self.load()
        with store.reading():
            return self._fresh_catalog(store).waiting()

    def embed(self, store: Store, passages: list[int]) -> Iterator[int]:
        """Make and store these passages' vectors, yielding the size of each batch as it is done."""
        embedder, model = self.load(), self._settings.choices.model
        from memokeep.search.embedder import signs

        for start in range(0, len(passages), _SORTED_TOGETHER):
            texts = store.index.texts(model, passages[start : start + _SORTED_TOGETHER])
            texts.sort(key=lambda row: len(row[1]))
            rows = []
            for at in range(0, len(texts), _BATCH):
                batch = texts[at : at + _BATCH]
                said = [f"{speaker}: {text}" if speaker else text for _, text, speaker in batch]
                for (passage, *_), (pooled, tokens) in zip(
                    batch, embedder.encode(said), strict=True
                ):
                    vectors = signs(pooled).tobytes(), pooled.astype("float16").tobytes()
                    rows.append((passage, *vectors, signs(tokens).tobytes()))
                yield len(batch)
            store.index.put_vectors(model, rows)

    def _embed_if_writable(self, store: Store, passages: list[int]) -> int:
        try:
            return sum(self.embed(store, passages))
        except StoreUnavailable:
            return 0

    def _fresh_catalog(self, store: Store) -> "Catalog":
        from memokeep.search.catalog import Catalog

        if self._catalog is None or self._catalog.index is not store.index:
            self._catalog = Catalog(store.index, self._settings.choices.model)
        self._catalog.refresh()
        return self._catalog
