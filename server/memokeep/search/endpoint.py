"""Vectors from an Ollama or OpenAI-compatible server."""

import json
import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from memokeep.errors import ModelUnavailable
from memokeep.rules.credentials import mask_credentials
from memokeep.search.vectors import Encoding, unit
from memokeep.system.http import Service, origin, post

# It gives up before whoever asked the worker does, so that they hear why it failed.
_SERVICE = Service("embedding", seconds=8, most_bytes=20_000_000)


class EndpointEmbedder:
    """An `Embedder` that sends texts, with credentials masked, to a server."""

    batch = 16
    gentle_batch = 8

    def __init__(self, name: str, url: str) -> None:
        """Take a bare host as Ollama's, and any other address as an OpenAI base like `/v1`."""
        parts = urlsplit(url)
        path = parts.path.rstrip("/") or "/api/embed"
        if not path.endswith(("/api/embed", "/embeddings")):
            path += "/embeddings"
        self._name, self._url = name, parts._replace(path=path).geturl()
        self.identity = f"{name} at {parts._replace(path=path, query='').geturl()}"

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        key, server = os.environ.get("MEMOKEEP_EMBEDDING_KEY"), origin(self._url)
        body = {"model": self._name, "input": list(map(mask_credentials, texts))}
        reply = post(_SERVICE, self._url, {"Authorization": f"Bearer {key}"} if key else {}, body)
        if reply.status != 200:
            advice = "Check the model's name and MEMOKEEP_EMBEDDING_KEY."
            raise ModelUnavailable(f"{server} answered {reply.status}. {advice}")
        try:
            vectors = np.array(_vectors(json.loads(reply.body)), np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
                raise ValueError
        except (ValueError, KeyError, TypeError):
            advice = "Check the setting embedding_url."
            raise ModelUnavailable(f"{server} did not answer with vectors. {advice}") from None
        return [Encoding(vector, vector[None]) for vector in unit(vectors)]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        return []


def _vectors(reply: Any) -> Any:
    if "embeddings" in reply:
        return reply["embeddings"]
    return [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index", 0))]
