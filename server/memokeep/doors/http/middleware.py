"""What every request passes first: a key, a rate, and a size."""

import math
import time
from collections import OrderedDict

import anyio
from anyio.to_thread import run_sync
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memokeep import limits
from memokeep.doors.http.api import OPEN_PATHS, problem
from memokeep.doors.http.openapi import READY
from memokeep.doors.http.state import AuthedRequest, ServerState
from memokeep.errors import StoreUnavailable

_BODY_SECONDS = 30
_BUCKETS_KEPT = 10_000


class Gate:
    def __init__(self, app: ASGIApp, state: ServerState, per_minute: int) -> None:
        self._app, self._office, self._per_minute = app, state, per_minute
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return None
        request = Request(scope, receive)
        try:
            outcome = await self._admit(request) or await _body(request)
        except StoreUnavailable as error:
            outcome = problem(503, str(error), wait=1)
        except (ClientDisconnect, TimeoutError):
            outcome = problem(408, "The body did not arrive in time. Send it again.")
        if isinstance(outcome, Response):
            return await outcome(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": outcome}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    async def _admit(self, request: Request) -> Response | None:
        if request.scope["path"] == READY:
            await run_sync(self._office.holder, "")  # It raises unless the store answers.
        if request.scope["path"] in OPEN_PATHS:
            return None
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        is_given = scheme.lower() == "bearer" and secret.strip()
        key = await run_sync(self._office.holder, secret.strip()) if is_given else None
        if wait := self._wait(key.id if key else f"from {request.client and request.client.host}"):
            return problem(429, f"Over {self._per_minute:,} requests a minute. Slow down.", wait)
        if not key:
            refusal = problem(401, "Send a live key as `Authorization: Bearer KEY`.")
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        given = (
            request.query_params.get("project", ""),
            request.headers.get("idempotency-key", ""),
        )
        request.scope["guest"] = AuthedRequest(self._office, key, *given)
        return None

    def _wait(self, who: str) -> int:
        """The seconds until another request is allowed, or 0. A minute's worth may come at once."""
        now, most = time.monotonic(), self._per_minute
        left, then = self._buckets.pop(who, (most, now))
        left = min(most, left + (now - then) * most / 60)
        self._buckets[who] = (left - (left >= 1), now)
        if len(self._buckets) > _BUCKETS_KEPT:
            self._buckets.popitem(last=False)
        return 0 if left >= 1 else math.ceil((1 - left) * 60 / most)


async def _body(request: Request) -> bytes | Response:
    body = bytearray()
    with anyio.fail_after(_BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.REQUEST_BYTES:
                return problem(
                    413, f"A body takes at most {limits.REQUEST_BYTES:,} bytes. Split it."
                )
    return bytes(body)
