"""Installs into Pi: the server in `mcp.json`, and an extension that calls the hooks."""

import json
from collections.abc import Iterator
from importlib.resources import files

from memokeep.clients import entries
from memokeep.clients.changes import FileChange
from memokeep.clients.config_file import ConfigFile
from memokeep.clients.job import Job

_HOME = ("PI_CODING_AGENT_DIR", "~/.pi/agent")
_ALWAYS_LOADED = dict.fromkeys(("memos_store", "memos_search", "memos_context_pack"), "direct")


def plan(job: Job) -> Iterator[FileChange]:
    """Yield the changes to Pi's settings and to the extension's file."""
    config = ConfigFile(job.client_path(*_HOME, "mcp.json"), {"mcpServers": {}})
    entries.edit_server(
        job, config, ["mcpServers"], exposure="deferred", toolExposure=_ALWAYS_LOADED
    )
    yield config.change()
    source = files(__package__).joinpath("pi.ts").read_text("utf-8")
    extension = source.replace('"memokeep-shim"', json.dumps(job.shim))
    yield entries.plan_own_file(
        job, job.client_path(*_HOME, "extensions", "memokeep.ts"), extension
    )
