"""Noting which memo the person named after `/forget` or `/revert`.

The agent carries those commands out, and without this note it could not touch a hold.
"""

import os
import time
from contextlib import suppress

from memokeep.paths import conversation_file
from memokeep.system import files

_VALID_SECONDS = 900  # Enough for the agent's preview and the person's answer.


def note_named(home: str, memo_id: str) -> None:
    """Note that the prompt hook saw the person name a memo. No tool can make such a note."""
    with suppress(OSError):
        files.write_whole(conversation_file(home, memo_id, "named"), "", durable=False)


def was_named(home: str, memo_id: str) -> bool:
    """Tell whether the person has just named a memo."""
    try:
        noted_at = os.path.getmtime(conversation_file(home, memo_id, "named"))
    except OSError:
        return False
    return time.time() - noted_at < _VALID_SECONDS
