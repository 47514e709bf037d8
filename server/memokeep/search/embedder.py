"""Turning text into vectors with a local model. The one place that reaches into fastembed."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from memokeep.search import model_files

Floats = NDArray[np.float32]

_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256


class Encoding(NamedTuple):
    pooled: Floats  # Of unit length.
    tokens: Floats  # One row per token. A model that gives none leaves it empty.


class Embedder(Protocol):
    def encode(self, texts: Sequence[str]) -> list[Encoding]: ...

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Where in the text each row of `tokens` comes from."""


class LocalEmbedder:
    """A model that fastembed lists, an ONNX export on the Hugging Face hub, or a folder."""

    def __init__(self, name: str, cache: str, *, download: bool) -> None:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        def register(alias: str, file: str) -> None:
            # The size given here is only a label; vectors have the size the model makes.
            source = ModelSource(hf=name)
            TextEmbedding.add_custom_model(alias, PoolingType.MEAN, True, source, 1, file)

        loaded = model_files.load(TextEmbedding, register, _MODEL_FILES, name, cache, download)
        self._model: Any = loaded.model
        self._model.tokenizer.enable_truncation(_MOST_TOKENS)

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        output = self._model.onnx_embed(list(texts))
        pooled = self._model._post_process_onnx_output(output)
        rows = output.model_output
        return [
            Encoding(unit(vector), rows[i][output.attention_mask[i] == 1][1:-1])
            if rows.ndim == 3
            else Encoding(unit(vector), rows[:0])
            for i, vector in enumerate(pooled)
        ]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        encoded = self._model.tokenizer.encode(text)
        return list(encoded.offsets[1 : sum(encoded.attention_mask) - 1])


def unit(vector: NDArray[Any]) -> Floats:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), np.float32)


def signs(vectors: Floats) -> NDArray[np.uint64]:
    """One bit per dimension, padded to whole words so that rows compare by popcount."""
    packed = np.packbits(vectors > 0, axis=-1)
    if spare := -packed.shape[-1] % 8:
        packed = np.pad(packed, [*[(0, 0)] * (packed.ndim - 1), (0, spare)])
    return packed.view(np.uint64)
