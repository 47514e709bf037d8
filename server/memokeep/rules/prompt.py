"""Separates what a person typed from what a machine added to their prompt."""

import re

from memokeep.text import private

# Blocks that arrive as a prompt of their own, so whatever stands above one is its header.
_ANNOUNCEMENTS = ("task-notification", "teammate-message")
_MACHINE_TAGS = (
    *_ANNOUNCEMENTS,
    "memokeep-memory",
    "system-reminder",
    "user-prompt-submit-hook",
    "command-message",
    "command-name",
    "command-args",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
)

# Its groups are the slash of a closing tag, and the name.
_MACHINE_TAG = rf"<(/?)({'|'.join(_MACHINE_TAGS)})(?:>|\s[^<>]*+>?|\Z)"
# Lines that the client writes around its blocks.
_WRAPPER_STARTS = (
    "[system",
    "caveat: the messages below",
    "read the output file to retrieve",
    "full transcript available at",
)
_HOOK_HEADERS = ("hook additional context:", "hook success:", "hook feedback:")
_MACHINE_OPENINGS = (
    "[SYSTEM NOTIFICATION",
    "[Request interrupted by user",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
)

# A bare `/tmp` has the shape of a command, and is not one.
_ROOT_FOLDERS = ("bin", "etc", "home", "mnt", "opt", "srv", "tmp", "usr", "var")
_OUR_COMMANDS = ("memos", "recall", "forget", "revert", "timeline", "learn")
_LONGEST_COMMAND = 100
_LONGEST_HEADER = 200


def typed_text(prompt: str) -> str:
    """Return a prompt without its machine-made and private parts. Pasted logs and code stay."""
    text = prompt.lstrip("\ufeff").strip()
    if _is_command(text) or text.startswith(_MACHINE_OPENINGS):
        return ""
    text = without_blocks(text)
    return "" if _is_command(text) else text


def without_blocks(text: str) -> str:
    """Remove a text's private parts, and the blocks that the client or Memokeep put into it."""
    lowered = text.lower() if "<" in text else ""
    if not (private.has_private(text) or any(f"<{tag}" in lowered for tag in _MACHINE_TAGS)):
        return text
    lines = _outside_blocks(text).splitlines(keepends=True)
    own = (line for line in lines if not line.lstrip().lower().startswith(_WRAPPER_STARTS))
    return "".join(own).strip()


def slash_command(prompt: str) -> str:
    """Return the name of the slash command that a prompt runs, or an empty string."""
    text = prompt.lstrip("\ufeff \t\r\n")
    return (
        text[1:_LONGEST_COMMAND].split()[0]
        if text[:1] == "/" and _is_command(text) and text[1:2].strip()
        else ""
    )


def is_our_command(name: str) -> bool:
    """Tell whether a slash command is one of Memokeep's."""
    return name.removeprefix("memokeep:") in _OUR_COMMANDS


def _is_command(text: str) -> bool:
    if text.startswith("!"):
        return not text.startswith(("!!!", "![", "!=", "!important"))
    if not text.startswith("/"):
        return False
    first, *following = text[:_LONGEST_COMMAND].split(maxsplit=2)
    name = first[1:]
    if (
        following[:1] in (["is"], ["are"], ["has"])
        and name not in _OUR_COMMANDS
        and ":" not in name
    ):
        return False  # "/backup is on tape"
    return name not in _ROOT_FOLDERS and all(char.isalnum() or char in "-_:" for char in name)


def _outside_blocks(text: str) -> str:
    """Join what lies outside blocks. It is one pass, as either kind may mention the other's tag."""
    tags = re.compile(f"{private.OPENING_TAG}|{_MACHINE_TAG}", re.IGNORECASE | re.ASCII)
    last_close = {tag[2].lower(): tag.start() for tag in tags.finditer(text) if tag[1]}
    kept: list[str] = []
    position = 0
    for tag in tags.finditer(text):
        if tag.start() < position or tag[1]:
            continue
        name = (tag[2] or "").lower()
        if not name:
            if not private.is_quoted(tag):
                kept.append(text[position : tag.start()])
                position = private.end_of_part(text, tag.start())
        elif _opens_block(tag, last_close.get(name, -1)):
            if name in _ANNOUNCEMENTS:
                kept.clear()
            else:
                kept.append(_without_header(text[position : tag.start()]))
            position = _end_of_block(tag, last_close.get(name, -1))
    return "".join(kept) + text[position:]


def _end_of_block(opening: re.Match[str], last_close: int) -> int:
    """Find where a machine's block ends. One that mentions its own tag ends at the last close."""
    depth = 0
    for tag in opening.re.finditer(opening.string, opening.start()):
        if (tag[2] or "").lower() == opening[2].lower():
            depth += -1 if tag[1] else 1
            if not depth or tag.start() == last_close:
                return tag.end()
    return len(opening.string)


def _opens_block(tag: re.Match[str], last_close: int) -> bool:
    """Tell a block from a mention, which is an unclosed tag in the middle of a sentence."""
    if last_close > tag.start():
        return True
    before = tag.string[max(0, tag.start() - _LONGEST_HEADER) : tag.start()].rstrip(" \t")
    return not before or before.endswith(("\n", "\r", ":", ">", "]"))


def _without_header(before: str) -> str:
    above, newline, line = before.rstrip().rpartition("\n")
    if any(header in line.lower() for header in _HOOK_HEADERS):
        return above + newline
    return before
