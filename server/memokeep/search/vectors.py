"""What an embedder gives, and how that is packed for the store."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Encoding(NamedTuple):
    pooled: Floats  # Of unit length.
    tokens: Floats  # One row per token. A model without them gives its pooled vector as the one.


class Embedder(Protocol):
    identity: str  # Vectors are compared only with those of the same identity.
    batch: int  # How many texts at a time is fastest.
    gentle_batch: int  # How many to take where memory and waiting callers count for more.

    def encode(self, texts: Sequence[str]) -> list[Encoding]: ...

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Where in the text each row of `tokens` comes from."""


# Sentences about nothing in common. Models differ in how alike they find such strangers.
_STRANGERS = (
    "The kettle is in the left cupboard.",
    "Merge requests need two approvals.",
    "Penguins breed in the Antarctic winter.",
    "how do I tune a guitar?",
    "Interest is paid at the end of each quarter.",
)


# An English model finds all texts in another script alike, since it reads them letter by letter.
_FOREIGN_STRANGERS = (
    "Чайник стоит в левом шкафу.",
    "Пингвины выводят птенцов зимой.",
    "как настроить гитару?",
)


class Model:
    """An embedder, with what it takes to compare its cosines with another model's."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        usual, foreign = (
            np.stack([encoding.pooled for encoding in embedder.encode(texts)])
            for texts in (_STRANGERS, _FOREIGN_STRANGERS)
        )
        self.key = f"{embedder.identity} {usual.shape[1]}"
        self._chance = {False: _likeness(usual).mean(), True: _likeness(foreign).max()}

    def closeness(self, cosines: Floats, query: str) -> Floats:
        """0 for strangers and 1 for the same text, whatever the model."""
        foreign = sum(char > "\u024f" and char.isalpha() for char in query) > len(query) / 3
        chance = np.float32(np.clip(self._chance[foreign], 0, 0.95))
        return (cosines - chance) / (np.float32(1) - chance)


def _likeness(pooled: Floats) -> Floats:
    return np.asarray((pooled @ pooled.T)[np.triu_indices(len(pooled), 1)])


def unit(vectors: NDArray[Any]) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def signs(vectors: Floats) -> NDArray[np.uint64]:
    """One bit per dimension, padded to whole words so that rows compare by popcount."""
    packed = np.packbits(vectors > 0, axis=-1)
    if spare := -packed.shape[-1] % 8:
        packed = np.pad(packed, [*[(0, 0)] * (packed.ndim - 1), (0, spare)])
    return packed.view(np.uint64)


def packed(encoding: Encoding) -> tuple[bytes, bytes, bytes]:
    """The sketch (the pooled vector's signs), the pooled vector, and each token's signs."""
    pooled, tokens = encoding
    return signs(pooled).tobytes(), pooled.astype(np.float16).tobytes(), signs(tokens).tobytes()


def pooled_cosines(query: Floats, stored: Sequence[bytes]) -> Floats:
    rows = np.frombuffer(b"".join(stored), np.float16).reshape(len(stored), -1)
    return np.asarray(rows.astype(np.float32) @ query, np.float32)


def best_token_cosines(query: Floats, stored: Sequence[bytes]) -> Floats:
    """For each passage and query token, its best cosine with the signs of the passage's tokens."""
    size = query.shape[1]
    width = -(-size // 64) * 8
    rows = np.frombuffer(b"".join(stored), np.uint8).reshape(-1, width)
    towards = np.ascontiguousarray(unit(query).T)
    # In slices that stay in the processor's cache once they are floats.
    slices = (rows[at : at + 256] for at in range(0, len(rows), 256))
    dots = [np.unpackbits(part, axis=1, count=size).astype(np.float32) @ towards for part in slices]
    starts = np.cumsum([0, *(len(blob) // width for blob in stored[:-1])])
    best = np.maximum.reduceat(np.concatenate(dots), starts)
    return np.asarray((2 * best - towards.sum(0)) / size**0.5, np.float32)
