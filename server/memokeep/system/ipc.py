"""The owner-only local sockets on which servers and their workers answer.

A request is an operation name, a newline and a body; the reply is the bytes up to the close.

Each server listens under a name of its own, and `address` is a link to the one that serves the
home. Beside that name are two probe sockets, on which a thread of the server and one of its worker
hang up at once. That tells a suspended server from a busy one. A caller that meets a suspended or
dead server removes the link and probes all the others, and the first to wake claims it.

A hook imports this module before anything else, so it imports next to nothing: `socket`, the
wrapper of `_socket`, would cost half as much again as starting Python.
"""

from __future__ import annotations

import _socket
import errno
import os
import time

from memokeep import __version__, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from socket import socket

_MAX_ADDRESS_BYTES = 88  # macOS allows 103 bytes, and a probe's name is up to 15 longer.
_BACKLOG = 128
_LISTENING = (0, errno.EAGAIN)  # The second is a full backlog, as after a long suspension.
# Together they leave a hook time for its own search within 25 starts of Python. An idle thread
# answers a probe in under a millisecond, and one beside a server's imports in about 10.
_PATIENCE_SECONDS = 0.03
_PROBE_SECONDS = 0.06
_SUCCESSOR_SECONDS = 0.25
_LEFTOVER_SECONDS = 60  # A newer socket that refuses may be just about to listen.
SERVER_PROBE, WORKER_PROBE = ".s", ".w"
# After a hook's output, this and a project's folder ask the hook's own process to start the reader.
START_READER = b"\0"


class _Silent(Exception):
    """Neither the server nor its worker answers a probe."""


def address(home: str) -> str:
    """Return the path at which the worker is called.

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


# Calling


def ask(
    home: str, operation: str, body: bytes, seconds: float, *, is_urgent: bool = False
) -> bytes | None:
    """Return the worker's reply, or None if no server is awake or it does not answer in time.

    A server that is dead or silent is passed over, and its successor is asked. An urgent caller
    that has already waited for a silent one does not also wait for the successor's worker to start.
    """
    request, deadline = operation.encode() + b"\n" + body, time.monotonic() + seconds
    try:
        link = address(home)
        server = _chosen(link)
        try:
            return _exchange(server, request, deadline)
        except (_Silent, BlockingIOError, ConnectionRefusedError, FileNotFoundError) as error:
            if server == link and isinstance(error, FileNotFoundError):
                return None  # No server has run here.
            wait = 0 if is_urgent and isinstance(error, _Silent) else _SUCCESSOR_SECONDS
            if hand_over(server, link, min(wait, deadline - time.monotonic())):
                return _exchange(_chosen(link), request, deadline)
    except (_Silent, OSError):
        pass
    return None


def receive(connection: _socket.socket) -> bytes:
    """Read until the other side has finished sending."""
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


def _exchange(server: str, request: bytes, deadline: float) -> bytes | None:
    """Send a request and return the reply. Whenever that stalls, check that the server is awake."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    unsent, parts = memoryview(request), []
    try:
        connection.settimeout(_PATIENCE_SECONDS)
        connection.connect(server)
        while True:
            try:
                if unsent:
                    if not (unsent := unsent[connection.send(unsent) :]):
                        connection.shutdown(_socket.SHUT_WR)
                elif part := connection.recv(1 << 16):
                    parts.append(part)
                else:
                    return b"".join(parts) or None
            except TimeoutError:
                if time.monotonic() >= deadline:
                    return None
                probes = [server + SERVER_PROBE, server + WORKER_PROBE]
                if _first_answer(probes, _PROBE_SECONDS, connection) is None:
                    raise _Silent from None
    finally:
        connection.close()


def _first_answer(
    probes: list[str], seconds: float, pending: _socket.socket | None = None
) -> str | None:
    """Call some probes, and return the first that answers, or None if all stay silent.

    It returns "" if nothing listens on any of them, or if a reply comes on `pending` first.
    """
    import select

    calls = {_new_socket(): probe for probe in probes}
    try:
        codes = {call: call.connect_ex(probe) for call, probe in calls.items()}
        if not any(code in _LISTENING for code in codes.values()):
            return ""
        waiting = select.poll()
        for each in filter(None, (*(call for call in calls if not codes[call]), pending)):
            waiting.register(each, select.POLLIN)
        ready = dict(waiting.poll(max(seconds, 0) * 1000))
        answered = (probe for call, probe in calls.items() if call.fileno() in ready)
        return next(answered, "") if ready else None
    finally:
        for call in calls:
            call.close()


