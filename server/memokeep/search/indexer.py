"""Embeds the passages that lack vectors. It can stop anywhere and resume."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from memokeep.search import answer_cues
from memokeep.search.vectors import Model, packed
from memokeep.store import Store
from memokeep.store.vectors import Row
from memokeep.text.passages import spoken

Text = tuple[int, str, str | None]

_PER_COMMIT = 128
_MOST_THREADS = 4


def embed(store: Store, model: Model, passages: list[int], *, parallel: bool) -> Iterator[int]:
    """Embed and store passages, and yield the size of each batch. `parallel` uses several cores."""
    if not parallel:
        yield from _embed(store, model, passages, model.embedder.gentle_batch, map)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        yield from _embed(store, model, passages, model.embedder.batch, pool.map)


def _embed(
    store: Store,
    model: Model,
    passages: list[int],
    batch_size: int,
    map_batches: Callable[..., Iterable[Any]],
) -> Iterator[int]:
    finished: list[Row] = []
    for start in range(0, len(passages), _PER_COMMIT):
        texts = store.index.vectors.texts(model.key, passages[start : start + _PER_COMMIT])
        texts.sort(key=lambda row: -len(row[1]))  # A batch is padded to its longest text.
        batches = map_batches(
            partial(_rows, model),
            [texts[at : at + batch_size] for at in range(0, len(texts), batch_size)],
        )
        store.index.vectors.put(model.key, finished)  # While the threads are at work on the next.
        finished = []
        for rows in batches:
            finished += rows
            yield len(rows)
    store.index.vectors.put(model.key, finished)


def _rows(model: Model, batch: list[Text]) -> list[Row]:
    encodings = model.embedder.encode([spoken(text, speaker) for _, text, speaker in batch])
    return [
        Row(passage, int(answer_cues.in_passage(text)), *packed(encoding))
        for (passage, text, _), encoding in zip(batch, encodings, strict=True)
    ]
