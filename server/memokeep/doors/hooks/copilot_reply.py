"""Reading the agent's final reply from Copilot's log.

Copilot gives its stop hook no reply, only the path of a log that it writes a moment late.
"""

import json
import os
import time
from contextlib import suppress

_TAIL_BYTES = 1 << 20
_TRIES = 20
_PAUSE_SECONDS = 0.05


def final_reply(path: object, stopped_at: object) -> str:
    """Wait for the log to reach this stop, and return the reply before it.

    If it never does, return "", since an earlier reply may be off the record.
    """
    if not isinstance(path, str):
        return ""
    for _ in range(_TRIES):
        with suppress(OSError, ValueError):
            reply = _reply_before(path, stopped_at)
            if reply is not None:
                return reply
        time.sleep(_PAUSE_SECONDS)
    return ""


def _reply_before(path: str, stopped_at: object) -> str | None:
    with open(path, "rb") as log:
        log.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        lines = log.read().splitlines()
    reply = ""
    for line in lines:
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"type": "user.message"}:
                    reply = ""
                case {"type": "assistant.message", "data": {"content": str(content)}}:
                    reply = content
                case {"data": {"hookType": "agentStop", "input": {"timestamp": at}}}:
                    if at == stopped_at:
                        return reply
    return None
