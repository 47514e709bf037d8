"""Installs into Claude Code, by switching the plugin on in `settings.json`.

The plugin brings the hooks, so any that were added here would fire twice.
"""

from collections.abc import Iterator

from memokeep.clients import entries, shim
from memokeep.clients.changes import FileChange
from memokeep.clients.config_file import ConfigFile
from memokeep.clients.entries import NAME
from memokeep.clients.job import Job
from memokeep.errors import Refused

_PLUGINS = "enabledPlugins"
_MARKETPLACE = ("extraKnownMarketplaces", NAME)


def plan(job: Job) -> Iterator[FileChange]:
    """Yield the change that switches the plugin on, or removes it."""
    config = ConfigFile(job.client_path("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json"))
    listed = config.get([_PLUGINS], dict) or {}
    plugins = {name: is_on for name, is_on in listed.items() if name.startswith(f"{NAME}@")}
    source = {"source": "directory", "path": shim.plugin_root()}
    if job.removing:
        for name in plugins:
            config.remove([_PLUGINS, name])
        if config.get([*_MARKETPLACE, "source"]) == source:
            config.remove(_MARKETPLACE)
    elif not any(plugins.values()):
        name = next(iter(plugins)) if plugins else _ensure_marketplace(job, config, source)
        config.put([_PLUGINS, name], True)
    yield config.change()


def _ensure_marketplace(job: Job, config: ConfigFile, source: dict[str, str]) -> str:
    """Make sure that Claude Code knows a marketplace with the plugin, and return its full name."""
    if shim.marketplace():
        return f"{NAME}@{shim.marketplace()}"
    if not shim.plugin_root():
        raise Refused(
            "Claude Code takes Memokeep as a plugin, which the Python package does not hold. Run "
            "`claude plugin marketplace add` with Memokeep's repository, then "
            "`claude plugin install memokeep@memokeep`."
        )
    if config.get([*_MARKETPLACE, "source"]) not in (None, source) and not job.force:
        raise entries.already_taken(f"{config.path} has a different marketplace named {NAME}")
    config.put([*_MARKETPLACE, "source"], source)
    return f"{NAME}@{NAME}"
