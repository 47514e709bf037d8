"""What an embedder gives, and how that is packed for the store."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from memokeep.store.vectors import model_key

Floats = NDArray[np.float32]

# A pooled vector is stored as the high byte of each 16-bit float, which moves a cosine by about
# 0.003. Each byte stands for the middle of the numbers that begin with it.
_BYTE_VALUES = np.nan_to_num((np.arange(256, dtype=np.uint16) << 8 | 0x80).view(np.float16)).astype(
    np.float32
)
_SIGN_COSINE = (2 / np.pi) ** 0.5  # Between a vector of normal numbers and its signs.


class Encoding(NamedTuple):
    """The vectors of one text."""

    pooled: Floats  # Of unit length.
    tokens: Floats  # One row per token. A model without them gives its pooled vector as the one.


class Embedder(Protocol):
    """Turns texts into vectors."""

    identity: str  # Vectors are compared only with those of the same identity.
    batch: int  # How many texts at a time is fastest.
    gentle_batch: int  # How many to take where memory and waiting callers count for more.

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """Return the vectors of each text, in order."""

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Return where in a text each row of `tokens` comes from, if the model can tell."""


# Sentences about nothing in common. Models differ in how alike they find such sentences.
_UNRELATED = (
    "The kettle is in the left cupboard.",
    "Merge requests need two approvals.",
    "Penguins breed in the Antarctic winter.",
    "how do I tune a guitar?",
    "Interest is paid at the end of each quarter.",
)


# An English model finds all texts in another script alike, since it reads them letter by letter.
_UNRELATED_FOREIGN = (
    "Чайник стоит в левом шкафу.",
    "Пингвины выводят птенцов зимой.",
    "как настроить гитару?",
)


class Model:
    """An embedder, with what it takes to compare its cosines with another model's."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._last_query: tuple[str, Encoding] | None = None
        usual = self._pooled(_UNRELATED)
        self.key = model_key(f"{embedder.identity} {usual.shape[1]}")
        self._usual_chance = float(_pairwise_cosines(usual).mean())

    @cached_property
    def _foreign_chance(self) -> float:
        return float(_pairwise_cosines(self._pooled(_UNRELATED_FOREIGN)).max())

    def _pooled(self, texts: Sequence[str]) -> Floats:
        return np.stack([encoding.pooled for encoding in self.embedder.encode(texts)])

    def encode_query(self, text: str) -> Encoding:
        """Return a query's vectors. The last are kept, since a prompt is searched by twice."""
        if not self._last_query or self._last_query[0] != text:
            self._last_query = text, self.embedder.encode([text])[0]
        return self._last_query[1]

    def closeness(self, cosines: Floats, query: str) -> Floats:
        """Rescale cosines so that unrelated texts get 0 and the same text 1, whatever the model."""
        foreign = sum(char > "\u024f" and char.isalpha() for char in query) > len(query) / 3
        chance = np.float32(
            min(max(self._foreign_chance if foreign else self._usual_chance, 0), 0.95)
        )
        return (cosines - chance) / (np.float32(1) - chance)


def _pairwise_cosines(pooled: Floats) -> Floats:
    return np.asarray((pooled @ pooled.T)[np.triu_indices(len(pooled), 1)])


def unit(vectors: NDArray[Any]) -> Floats:
    """Scale each vector to length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def signs(vectors: Floats) -> NDArray[np.uint64]:
    """Return one sign bit per dimension, padded to whole words so that rows compare by popcount."""
    packed = np.packbits(vectors > 0, axis=-1)
    if spare := -packed.shape[-1] % 8:
        padding = np.zeros((*packed.shape[:-1], spare), np.uint8)
        packed = np.concatenate([packed, padding], axis=-1)
    return packed.view(np.uint64)


def packed(encoding: Encoding) -> tuple[bytes, bytes, bytes]:
    """Return an encoding as stored: its sketch (sign bits), pooled vector and tokens' signs."""
    pooled, tokens = encoding
    return signs(pooled).tobytes(), pooled_bytes(pooled), signs(tokens).tobytes()


def pooled_bytes(pooled: Floats) -> bytes:
    """Return a pooled vector as stored."""
    return pooled.astype("<f2").tobytes()[1::2]


def unpacked(stored: Sequence[bytes]) -> Floats:
    """Return stored pooled vectors, one in each row."""
    values = _BYTE_VALUES.take(np.frombuffer(b"".join(stored), np.uint8))
    return unit(values.reshape(len(stored), -1))


def from_sketches(sketches: NDArray[np.uint64], size: int) -> Floats:
    """Return vectors whose products with a query estimate its cosines, given only sign bits."""
    bits = np.unpackbits(np.ascontiguousarray(sketches).view(np.uint8), axis=1, count=size)
    return np.asarray((bits - np.float32(0.5)) * (2 / _SIGN_COSINE / size**0.5), np.float32)


def best_token_cosines(query: Floats, stored: Sequence[bytes]) -> Floats:
    """Return each query token's best cosine with the signs of each passage's tokens."""
    size = query.shape[1]
    width = (size + 63) // 64 * 8  # Bytes per token, in whole 64-bit words.
    rows = np.frombuffer(b"".join(stored), np.uint8).reshape(-1, width)
    query_columns = np.ascontiguousarray(unit(query).T)
    # In slices that stay in the processor's cache once they are floats.
    slices = (rows[at : at + 256] for at in range(0, len(rows), 256))
    dots = [
        np.unpackbits(part, axis=1, count=size).astype(np.float32) @ query_columns
        for part in slices
    ]
    starts = np.cumsum([0, *(len(blob) // width for blob in stored[:-1])])
    best = np.maximum.reduceat(np.concatenate(dots), starts)
    return np.asarray((2 * best - query_columns.sum(0)) / size**0.5, np.float32)
