"""A hook's process. Prompts and replies go to the worker if one runs, which spares most imports."""

import os
import sys
import time

from memokeep import limits, paths
from memokeep.off_switch import is_switched_off

# A worker that has been idle takes about a second to load its model again.
_WORKER_SECONDS = 3
_MAY_BE_HELD = 75  # On this exit status, hooks/guard asks the person about the step.
_TOOL_EVENTS = ("step", "failure", "result")
# After a hook's output, this and a project's folder ask the hook's own process to start the reader.
START_READER = b"\0"
WORKER_EVENTS = ("prompt", "answer", "stop")
FORWARDED_VARIABLES = (
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "MEMOKEEP_NAMESPACE",
    "MEMOKEEP_DB",
    "TZ",
)


def run_hook(event: str, client: str = "") -> None:
    """Read an event from stdin, print the client's answer, and exit the process."""
    payload = sys.stdin.buffer.read(limits.HOOK_INPUT_BYTES + 1)
    while sys.stdin.buffer.read(1 << 20):  # The client reports a pipe closed early as an error.
        pass
    if is_switched_off(os.environ):
        os._exit(0)
    if event in _TOOL_EVENTS:
        from memokeep.doors.hooks import prefilter

        if not prefilter.may_have_work(event, payload):
            os._exit(0)
    operation, deadline = f"{event} {client}".strip(), time.time() + _WORKER_SECONDS
    reply = _ask_worker(operation, payload, deadline) if event in WORKER_EVENTS else None
    if reply is None:
        try:
            from memokeep.doors.hooks import dispatch

            reply = dispatch.answer_here(event, payload, os.environ, client, started_at(deadline))
        except Exception:
            if event == "step" and prefilter.may_be_held(paths.home_folder(os.environ), payload):
                os._exit(_MAY_BE_HELD)
            raise
    output, _, folder = reply.partition(START_READER)
    if output != b"{}":
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    if folder:
        from memokeep.doors.worker import reader_process

        # From here and not from the worker, so that it has this conversation's sign-in.
        reader_process.start_reader(os.fsdecode(folder), client)
    os._exit(0)  # All is committed, and tearing the interpreter down takes milliseconds.


def started_at(deadline: float) -> int:
    """Return when the hook started, on the store's clock. The worker gets the same answer."""
    return int((deadline - _WORKER_SECONDS) * 1e6)


def _ask_worker(operation: str, payload: bytes, deadline: float) -> bytes | None:
    """Return the worker's answer, or None if there is no worker or it is too slow."""
    from memokeep.system import ipc

    try:
        header = [str(deadline), os.getcwd()]
        header += [os.environ.get(name, "") for name in FORWARDED_VARIABLES]
        body = b"\0".join([*map(os.fsencode, header), payload])
        home = paths.home_folder(os.environ)
        return ipc.ask(home, operation, body, _WORKER_SECONDS, is_urgent=True)
    except OSError:
        return None
