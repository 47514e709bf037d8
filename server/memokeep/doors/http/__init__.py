"""The server behind `memokeep serve`: the JSON API and MCP over HTTP.

All that lasts is in the store, so several servers can share one.
"""

import socket
import threading

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from memokeep import limits
from memokeep.doors.http import routes
from memokeep.doors.http.middleware import AuthMiddleware
from memokeep.doors.http.state import ServerState
from memokeep.doors.mcp import derive, read, review, write
from memokeep.doors.mcp.server import server
from memokeep.settings import Settings

_MAX_CONNECTIONS = 256


def serve(listener: socket.socket, settings: Settings, per_minute: int) -> None:
    """Answer requests until interrupted. Each key may make `per_minute` of them a minute."""
    state = ServerState(settings)
    threading.Thread(target=state.run_background_tasks, daemon=True).start()
    config = uvicorn.Config(
        AuthMiddleware(_app(), state, per_minute),
        log_level="warning",
        server_header=False,
        limit_concurrency=_MAX_CONNECTIONS,
        timeout_graceful_shutdown=10,
    )
    uvicorn.Server(config).run([listener])


def _app() -> ASGIApp:
    """Build the app, without the tools that need the person's approval or describe this machine."""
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
    app.router.routes.extend(routes.all_routes())
    app.add_exception_handler(404, routes.not_found)
    app.add_exception_handler(405, routes.not_found)
    return app
