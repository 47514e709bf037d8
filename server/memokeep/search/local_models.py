"""The embedder and the reranker that run on this machine, through fastembed's internals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from memokeep.search import model_files
from memokeep.search.vectors import Encoding, unit

_MOST_TOKENS = 256


class LocalEmbedder:
    """A model that fastembed lists, an ONNX export on the Hugging Face hub, or a folder."""

    batch = 4
    gentle_batch = 1

    def __init__(self, name: str, cache: str, *, download: bool) -> None:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        def add_model(alias: str, file: str) -> None:
            # The size given here is only a label; vectors have the size the model makes.
            source = ModelSource(hf=name)
            TextEmbedding.add_custom_model(alias, PoolingType.MEAN, True, source, 1, file)

        loaded, self.identity = model_files.load(TextEmbedding, add_model, name, cache, download)
        self._model: Any = loaded.model
        self._model.tokenizer.enable_truncation(_MOST_TOKENS)

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        output = self._model.onnx_embed(list(texts))
        rows, mask = output.model_output, output.attention_mask == 1
        pooled = unit(np.asarray(self._model._post_process_onnx_output(output)))
        # The first and last tokens only mark where the text starts and ends.
        tokens = [rows[i][mask[i]][1:-1] if rows.ndim == 3 else rows[:0] for i in range(len(rows))]
        return [
            Encoding(vector, its_tokens if len(its_tokens) else vector[None])
            for vector, its_tokens in zip(pooled, tokens, strict=True)
        ]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        encoded = self._model.tokenizer.encode(text)
        return list(encoded.offsets[1 : sum(encoded.attention_mask) - 1])


class Reranker:
    """A cross-encoder, named in the same three ways as a `LocalEmbedder`."""

    def __init__(self, name: str, cache: str, *, download: bool) -> None:
        from fastembed.common.model_description import ModelSource
        from fastembed.rerank.cross_encoder import TextCrossEncoder

        def add_model(alias: str, file: str) -> None:
            TextCrossEncoder.add_custom_model(alias, ModelSource(hf=name), file)

        self._model, _ = model_files.load(TextCrossEncoder, add_model, name, cache, download)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Return a logit for each text, which is higher the better it answers the query."""
        return list(self._model.rerank(query, texts, batch_size=1))
