"""One POST, bounded in time and size, that never follows a redirect."""

import json
import time
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.parse import urlsplit
from urllib.request import (
    HTTPHandler,
    HTTPSHandler,
    OpenerDirector,
    ProxyHandler,
    Request,
    UnknownHandler,
)

from memokeep.errors import ModelUnavailable

LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


@dataclass(frozen=True)
class Service:
    kind: str  # Its settings are KIND_url and KIND_model.
    seconds: float
    most_bytes: int


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = field(repr=False)
    retry_after: float | None


def origin(url: str) -> str:
    """What a message may show of an address. A gateway's path or query can hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def post(service: Service, url: str, headers: dict[str, str], body: dict[str, Any]) -> Response:
    # Some gateways turn away urllib's own user agent.
    headers = headers | {"Content-Type": "application/json", "User-Agent": "memokeep"}
    request = Request(url, json.dumps(body).encode(), headers)
    deadline = time.monotonic() + service.seconds
    try:
        with _opener(url).open(request, timeout=service.seconds) as response:
            wait = _seconds(response.headers.get("Retry-After", ""))
            return Response(response.status, _read(service, response, deadline, url), wait)
    except TimeoutError:
        cause = f"did not answer within {service.seconds:g} seconds"
        step = f"Try again, or choose a faster model with `memokeep config {service.kind}_model`."
    except (OSError, HTTPException, ValueError) as error:
        # The text of the other errors can quote the address, or what the server sent.
        reason = getattr(error, "reason", error)
        cause = f"cannot be reached ({reason if isinstance(reason, OSError) else 'not HTTP'})"
        step = f"Check that it is running and that `memokeep config {service.kind}_url` is right."
    raise ModelUnavailable(f"{origin(url)} {cause}. {step}")


def _opener(url: str) -> OpenerDirector:
    """It has no handler for redirects, so the key and the text go to this address alone."""
    opener = OpenerDirector()
    opener.add_handler(HTTPHandler())
    opener.add_handler(HTTPSHandler())
    opener.add_handler(UnknownHandler())
    if urlsplit(url).hostname not in LOOPBACK:  # Text for a local model stays on the machine.
        opener.add_handler(ProxyHandler())
    return opener


def _read(service: Service, response: HTTPResponse, deadline: float, url: str) -> bytes:
    body = bytearray()
    while piece := response.read1(65_536):
        body += piece
        if len(body) > service.most_bytes:
            step = f"Check `memokeep config {service.kind}_url`, and the model's name."
            raise ModelUnavailable(f"{origin(url)} sent a reply too large to read. {step}")
        if time.monotonic() > deadline:  # Each byte restarts the socket's own timeout.
            raise TimeoutError
    return bytes(body)


def _seconds(retry_after: str) -> float | None:
    """The header is a number of seconds or a date."""
    try:
        return max(0.0, float(retry_after))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None
