"""Stands for one process of Memokeep: hands all that it was given to a fork, and ends as that does.

It runs for every command, so it imports only modules that are built into Python.
"""

import _signal
import _socket
import marshal
import posix
import sys


def inherited_descriptors():
    found = []
    for descriptor in map(int, posix.listdir("/proc/self/fd")):
        try:
            posix.fstat(descriptor)
        except OSError:  # It was that of the listing itself.
            continue
        found.append(descriptor)
    return found


def main(address, executable, *arguments):
    descriptors = inherited_descriptors()
    request = {
        "executable": executable,
        "argv": list(arguments[1:]),
        "environ": posix.environ,
        "cwd": posix.getcwd(),
        "umask": posix.umask(0),
        "descriptors": descriptors,
    }
    posix.umask(request["umask"])
    rights = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in descriptors)
    server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    server.connect(address)
    server.sendmsg([marshal.dumps(request)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])

    pid = server.recv(20)
    if not pid:  # The server declined.
        posix.execv(sys.executable, [sys.executable, *arguments])
    forwarded = (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP)
    for number in forwarded:
        _signal.signal(number, lambda number, _: posix.kill(int(pid), number))

    status = int(server.recv(20))
    if status < 0:
        for number in forwarded:
            _signal.signal(number, _signal.SIG_DFL)
        posix.kill(posix.getpid(), -status)
    posix._exit(status)


main(*sys.argv[1:])
