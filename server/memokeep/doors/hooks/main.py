"""A hook's process. A turn goes to the worker if one runs, which spares every import here."""

import os
import sys
import time

from memokeep import limits, paths
from memokeep.doors.hooks import prefilter
from memokeep.system import ipc

# A worker that has been idle takes about a second to load its model again.
_SECONDS = 3
RELAYED = ("prompt", "stop")
PASSED_ON = (
    *("CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_DISABLE_AUTO_MEMORY"),
    *("MEMOKEEP_NAMESPACE", "MEMOKEEP_DB", "TZ"),
)


def main(event: str, client: str = "") -> None:
    payload = sys.stdin.buffer.read(limits.HOOK_INPUT_BYTES + 1)
    while sys.stdin.buffer.read(1 << 20):  # The client reports a pipe closed early as an error.
        pass
    if event in ("step", "failure") and not prefilter.may_match(payload):
        os._exit(0)
    operation, deadline = f"{event} {client}".strip(), time.time() + _SECONDS
    reply = _relayed(operation, payload, deadline) if event in RELAYED else None
    if reply is None:
        from memokeep.doors.hooks import dispatch

        reply = dispatch.answer_here(event, payload, os.environ, client, began(deadline))
    output, _, folder = reply.partition(ipc.START_READER)
    if output != b"{}":
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    if folder:
        from memokeep.doors.worker import reader_process

        # From here and not from the worker, so that it has this conversation's sign-in.
        reader_process.start_reader(os.fsdecode(folder), client)
    os._exit(0)  # All is committed, and tearing the interpreter down takes milliseconds.


def began(deadline: float) -> int:
    """When the hook started, on the store's clock. The hook and the worker get the same answer."""
    return int((deadline - _SECONDS) * 1e6)


def _relayed(operation: str, payload: bytes, deadline: float) -> bytes | None:
    try:
        header = [str(deadline), os.getcwd()]
        header += [os.environ.get(name, "") for name in PASSED_ON]
        body = b"\0".join([*map(os.fsencode, header), payload])
        return ipc.ask(paths.home_folder(os.environ), operation, body, _SECONDS)
    except OSError:
        return None
