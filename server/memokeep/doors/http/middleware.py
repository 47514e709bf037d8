"""The checks that every HTTP request passes first: its key, its rate and its size."""

import math
import time
from collections import OrderedDict

import anyio
from anyio.to_thread import run_sync
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memokeep import limits
from memokeep.doors.http.openapi import READY_PATH
from memokeep.doors.http.routes import PUBLIC_PATHS, error_response
from memokeep.doors.http.state import AuthedRequest, ServerState
from memokeep.errors import StoreUnavailable

_BODY_SECONDS = 30
_MAX_BUCKETS = 10_000


class AuthMiddleware:
    """Checks a request, and puts its `AuthedRequest` in the ASGI scope as "authed"."""

    def __init__(self, app: ASGIApp, state: ServerState, per_minute: int) -> None:
        self._app = app
        self._state = state
        self._per_minute = per_minute
        # For each client, the requests that it has left, and when that was counted.
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return None
        request = Request(scope, receive)
        try:
            refusal = await self._authenticate(request)
            outcome = refusal or await _read_body(request)
        except StoreUnavailable as error:
            outcome = error_response(503, str(error), retry_after=1)
        except (ClientDisconnect, TimeoutError):
            outcome = error_response(408, "The body did not arrive in time. Send it again.")
        if isinstance(outcome, Response):
            return await outcome(scope, receive, send)
        # The body has been read, so the app is handed it again.
        unread: list[Message] = [{"type": "http.request", "body": outcome}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    async def _authenticate(self, request: Request) -> Response | None:
        """Return the response that refuses the request, or None if it may go on."""
        if request.scope["path"] == READY_PATH:
            await run_sync(self._state.find_key, "")  # It raises unless the store answers.
        if request.scope["path"] in PUBLIC_PATHS:
            return None
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        key = None
        if scheme.lower() == "bearer" and secret.strip():
            key = await run_sync(self._state.find_key, secret.strip())
        host = request.client.host if request.client else ""
        if wait := self._take_token(key.id if key else f"from {host}"):
            return error_response(
                429, f"Over {self._per_minute:,} requests a minute. Slow down.", wait
            )
        if not key:
            refusal = error_response(401, "Send a live key as `Authorization: Bearer KEY`.")
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        project = request.query_params.get("project", "")
        idempotency_key = request.headers.get("idempotency-key", "")
        request.scope["authed"] = AuthedRequest(self._state, key, project, idempotency_key)
        return None

    def _take_token(self, client: str) -> int:
        """Count a request in the client's token bucket. Return 0, or the seconds that it must wait.

        A minute's worth of requests may come at once.
        """
        now, capacity = time.monotonic(), self._per_minute
        tokens, counted_at = self._buckets.pop(client, (capacity, now))
        tokens = min(capacity, tokens + (now - counted_at) * capacity / 60)
        is_allowed = tokens >= 1
        self._buckets[client] = (tokens - 1 if is_allowed else tokens, now)
        if len(self._buckets) > _MAX_BUCKETS:
            self._buckets.popitem(last=False)
        return 0 if is_allowed else math.ceil((1 - tokens) * 60 / capacity)


async def _read_body(request: Request) -> bytes | Response:
    """Return the body, or the response that refuses it as too large."""
    body = bytearray()
    with anyio.fail_after(_BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.REQUEST_BYTES:
                return error_response(
                    413, f"A body takes at most {limits.REQUEST_BYTES:,} bytes. Split it."
                )
    return bytes(body)
