"""Markdown and plain text, cut into sections by heading."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml
from markdown_it import MarkdownIt

from memokeep import limits
from memokeep.actions.transfer.import_notes import Document, Section
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, SENSITIVE
from memokeep.rules.credentials import mask_credentials
from memokeep.rules.prompt import without_private
from memokeep.system import files

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".text")
_LOADED = ("CLAUDE.md", "CLAUDE.local.md")
_LONGEST_SECTION = 20_000
_LONGEST_TITLE = 2 * limits.NAME_CHARS
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.{0,8000}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_BLOCKS = MarkdownIt("commonmark").disable("inline")


def read(path: str, root: str = "") -> Document | Refused:
    try:
        header, body = parts(text_of(path))
        written_at = os.stat(path).st_mtime_ns // 1000
    except Refused as error:
        return error
    except OSError as error:
        return Refused(f"It cannot be read: {error.strerror}. Check its permissions.")
    loaded_by = CLAUDE_CODE if _is_loaded(path) else ""
    return Document(path, list(sections(body)), written_at, tags_of(header), loaded_by, root=root)


def _is_loaded(path: str) -> bool:
    """Claude Code loads a CLAUDE.md, and a file that the one beside it links to or includes."""
    folder, name = os.path.split(path)
    main = os.path.join(folder, _LOADED[0])
    with suppress(OSError, Refused):
        included = re.findall(r"(?<!\S)@(?:\./)?(\S+)", text_of(main))
        return name in (*_LOADED, *included) or os.path.samefile(main, path)
    return name in _LOADED


def text_of(path: str) -> str:
    if os.path.getsize(path) > limits.NOTE_FILE_BYTES:
        raise Refused(f"It is over {limits.NOTE_FILE_BYTES:,} bytes. Split it, or ignore it.")
    try:
        text = files.read_text(path)
    except UnicodeError:
        raise Refused("It is not valid Unicode. Save it as UTF-8.") from None
    if odd := re.search("[\0\udc80-\udcff]", text):
        line = text.count("\n", 0, odd.start()) + 1
        raise Refused(f"Line {line} is not UTF-8 text. Save the file as UTF-8.")
    return without_private(text.rstrip("\x1a"))


def parts(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, and the text with blank lines in its place."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        header = yaml.load(found[1], yaml.BaseLoader)  # Strings only: no tag builds an object.
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        # People and models write `description: a: b`, which is not YAML.
        header = dict(re.findall(r"(?m)^[^\S\n]*(\w+): *(.+)$", found[1])) or None
    if not isinstance(header, dict):
        return {}, text
    return header, "\n" * found[0].count("\n") + text[found.end() :]


def tags_of(header: dict[str, Any]) -> tuple[str, ...]:
    given = header.get("tags", [])
    listed = given.strip("[]").split(",") if isinstance(given, str) else given
    tags = [tag.strip().lstrip("#") for tag in listed if isinstance(tag, str)]
    is_sensitive = str(header.get(SENSITIVE, "")).lower() not in ("", "false", "no", "off", "0")
    return tuple([SENSITIVE] * is_sensitive + list(filter(None, tags)))[: limits.TAGS]


def sections(text: str) -> Iterator[Section]:
    """A heading with nothing under it is only part of the path to those below."""
    lines, tokens = text.split("\n"), _BLOCKS.parse(text)
    headings = [
        (token.map[0], token.map[1], int(token.tag[1]), _title(tokens[at + 1].content))
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and not token.level and token.map
    ]
    path: dict[int, str] = {}
    following = [*((start, level) for start, _, level, _ in headings), (len(lines), 0)]
    for (start, body, level, title), (stop, next_level) in zip(
        [(0, 0, 0, ""), *headings], following, strict=True
    ):
        path = {depth: name for depth, name in path.items() if depth < level} | {level: title}
        if any(line.strip() for line in lines[body:stop]) or next_level <= level > 0:
            yield from _pieces(
                lines[start:stop], start + 1, " > ".join(filter(None, path.values()))
            )


def _title(written: str) -> str:
    """Every section below repeats it, so a long one is cut, though never through a credential."""
    title = " ".join(written.split())
    return mask_credentials(title)[:_LONGEST_TITLE] if len(title) > _LONGEST_TITLE else title


def _pieces(lines: list[str], first: int, heading: str) -> Iterator[Section]:
    text = "\n".join(lines).rstrip()
    start = 0
    while start < len(text):
        stop = start + _LONGEST_SECTION
        if stop < len(text):
            breaks = (text.rfind(mark, start + 1, stop) for mark in ("\n\n", "\n", " "))
            stop = next((at for at in breaks if at > 0), stop)
        piece = text[start:stop]
        blank = piece[: len(piece) - len(piece.lstrip())].rfind("\n") + 1
        if piece.strip():
            yield Section(piece[blank:], first + piece.count("\n", 0, blank), heading)
        first += piece.count("\n")
        start = stop
