"""`memokeep serve`: the JSON API and MCP over HTTP. All that lasts is in the store."""

import socket
import threading

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from memokeep import limits
from memokeep.doors.http import api
from memokeep.doors.http.middleware import Gate
from memokeep.doors.http.state import ServerState
from memokeep.doors.mcp import derive, read, review, write
from memokeep.doors.mcp.server import server
from memokeep.settings import Settings

_MOST_CONNECTIONS = 256


def serve(listener: socket.socket, settings: Settings, per_minute: int) -> None:
    state = ServerState(settings)
    threading.Thread(target=state.keep_house, daemon=True).start()
    config = uvicorn.Config(
        Gate(_app(), state, per_minute),
        log_level="warning",
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=10,
    )
    uvicorn.Server(config).run([listener])


def _app() -> ASGIApp:
    """Without the tools that need the person's approval, or that tell of this machine."""
    server.is_remote = True
    for tools in (read, write, review, derive):
        tools.register(server)
    server.remove_tool(read.memos_diagnostics.__name__)
    app = server.streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=limits.REQUEST_BYTES,
        # A page that rebinds its name to this address still has no key.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app.router.routes.extend(api.routes())
    app.add_exception_handler(404, api.no_such_route)
    app.add_exception_handler(405, api.no_such_route)
    return app
