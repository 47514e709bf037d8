"""Installs into Gemini CLI: the server and the hooks, both in `settings.json`."""

from collections.abc import Iterator

from memokeep.clients import entries
from memokeep.clients.changes import FileChange
from memokeep.clients.config_file import ConfigFile
from memokeep.clients.job import Job

_EVENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}


def plan(job: Job) -> Iterator[FileChange]:
    """Yield the change to Gemini's settings."""
    config = ConfigFile(job.client_path("GEMINI_CLI_HOME", "~", ".gemini", "settings.json"))
    entries.edit_server(job, config, ["mcpServers"])
    entries.edit_hooks(job, config, _EVENTS, _hook)
    yield config.change()


def _hook(command: str, seconds: int) -> dict[str, object]:
    hook = {"name": entries.NAME, "type": "command", "command": command, "timeout": 1000 * seconds}
    return {"hooks": [hook]}
