"""Holding the worker's socket, and starting the worker when someone calls.

The model lives in a child process because that is the only way to give all of its memory back.
Of the servers that share a home, one holds the socket and the others wait to take over.
"""

import os
import select
import socket
import subprocess
import sys
import threading
from contextlib import suppress

from memokeep import paths
from memokeep.system import files, ipc

_BACKLOG = 64


def start(home: str) -> None:
    """Serve in the background for as long as this process lives."""
    threading.Thread(target=_serve, args=(home,), daemon=True).start()


def _serve(home: str) -> None:
    # Without the socket, as in a read-only home, each process searches for itself.
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        address = ipc.address(home)
        with files.lock(address + ".lock"):
            with suppress(FileNotFoundError):
                os.remove(address)
            listener.bind(address)
            os.chmod(address, 0o600)
            listener.listen(_BACKLOG)
            while True:
                # The first run needs no caller: it fetches the model and embeds what is waiting.
                if not _run_worker(listener, home):
                    _drop_callers(listener)
                select.select([listener], [], [])


def _run_worker(listener: socket.socket, home: str) -> bool:
    """Run one worker until it exits, and tell whether it ended cleanly."""
    # The worker watches its stdin, which closes however this process ends.
    worker = subprocess.Popen(
        [sys.executable, "-I", paths.ENTRY, "--worker", str(listener.fileno())],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[listener.fileno()],
        env={**os.environ, "MEMOKEEP_HOME": home},
        process_group=0,
    )
    succeeded = worker.wait() == 0
    if worker.stdin:
        worker.stdin.close()
    return succeeded


def _drop_callers(listener: socket.socket) -> None:
    """Hang up on waiting callers, so that they fall back at once.

    Otherwise a worker that cannot start would be started in a loop.
    """
    while select.select([listener], [], [], 0)[0]:
        listener.accept()[0].close()
