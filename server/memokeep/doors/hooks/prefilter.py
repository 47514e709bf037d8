"""A quick test that spares the hooks around each command and edit nearly all of their work.

It reads the words of all triggers from one small file, and looks for them in the hook's input
without parsing it, since even importing `json` would cost half as much again as starting Python.
"""

import os

from memokeep import paths


def may_match(payload: bytes) -> bool:
    """Tell whether a tool call may match a trigger, or may switch the reader on."""
    tool_input = payload.partition(b'"tool_input"')[2]
    names_settings = b"config" in tool_input or b"settings.json" in tool_input
    may_switch_reader_on = b"learn" in tool_input and names_settings
    return may_switch_reader_on or _has_trigger(payload)


def _has_trigger(payload: bytes) -> bool:
    try:
        with open(paths.triggers_file(paths.home_folder(os.environ)), "rb") as listed:
            triggers = listed.read().splitlines()
    except OSError:
        return False
    # What comes before the tool's input is paths and ids, in which any short word turns up.
    start = 0 if b'"error"' in payload else max(payload.find(b'"tool_input"'), 0)
    text = payload[start:].lower()
    return any(all(word in text for word in trigger.split()) for trigger in triggers)
