"""Imports Markdown and plain text, as one note for each section under a heading."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt

from memokeep import limits
from memokeep.actions.transfer.import_notes import Document, Section
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, SENSITIVE
from memokeep.rules.credentials import mask_credentials
from memokeep.system import files
from memokeep.text.private import without_private

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".text")
_LOADED_BY_CLAUDE = ("CLAUDE.md", "CLAUDE.local.md")
_LONGEST_SECTION = 20_000
_LONGEST_TITLE = 2 * limits.NAME_CHARS
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.{0,8000}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_BLOCKS = MarkdownIt("commonmark").disable("inline")


class _Heading(NamedTuple):
    line: int  # Counted from 0.
    body_line: int  # The first line after it.
    level: int  # 0 stands for the start or the end of the file.
    title: str = ""


def read(path: str, root: str = "") -> Document | Refused:
    """Read a file as a document, or return why it cannot be read.

    `root` names the folder of notes that it was found in.
    """
    try:
        header, body = split_front_matter(read_text(path))
        written_at = os.stat(path).st_mtime_ns // 1000
    except Refused as error:
        return error
    except OSError as error:
        return Refused(f"It cannot be read: {error.strerror}. Check its permissions.")
    loaded_by = CLAUDE_CODE if _is_loaded_by_claude(path) else ""
    return Document(path, list(sections(body)), written_at, tags_of(header), loaded_by, root=root)


def _is_loaded_by_claude(path: str) -> bool:
    """Return whether Claude Code loads a file by itself.

    It loads a CLAUDE.md, and any file that the CLAUDE.md beside it links to or includes.
    """
    folder, name = os.path.split(path)
    main = os.path.join(folder, _LOADED_BY_CLAUDE[0])
    with suppress(OSError, Refused):
        included = re.findall(r"(?<!\S)@(?:\./)?(\S+)", read_text(main))
        return name in (*_LOADED_BY_CLAUDE, *included) or os.path.samefile(main, path)
    return name in _LOADED_BY_CLAUDE


def read_text(path: str) -> str:
    """Return a file's text without its private parts. Refuse one that is too big or not text."""
    if os.path.getsize(path) > limits.NOTE_FILE_BYTES:
        raise Refused(f"It is over {limits.NOTE_FILE_BYTES:,} bytes. Split it, or ignore it.")
    try:
        text = files.read_text(path)
    except UnicodeError:
        raise Refused("It is not valid Unicode. Save it as UTF-8.") from None
    if invalid := re.search("[\0\udc80-\udcff]", text):
        line = text.count("\n", 0, invalid.start()) + 1
        raise Refused(f"Line {line} is not UTF-8 text. Save the file as UTF-8.")
    return without_private(text.rstrip("\x1a"))


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Return the front matter and the body.

    Blank lines stand in for the front matter, so that line numbers stay right.
    """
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
    """Return the tags in front matter, led by `sensitive` if that field is set."""
    written = header.get("tags", [])
    if isinstance(written, str):
        written = written.strip("[]").split(",")
    tags = [tag.strip().lstrip("#") for tag in written if isinstance(tag, str)]
    if str(header.get(SENSITIVE, "")).lower() not in ("", "false", "no", "off", "0"):
        tags.insert(0, SENSITIVE)
    return tuple(tag for tag in tags if tag)[: limits.TAGS]


def sections(text: str) -> Iterator[Section]:
    """Yield the text under each heading, with the path of headings that leads to it.

    A heading with nothing under it but deeper headings appears only in their paths.
    """
    lines = text.split("\n")
    headings = [_Heading(0, 0, 0), *_headings(text), _Heading(len(lines), len(lines), 0)]
    path: dict[int, str] = {}
    for heading, following in pairwise(headings):
        path = {level: title for level, title in path.items() if level < heading.level}
        path[heading.level] = heading.title
        has_body = any(line.strip() for line in lines[heading.body_line : following.line])
        is_leaf = heading.level > 0 and following.level <= heading.level
        if has_body or is_leaf:
            titles = " > ".join(title for title in path.values() if title)
            yield from _split_section(
                lines[heading.line : following.line], heading.line + 1, titles
            )


def _headings(text: str) -> Iterator[_Heading]:
    """Yield the headings that are not inside a list or a quotation."""
    for token, content in pairwise(_BLOCKS.parse(text)):
        if token.type == "heading_open" and not token.level and token.map:
            yield _Heading(token.map[0], token.map[1], int(token.tag[1]), _title(content.content))


def _title(written: str) -> str:
    """Return a heading's text on one line.

    Every section below repeats it, so a long one is cut, though never through a credential.
    """
    title = " ".join(written.split())
    return mask_credentials(title)[:_LONGEST_TITLE] if len(title) > _LONGEST_TITLE else title


def _split_section(lines: list[str], first_line: int, heading: str) -> Iterator[Section]:
    """Yield a section in pieces of a bounded size, cut at the widest break there is."""
    text = "\n".join(lines).rstrip()
    start = 0
    while start < len(text):
        stop = start + _LONGEST_SECTION
        if stop < len(text):
            breaks = (text.rfind(separator, start + 1, stop) for separator in ("\n\n", "\n", " "))
            stop = next((at for at in breaks if at > 0), stop)
        piece = text[start:stop]
        leading_blank_lines = piece[: len(piece) - len(piece.lstrip())].rfind("\n") + 1
        if piece.strip():
            yield Section(
                piece[leading_blank_lines:],
                first_line + piece.count("\n", 0, leading_blank_lines),
                heading,
            )
        first_line += piece.count("\n")
        start = stop
