"""Drives Memokeep through its public interface: the launcher, the hook commands and MCP."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

from harness.corpora import ROOT

LAUNCH = str(ROOT / "server/launch")
HOOKS = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]


class Memokeep:
    """One home and one project folder, with the plugin that runs in them."""

    def __init__(self, folder, home=None, plugin=ROOT):
        self.launch = str(plugin / "server/launch")
        self.folder, self.home = Path(folder), home or Path(folder, "home")
        self.env = os.environ | {"MEMOKEEP_HOME": str(self.home), "CLAUDE_PLUGIN_ROOT": str(plugin)}
        self.env.pop("CLAUDE_PROJECT_DIR", None)

    def run(self, *arguments, stdin=b""):
        """Run a command and return its output. Exit if it fails."""
        return self._output([self.launch, *arguments], stdin)

    def attempt(self, *arguments, stdin=b""):
        """Run a command and return the finished process, whether or not it failed."""
        return subprocess.run(
            [self.launch, *arguments],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
        )

    def load(self, rows):
        """Import rows as JSON Lines."""
        self.run("import", "-", stdin="\n".join(map(json.dumps, rows)).encode())

    def hook(self, event, **fields):
        """Run a hook, and return what it tells the agent."""
        payload = json.dumps({"cwd": str(self.folder), **fields}).encode()
        tool = fields.get("tool_name", "")
        group = next(each for each in HOOKS[event] if re.search(each.get("matcher", ""), tool))
        output = self._output(["sh", "-c", group["hooks"][0]["command"]], payload)
        return json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    @asynccontextmanager
    async def client(self):
        """Start the MCP server, and yield a client of it."""
        parameters = StdioServerParameters(
            command=self.launch, args=["mcp"], env=self.env, cwd=self.folder
        )
        async with Client(parameters) as client:
            yield client

    @asynccontextmanager
    async def server(self):
        """Start the MCP server, and yield a search function once it answers by meaning."""
        async with self.client() as client:

            async def search(query, **more):
                arguments = {"query": query, "limit": 10, "format": "json", **more}
                reply = await client.call_tool("memos_search", arguments)
                return json.loads(reply.content[0].text)

            await search("warm up")
            yield search

    def _output(self, command, stdin):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, input=stdin, capture_output=True
        )
        if done.returncode:
            raise SystemExit(done.stderr.decode())
        return done.stdout


@contextmanager
def memokeep(rows=(), **settings):
    """Yield a `Memokeep` with a fresh store that holds these rows."""
    with tempfile.TemporaryDirectory() as folder:
        product = Memokeep(folder)
        for name, value in settings.items():
            product.run("config", name, str(value))
        product.run("warmup")
        if rows:
            product.load(rows)
        yield product


def print_table(heading, rows):
    """Print a Markdown table."""
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
