"""The owner-only local socket on which a running server's worker answers.

A request is an operation name, a newline and a body; the reply is the bytes up to the close.
A hook imports this module before anything else, so it imports next to nothing: `socket`, the
wrapper of `_socket`, would cost half as much again as starting Python.
"""

from __future__ import annotations

import _socket
import os

from memokeep import __version__, paths

_MAX_ADDRESS_BYTES = 100  # macOS allows 103 bytes.
# After a hook's output, this and a project's folder ask the hook's own process to start the reader.
START_READER = b"\0"


def address(home: str) -> str:
    """Return the path of the worker's socket.

    It is named by version, so that a conversation left open across an update serves only its own,
    and by database, since a worker searches one store.
    """
    name = __version__
    if url := os.environ.get("MEMOKEEP_DB"):
        from memokeep.system import sha256

        name += f"-{sha256.hexdigest(os.fsencode(url))[:8]}"
    path = paths.run_file(home, f"{name}.sock")
    if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES:
        return path

    from memokeep.system import sha256
    from memokeep.system.files import scratch_folder

    return os.path.join(scratch_folder(), sha256.hexdigest(os.fsencode(path))[:24] + ".sock")


def ask(home: str, operation: str, body: bytes, seconds: float) -> bytes | None:
    """Return the worker's reply, or None if no server runs or it does not answer in time."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(seconds)
        connection.connect(address(home))
        connection.sendall(operation.encode() + b"\n" + body)
        connection.shutdown(_socket.SHUT_WR)
        return receive(connection) or None
    except OSError:
        return None
    finally:
        connection.close()


def receive(connection: _socket.socket) -> bytes:
    """Read until the other side has finished sending."""
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))
