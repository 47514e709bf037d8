"""Access control for the UI: a request must come from its own origin, with this run's token.

The token travels in each URL, because a cookie would be sent to every other port of this machine
too.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
    "Cache-Control": "no-store",  # Or the browser's cache would keep what is erased.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_REFUSAL = "Open the address that `memokeep ui` printed. Each run has a new one.\n"


class TokenMiddleware:
    """Refuses requests without the token, and adds security headers to every response."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "http":
            app = self._app if self._is_allowed(scope) else PlainTextResponse(_REFUSAL, 403)
            await app(scope, receive, send_with_headers)

    def _is_allowed(self, scope: Scope) -> bool:
        request = HTTPConnection(scope)
        host, token = request.headers.get("host", ""), request.query_params.get("token", "")
        own_origin = f"http://{host}"
        return (
            host in self._hosts
            and request.headers.get("origin", own_origin) == own_origin
            and secrets.compare_digest(token.encode(), self._token)
        )
