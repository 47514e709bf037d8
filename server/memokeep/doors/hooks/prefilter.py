"""The hook that runs around every command and edit. Unless a trigger may match, it does nothing.

It reads the words of all triggers from one small file, and looks for them in its input without
parsing it, since even importing `json` would cost half as much again as starting Python.
"""

import os

from memokeep import paths


def may_match(payload: bytes) -> bool:
    given = payload.partition(b'"tool_input"')[2]
    may_switch_reader_on = b"learn" in given and (b"config" in given or b"settings.json" in given)
    return may_switch_reader_on or _has_trigger(payload)


def _has_trigger(payload: bytes) -> bool:
    try:
        with open(paths.triggers_file(paths.home_folder(os.environ)), "rb") as listed:
            triggers = listed.read().splitlines()
    except OSError:
        return False
    # What comes before the tool's input is paths and ids, in which any short word turns up.
    text = payload[0 if b'"error"' in payload else max(payload.find(b'"tool_input"'), 0) :].lower()
    return any(all(word in text for word in trigger.split()) for trigger in triggers)
