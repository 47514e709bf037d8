"""The embedders and the reranker that run on this machine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memokeep.search import model_files
from memokeep.search.vectors import Encoding, unit
from memokeep.settings import Choices

_MOST_TOKENS = 256


def load_embedder(name: str, cache: str, *, download: bool) -> "LocalEmbedder":
    """Load an embedding model by its name. Only `download` uses the network."""
    if name == Choices().model and (found := model_files.downloaded(name, cache)):
        with suppress(Exception):  # fastembed then says what is wrong, or repairs it.
            return DefaultEmbedder(*found)
    return FastembedEmbedder(name, cache, download=download)


class LocalEmbedder(ABC):
    """An `Embedder` whose model runs in this process."""

    batch = 4
    gentle_batch = 1

    def __init__(self, identity: str, tokenizer: Any) -> None:
        self.identity, self._tokenizer = identity, tokenizer
        tokenizer.enable_truncation(_MOST_TOKENS)

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        rows, mask, pooled = self._run(list(texts))
        # The first and last tokens only mark where the text starts and ends.
        tokens = [
            rows[i][mask[i] == 1][1:-1] if rows.ndim == 3 else rows[:0] for i in range(len(rows))
        ]
        return [
            Encoding(vector, its_tokens if len(its_tokens) else vector[None])
            for vector, its_tokens in zip(unit(pooled), tokens, strict=True)
        ]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        encoded = self._tokenizer.encode(text)
        return list(encoded.offsets[1 : sum(encoded.attention_mask) - 1])

    @abstractmethod
    def _run(self, texts: list[str]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Return the model's output, its attention mask, and the pooled vectors."""


class FastembedEmbedder(LocalEmbedder):
    """A model that fastembed lists, an ONNX export on the Hugging Face hub, or a folder."""

    def __init__(self, name: str, cache: str, *, download: bool) -> None:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        def add_model(alias: str, file: str) -> None:
            # The size given here is only a label; vectors have the size the model makes.
            source = ModelSource(hf=name)
            TextEmbedding.add_custom_model(alias, PoolingType.MEAN, True, source, 1, file)

        loaded, identity = model_files.load(TextEmbedding, add_model, name, cache, download)
        self._model: Any = loaded.model  # Only its internals give token vectors.
        super().__init__(identity, self._model.tokenizer)

    def _run(self, texts: list[str]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        output = self._model.onnx_embed(texts)
        pooled = np.asarray(self._model._post_process_onnx_output(output))
        return output.model_output, output.attention_mask, pooled


class DefaultEmbedder(LocalEmbedder):
    """The default model, once fastembed has downloaded it. It gives the same vectors.

    Importing fastembed would double the wait of the first prompt after a break, and take 25 MB.
    """

    def __init__(self, identity: str, onnx_file: str, tokenizer_file: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(onnx_file, options, ["CPUExecutionProvider"])
        super().__init__(identity, Tokenizer.from_file(tokenizer_file))
        self._tokenizer.enable_padding()  # To the longest text of a batch.

    def _run(self, texts: list[str]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([each.ids for each in encoded], np.int64)
        mask = np.array([each.attention_mask for each in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        rows = self._session.run(None, inputs)[0]
        return rows, mask, np.matmul(mask[:, None].astype(np.float32), rows)[:, 0]


class Reranker:
    """A cross-encoder, named in the same three ways as a `FastembedEmbedder`."""

    def __init__(self, name: str, cache: str, *, download: bool) -> None:
        from fastembed.common.model_description import ModelSource
        from fastembed.rerank.cross_encoder import TextCrossEncoder

        def add_model(alias: str, file: str) -> None:
            TextCrossEncoder.add_custom_model(alias, ModelSource(hf=name), file)

        self._model, _ = model_files.load(TextCrossEncoder, add_model, name, cache, download)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Return a logit for each text, which is higher the better it answers the query."""
        return list(self._model.rerank(query, texts, batch_size=1))
