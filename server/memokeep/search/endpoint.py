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
    batch, gentle_batch = 16, 8

    def __init__(self, name: str, url: str) -> None:
        """A bare host is Ollama's. Any other base address is OpenAI's, like `https://host/v1`."""
        parts = urlsplit(url)
        path = parts.path.rstrip("/") or "/api/embed"
        path += "" if path.endswith(("/api/embed", "/embeddings")) else "/embeddings"
        self._name, self._url = name, parts._replace(path=path).geturl()
        self.identity = f"{name} at {parts._replace(path=path, query='').geturl()}"

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        key, place = os.environ.get("MEMOKEEP_EMBEDDING_KEY"), origin(self._url)
        body = {"model": self._name, "input": list(map(mask_credentials, texts))}
        reply = post(_SERVICE, self._url, {"Authorization": f"Bearer {key}"} if key else {}, body)
        if reply.status != 200:
            step = "Check the model's name and MEMOKEEP_EMBEDDING_KEY."
            raise ModelUnavailable(f"{place} answered {reply.status}. {step}")
        try:
            vectors = np.array(_vectors(json.loads(reply.body)), np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
                raise ValueError
        except (ValueError, KeyError, TypeError):
            step = "Check the setting embedding_url."
            raise ModelUnavailable(f"{place} did not answer with vectors. {step}") from None
        return [Encoding(vector, vector[None]) for vector in unit(vectors)]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        return []


def _vectors(reply: Any) -> Any:
    if "embeddings" in reply:
        return reply["embeddings"]
    return [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index", 0))]
