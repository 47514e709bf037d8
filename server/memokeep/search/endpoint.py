"""Vectors from an Ollama or OpenAI-compatible server."""

import json
import os
from collections.abc import Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np

from memokeep.errors import ModelUnavailable
from memokeep.rules.credentials import mask_credentials
from memokeep.search.vectors import Encoding, unit

_SECONDS = 8  # Under the wait of whoever asked the worker, so that they hear why it failed.


class EndpointEmbedder:
    batch, gentle_batch = 16, 8

    def __init__(self, name: str, url: str) -> None:
        """A bare host is Ollama's. Any other base address is OpenAI's, like `https://host/v1`."""
        self._name, self._url = name, url.rstrip("/")
        if not urlsplit(self._url).path:
            self._url += "/api/embed"
        elif not self._url.endswith(("/api/embed", "/embeddings")):
            self._url += "/embeddings"
        self.identity = f"{name} at {self._url}"

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        try:
            vectors = np.array(_vectors(self._post(texts)), np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
                raise ValueError
        except HTTPError as error:
            error.close()
            step = "Check the model's name and MEMOKEEP_EMBEDDING_KEY."
            raise ModelUnavailable(f"{self._url} answered {error.code}. {step}") from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise ModelUnavailable(f"{self._url} cannot be reached ({cause}). Start it.") from None
        except (ValueError, KeyError, TypeError):
            step = "Check the setting embedding_url."
            raise ModelUnavailable(f"{self._url} did not answer with vectors. {step}") from None
        return [Encoding(vector, vector[None]) for vector in unit(vectors)]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        return []

    def _post(self, texts: Sequence[str]) -> Any:
        body = json.dumps(
            {"model": self._name, "input": list(map(mask_credentials, texts))}
        ).encode()
        request = Request(self._url, body, {"Content-Type": "application/json"})
        if key := os.environ.get("MEMOKEEP_EMBEDDING_KEY"):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        with urlopen(request, timeout=_SECONDS) as response:
            return json.load(response)


def _vectors(reply: Any) -> Any:
    if "embeddings" in reply:
        return reply["embeddings"]
    return [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index", 0))]
