"""The processes a test has started, and theirs in turn."""

import subprocess
from contextlib import contextmanager

from support import requirements
from support.person import eventually


def _parents():
    """Each living process's parent. A zombie has ended, and only waits to be reaped."""
    listing = subprocess.check_output(
        [requirements.program("ps"), "-A", "-o", "pid=,ppid=,stat="], encoding="utf-8"
    )
    rows = map(str.split, listing.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(root):
    parents, found = _parents(), set()
    while more := {pid for pid, parent in parents.items() if parent in {root, *found}} - found:
        found |= more
    return found


def workers(root):
    """A launcher's short-lived shells are descendants too, so a worker is told by its arguments."""

    def arguments(pid):
        listing = subprocess.run(["ps", "-ww", "-o", "args=", "-p", str(pid)], capture_output=True)
        return listing.stdout.split()

    return {pid for pid in descendants(root) if b"--worker" in arguments(pid)}


def all_end(pids, seconds=5):
    eventually(lambda: not set(pids) & _parents().keys(), seconds)


@contextmanager
def serving(person):
    """A server whose client has not spoken yet, for a test that needs the process itself."""
    with subprocess.Popen(
        person.command("mcp"),
        cwd=person.folder,
        env=person.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
    ) as server:
        try:
            yield server
        finally:
            server.kill()
