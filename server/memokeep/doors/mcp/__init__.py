"""The MCP server, over stdio."""

import os
import signal

from memokeep import wire
from memokeep.doors import supervisor


def serve(client: str = "", project: str = "") -> None:
    # The client stops a server with SIGINT. Every write is a transaction, so nothing needs tidying.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    supervisor.start(wire.home_folder(os.environ))
    from memokeep.doors.mcp import approval, changing, deriving, host, learn, reading, tending
    from memokeep.doors.mcp.server import server

    server.host = host.find(os.environ, client, project)
    for tools in (reading, changing, tending, deriving, approval, learn):
        tools.register(server)
    server.run()
