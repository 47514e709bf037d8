"""Starting Memokeep's processes by a fork, which spares each its imports and the model's loading.

Most of a command's time goes on starting up. So the tests' environment has a stand-in for its
`python`, which asks a process that has done all that already to fork. Everything else is real:
the launcher, the hook guard, `__main__.py`, and a process of its own for each command, with its
own variables, folder, streams, file locks and exit status. Calling the commands inside pytest
would not do, since hooks end with `os._exit`, and SQLite's locks belong to the process.

A fork has another parent than the process it stands for, and shares its imports and its hash seed
with the other forks. A test to which that matters is marked `no_fork`.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.person import ROOT

# On macOS, system libraries crash in a process that has forked without `exec`.
IS_SUPPORTED = sys.platform == "linux"
_HERE = Path(__file__).parent
_ENTRY = ROOT / "server/memokeep/__main__.py"
_PYTHON = """#!/bin/sh
[ "$1" = -I ] && [ "$2" -ef {entry} ] && exec {python} -I -S {client} {address} "$0" "$@"
exec {python} "$@"
"""


@contextmanager
def fork_server(cache, stand_in, env):
    """Run a fork server, and fill the folder `stand_in` with a cache whose Python uses it."""
    pins = (ROOT / "server/requirements/id").read_text(encoding="utf-8").strip()
    python = cache / "env" / pins / "bin/python"
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="forks-", dir="/tmp") as folder:
        address = os.path.join(folder, "socket")
        _write_python(stand_in / "env" / pins, python, address)
        (stand_in / "models").symlink_to(cache / "models")
        with subprocess.Popen(
            [python, "-I", _HERE / "server.py", _ENTRY, address],
            cwd="/",
            # A module that wrongly keeps the home from the time of its import then fails loudly.
            env=env | {"MEMOKEEP_CACHE": str(cache), "MEMOKEEP_HOME": "/dev/null/home"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as server:
            assert server.stdout.readline() == b"ready\n", "the fork server did not start"
            yield


def _write_python(environment, python, address):
    paths = {"entry": _ENTRY, "python": python, "client": _HERE / "client.py", "address": address}
    script = _PYTHON.format_map({name: shlex.quote(str(path)) for name, path in paths.items()})
    (environment / "bin").mkdir(parents=True)
    (environment / "bin/python").write_text(script, encoding="utf-8")
    (environment / "bin/python").chmod(0o755)
    (environment / "memokeep-ready").touch()
