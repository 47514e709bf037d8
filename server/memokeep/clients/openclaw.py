"""Installs into OpenClaw: the server in `openclaw.json`. It has no hooks that run a command."""

from collections.abc import Iterator

from memokeep.clients import entries
from memokeep.clients.changes import FileChange
from memokeep.clients.config_file import ConfigFile
from memokeep.clients.job import Job


def plan(job: Job) -> Iterator[FileChange]:
    """Yield the change to OpenClaw's settings, which any of three variables may move."""
    state_folder = job.client_path("OPENCLAW_HOME", "~", ".openclaw")
    default_path = job.client_path("OPENCLAW_STATE_DIR", state_folder, "openclaw.json")
    config = ConfigFile(job.client_path("OPENCLAW_CONFIG_PATH", default_path))
    entries.edit_server(job, config, ["mcp", "servers"])
    yield config.change()
