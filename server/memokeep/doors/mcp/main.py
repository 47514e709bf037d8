"""The entry of `memokeep mcp`, which runs the MCP server over stdio."""

import os
import signal

from memokeep import __version__, paths
from memokeep.doors.worker import git_watcher, supervisor
from memokeep.off_switch import is_switched_off


def serve(client: str = "", project: str = "") -> None:
    """Register every tool, and answer the client until it disconnects."""
    # The client stops a server with SIGINT. Every write is a transaction, so nothing needs tidying.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if is_switched_off(os.environ):
        from mcp.server.mcpserver import MCPServer

        # It still answers, as a client shuts out a server that fails to start.
        MCPServer("memokeep", version=__version__, log_level="WARNING").run()
        return
    supervisor.start(paths.home_folder(os.environ))
    # Now and not at the first reply, which must work even if the cache has been deleted by then.
    import jinja2  # noqa: F401

    from memokeep.doors.mcp import approval, derive, host, learn, read, review, write
    from memokeep.doors.mcp.server import run_over_stdio, server

    server.host = host.detect_host(os.environ, client, project)
    git_watcher.start(server.host.folder)
    for tools in (read, write, review, derive, approval, learn):
        tools.register(server)
    run_over_stdio()
