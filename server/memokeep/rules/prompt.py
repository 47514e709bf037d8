"""Separates what a person typed from what a machine added to their prompt."""

import re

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
_PRIVATE = "private"
# Alone in backticks, it is someone writing about the tag.
PRIVATE_TAG = r"(?i)((?!(?<=`)</?private>`)</?private(?:\s[^<>]{0,200})?>)"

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
    """The prompt without machine-made or private parts. Pasted logs and code stay."""
    text = prompt.lstrip("\ufeff").strip()
    if _is_command(text) or text.startswith(_MACHINE_OPENINGS):
        return ""
    text = without_blocks(text)
    return "" if _is_command(text) else text


def without_blocks(text: str) -> str:
    """Any text without its private parts, and what the client or Memokeep put into it."""
    lowered = text.lower() if "<" in text else ""
    tags = [tag for tag in (*_MACHINE_TAGS, _PRIVATE) if f"<{tag}" in lowered]
    return _without_blocks(text, tags).strip() if tags else text


def without_private(text: str) -> str:
    """A file's text without its private parts. Every other line keeps its number."""
    if f"<{_PRIVATE}" not in text.lower():
        return text
    kept, depth = [], 0
    for at, piece in enumerate(re.split(PRIVATE_TAG, text)):
        if at % 2:
            depth = max(depth + (-1 if piece.startswith("</") else 1), 0)
        kept.append("\n" * piece.count("\n") if depth or at % 2 else piece)
    return "".join(kept)


def slash_command(prompt: str) -> str:
    """The name of the command that the prompt runs, or empty."""
    text = prompt.lstrip("\ufeff \t\r\n")
    return (
        text[1:_LONGEST_COMMAND].split()[0]
        if text[:1] == "/" and _is_command(text) and text[1:2].strip()
        else ""
    )


def is_our_command(name: str) -> bool:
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


def _without_blocks(text: str, tags: list[str]) -> str:
    marks = re.compile(rf"<(/?)({'|'.join(tags)})(?:>|\s[^<>]*+>?|\Z)", re.IGNORECASE | re.ASCII)
    last_close = {mark[2].lower(): mark.start() for mark in marks.finditer(text) if mark[1]}
    kept: list[str] = []
    inside, depth, position = "", 0, 0
    for mark in marks.finditer(text):
        tag, closes = mark[2].lower(), bool(mark[1])
        if depth:
            if tag == inside:
                depth += -1 if closes else 1
                # A block that mentions its own tag still ends, but a private one errs on hiding.
                if tag != _PRIVATE and mark.start() == last_close.get(tag):
                    depth = 0
                position = mark.end()
        elif not closes and _opens_block(mark, last_close.get(tag, -1)):
            if tag in _ANNOUNCEMENTS:
                kept.clear()
            else:
                kept.append(_without_header(text[position : mark.start()], tag))
            inside, depth = tag, 1
    if not depth:
        kept.append(text[position:])
    lines = "".join(kept).splitlines(keepends=True)
    return "".join(line for line in lines if not line.lstrip().lower().startswith(_WRAPPER_STARTS))


def _opens_block(mark: re.Match[str], last_close: int) -> bool:
    """An unclosed tag in the middle of a sentence is someone talking about the tag."""
    if mark[2].lower() == _PRIVATE or last_close > mark.start():
        return True
    before = mark.string[max(0, mark.start() - _LONGEST_HEADER) : mark.start()].rstrip(" \t")
    return not before or before.endswith(("\n", "\r", ":", ">", "]"))


def _without_header(before: str, tag: str) -> str:
    above, newline, line = before.rstrip().rpartition("\n")
    if tag != _PRIVATE and any(header in line.lower() for header in _HOOK_HEADERS):
        return above + newline
    return before
