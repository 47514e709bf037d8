"""Memokeep through its public interface: the launcher, the hook commands and MCP."""

import json
import os
import subprocess
import tempfile
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

from corpora import ROOT

LAUNCH = str(ROOT / "server/launch")
HOOKS = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]


class Memokeep:
    def __init__(self, folder, home=None, plugin=ROOT):
        self.launch = str(plugin / "server/launch")
        self.folder, self.home = Path(folder), home or Path(folder, "home")
        self.env = os.environ | {"MEMOKEEP_HOME": str(self.home), "CLAUDE_PLUGIN_ROOT": str(plugin)}
        self.env.pop("CLAUDE_PROJECT_DIR", None)

    def run(self, *arguments, stdin=b""):
        return self._output([self.launch, *arguments], stdin)

    def attempt(self, *arguments):
        return subprocess.run(
            [self.launch, *arguments], cwd=self.folder, env=self.env, capture_output=True
        )

    def load(self, rows):
        self.run("import", "-", stdin="\n".join(map(json.dumps, rows)).encode())

    def hook(self, event, **fields):
        """What the hook tells the agent."""
        payload = json.dumps({"cwd": str(self.folder), **fields}).encode()
        output = self._output(["sh", "-c", HOOKS[event][0]["hooks"][0]["command"]], payload)
        return json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    @asynccontextmanager
    async def client(self):
        """Yields an MCP client of a running server."""
        parameters = StdioServerParameters(
            command=self.launch, args=["mcp"], env=self.env, cwd=self.folder
        )
        async with Client(parameters) as client:
            yield client

    @asynccontextmanager
    async def server(self):
        """Yields a search function, once the server answers by meaning."""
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
    """A fresh store holding these rows."""
    with tempfile.TemporaryDirectory() as folder:
        product = Memokeep(folder)
        for name, value in settings.items():
            product.run("config", name, str(value))
        product.run("warmup")
        if rows:
            product.load(rows)
        yield product


def print_table(heading, rows):
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