def knock(path: str) -> bool:
    """Connect and hang up, which wakes whoever listens. Return whether anyone does."""
    connection = _new_socket()
    code = connection.connect_ex(path)
    connection.close()
    return code in _LISTENING


def _new_socket() -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.setblocking(False)
    return connection


# Choosing the server


def hand_over(server: str, link: str, seconds: float = 0) -> bool:
    """Take the link from a server, and invite every server to claim it.

    That includes the server itself, which so gets it back on waking if nobody else has it. Return
    whether one answered within `seconds`.
    """
    if _chosen(link) == server:
        _remove(link)
    probe = _first_answer([each + SERVER_PROBE for each in _servers(link)], seconds)
    if not (probe and seconds > 0):
        return False
    claim(probe.removesuffix(SERVER_PROBE), link)
    return True


def ensure_served(link: str, seconds: float) -> None:
    """Hand the link over, unless it points to a server that answers within `seconds`."""
    if not _first_answer([(server := _chosen(link)) + SERVER_PROBE], seconds):
        hand_over(server, link, seconds)


def claim(server: str, link: str) -> None:
    """Point the link at a server and wake its worker, unless another server has the link."""
    try:
        os.symlink(os.path.basename(server), link)  # Relative, so a copy of a home stays apart.
    except OSError:
        return
    knock(server)


def is_passed_over(server: str, link: str) -> bool:
    """Tell whether the link points to another server."""
    return _chosen(link) not in (server, link)


def answers_by_process(link: str, seconds: float) -> dict[int, bool]:
    """Tell for each running server, by its process id, whether it answers within `seconds`."""
    answers = {each: _first_answer([each + SERVER_PROBE], seconds) for each in _servers(link)}
    return {
        int(server.rpartition(".")[2].partition("-")[0]): bool(answer)
        for server, answer in answers.items()
        if answer != ""
    }


def _chosen(link: str) -> str:
    """Return the server that the link points to, or the path itself if it is no link."""
    try:
        return os.path.join(os.path.dirname(link), os.readlink(link))
    except OSError:
        return link


def _servers(link: str) -> list[str]:
    folder, name = os.path.split(link)
    return [
        os.path.join(folder, each.removesuffix(SERVER_PROBE))
        for each in (os.listdir(folder) if os.path.isdir(folder) else ())
        if each.startswith(f"{name}.") and each.endswith(SERVER_PROBE)
    ]


# Listening


def new_server(link: str) -> str:
    """Return a name for this process to listen under, and delete the sockets of dead servers."""
    for server in _servers(link):
        try:
            age = time.time() - os.path.getmtime(server + SERVER_PROBE)
        except FileNotFoundError:
            continue
        if age > _LEFTOVER_SECONDS and not knock(server + SERVER_PROBE):
            for suffix in ("", WORKER_PROBE, SERVER_PROBE):
                _remove(server + suffix)
    # Containers that share a home may use the same process id.
    return f"{link}.{os.getpid()}-{os.urandom(2).hex()}"


def listen(path: str) -> socket:
    """Listen at a path, for the owner alone."""
    from socket import AF_UNIX, socket

    from memokeep.system.files import private_folder

    private_folder(os.path.dirname(path))
    _remove(path)
    listener = socket(AF_UNIX)
    try:
        listener.bind(path)
        os.chmod(path, 0o600)
        listener.listen(_BACKLOG)
    except OSError:
        listener.close()
        raise
    return listener


def has_hung_up(connection: _socket.socket) -> bool:
    """Tell whether the caller has stopped waiting for its reply."""
    try:
        connection.send(b"")
    except OSError:
        return True
    return False


def _remove(path: str) -> None:
    try:  # noqa: SIM105 (A hook would pay for importing `contextlib`.)
        os.remove(path)
    except FileNotFoundError:
        pass
