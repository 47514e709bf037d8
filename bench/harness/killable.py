"""Starts Memokeep's processes so that they can be killed without warning."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress

from harness.corpora import ROOT
from harness.product import LAUNCH

_KILLED_SHARE = 0.6


def _start(product, command, **streams):
    return subprocess.Popen(
        command,
        cwd=product.folder,
        env=product.env,
        encoding="utf-8",
        start_new_session=True,
        **streams,
    )


def _kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


class Killer:
    """Runs commands, kills some of them, and counts the kills by kind."""

    def __init__(self):
        self.kills = Counter()
        self._usual_seconds = {}

    def run(self, kind, rng, product, arguments, stdin, kill_when):
        """Run a command and return the finished process, or None if it was killed.

        It is killed once `kill_when()` is true, or else by chance. Without a kind, it is never
        killed by chance.
        """
        command = [LAUNCH, *arguments]
        if arguments[0] == "--hook":
            command = ["sh", str(ROOT / "hooks/guard"), arguments[1]]
        began, usual = time.monotonic(), self._usual_seconds.get(kind)
        if kind and usual and not kill_when and rng.random() < _KILLED_SHARE:
            # Most of a run is Python starting. The writing comes at its end.
            deadline = began + usual * rng.uniform(0.5, 1.0)

            def kill_when():
                return time.monotonic() >= deadline

        with tempfile.TemporaryFile("w+", encoding="utf-8") as input_file:
            input_file.write(stdin)
            input_file.seek(0)
            pipes = {"stdin": input_file, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            with _start(product, command, **pipes) as process:
                while kill_when and process.poll() is None:
                    if kill_when():
                        _kill(process)
                        break
                    time.sleep(0.005 if kind in ("hook", "command", "migration") else 0.05)
                output = process.communicate()
        if process.returncode == -signal.SIGKILL:
            self.kills[kind] += 1
            return None
        self._usual_seconds[kind] = time.monotonic() - began
        return subprocess.CompletedProcess(command, process.returncode, *output)


class Server:
    """An MCP server that is killed on exit.

    It is spoken to line by line, so that a call can be left in flight.
    """

    def __init__(self, product):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process, self._number = _start(product, [LAUNCH, "mcp"], **pipes), 0

    def __enter__(self):
        client = {"name": "crashes", "version": "1"}
        self._request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        self.succeeded()
        self._write(method="notifications/initialized")
        return self

    def __exit__(self, *_):
        with self._process:
            _kill(self._process)

    def send(self, tool, **arguments):
        """Call a tool without waiting for the reply."""
        self._request("tools/call", name=tool, arguments=arguments)

    def succeeded(self):
        """Read the next reply, and return whether it reports success."""
        return not json.loads(self._process.stdout.readline())["result"].get("isError")

    def _request(self, method, **params):
        self._number += 1
        self._write(id=self._number, method=method, params=params)

    def _write(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)
