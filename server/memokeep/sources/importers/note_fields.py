"""Reads what a note states about itself: its front matter, its date and its status."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from memokeep import clock, limits
from memokeep.errors import Refused
from memokeep.memo import SENSITIVE
from memokeep.text import dates

Fields = dict[str, Any]  # By names in lower case, with spaces for `_` and `-`.

# The first of these that a note has is its date.
DATE_FIELDS = (
    *("modified", "updated", "lastmod", "last modified", "last updated", "date modified"),
    *("last modified at", "updated at", "date", "created", "date created", "created at"),
)
_STATUS_FIELDS = ("status", "superseded by")
_SUPERSEDED = ("superseded", "superceded", "replaced by", "obsoleted by")
_FRONT_MATTER_CHARS = 32_000
_MOST_BLOCKS = 5
_LINE_CHARS = 500
_FRONT_MATTER = MarkdownIt("zero").use(front_matter_plugin)
_INLINE = MarkdownIt("commonmark")
_LEADING_DATE = r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)"


class FrontMatter(NamedTuple):
    """The blocks of properties that a file opens with."""

    fields: Fields
    lines: list[str]  # One for each line that they take, with their fences left blank.


class Status(NamedTuple):
    """A note's status, such as that of a decision record."""

    text: str = ""
    is_superseded: bool = False
    successor: str = ""  # The path of the file that supersedes it, if that can be found.


def front_matter(text: str) -> FrontMatter:
    """Read the front matter in YAML or TOML. Some editors write one block after another."""
    remaining = text[:_FRONT_MATTER_CHARS].split("\n")
    found = FrontMatter({}, [])
    for _ in range(_MOST_BLOCKS):
        blank = next((at for at, line in enumerate(remaining) if line.strip()), 0)
        if not (block := _first_block(remaining[blank:])):
            break
        fields, lines = block
        found = FrontMatter(fields | found.fields, [*found.lines, *[""] * blank, "", *lines, ""])
        remaining = remaining[blank + len(lines) + 2 :]
    return found


def _first_block(lines: list[str]) -> tuple[Fields, list[str]] | None:
    """Return the fields and the inner lines of the block that some lines open with, if they do."""
    text = "\n".join(lines)
    is_toml = text.startswith("+++")
    tokens = _FRONT_MATTER.parse(text.replace("+++", "---") if is_toml else text)
    if not (tokens and tokens[0].type == "front_matter" and tokens[0].map):
        return None
    inner = lines[1 : tokens[0].map[1] - 1]
    try:
        written = "\n".join(inner)
        # With YAML's BaseLoader, every value is a string, and no tag builds an object.
        parsed = tomllib.loads(written) if is_toml else yaml.load(written, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        # People and models write `description: a: b`, which is not YAML.
        parsed = dict(filter(None, map(_split_label, inner))) or None
    if not isinstance(parsed, dict):
        return None if any(map(str.strip, inner)) else ({}, inner)
    nested = parsed.get("metadata")
    pairs = [*(nested.items() if isinstance(nested, dict) else ()), *parsed.items()]
    return {_field_name(name): value for name, value in pairs if value != ""}, inner


def labelled_fields(lines: Iterable[str]) -> Fields:
    """Read a date and a status from lines like `Date: …`, `- **Status:** …` or a table's rows."""
    pairs = [pair for line in lines if (pair := _split_label(line[:_LINE_CHARS]))]
    named = [(_field_name(name), value) for name, value in reversed(pairs)]
    return {name: value for name, value in named if name in (*DATE_FIELDS, *_STATUS_FIELDS)}


def _split_label(line: str) -> tuple[str, str] | None:
    is_row = line.lstrip().startswith("|")
    name, _, value = line.strip(" \t|").partition("|" if is_row else ":")
    name, value = name.strip(" \t-*_>+"), value.lstrip(":*_").strip()
    return (name, value) if name and value else None


def _field_name(written: object) -> str:
    return str(written).lower().replace("_", " ").replace("-", " ")


def text_of(fields: Mapping[str, Any], name: str) -> str:
    """Return a field as text: the first item of a list, and "" for a table or a missing field."""
    value = fields.get(name, "")
    value = value[0] if isinstance(value, list) and value else value
    return "" if isinstance(value, list | dict) else str(value).strip()


def tags_of(fields: Fields) -> tuple[str, ...]:
    """Return the tags in front matter, led by `sensitive` if that field is set."""
    written = fields.get("tags", [])
    if not isinstance(written, list | dict):
        written = str(written).strip("[]").split(",")
    tags = [tag.strip().lstrip("#") for tag in written if isinstance(tag, str)]
    if str(fields.get(SENSITIVE, "")).lower() not in ("", "false", "no", "off", "0"):
        tags.insert(0, SENSITIVE)
    return tuple(tag for tag in tags if tag)[: limits.TAGS]


def date_in(fields: Fields) -> int | None:
    """Return the first date among some fields that can be read and has come."""
    return next(filter(None, (_past_date(text_of(fields, name)) for name in DATE_FIELDS)), None)


def leading_date(name: str) -> int | None:
    """Return the date that a file's name or a heading begins with, as in `2024-03-05.md`."""
    found = re.match(_LEADING_DATE, name)
    return _past_date("-".join(found.groups())) if found else None


def _past_date(written: str) -> int | None:
    with suppress(Refused):
        # Without a year, such as "Monday", it would be another day on each import.
        if re.search(r"\d{4}", written) and not dates.is_ambiguous(written):
            date = dates.period(written.strip("[]*_\"'"), clock.now()).first
            return date if date <= clock.now() else None
    return None


def status_in(fields: Fields, path: str) -> Status:
    """Read the status among some fields. Of several lines, one that says "superseded" counts."""
    lines = text_of(fields, "status").split("\n")
    if successor := text_of(fields, "superseded by"):
        lines.append(f"superseded by {successor}")
    stated = [_plain_text(line) for line in lines[: limits.TAGS] if line.strip()]
    for text, links in stated:
        if text.lower().startswith(_SUPERSEDED):
            return Status(text, True, next(_successors(text, links, path), ""))
    return Status("; ".join(text for text, _ in stated))


def _plain_text(line: str) -> tuple[str, list[str]]:
    """Return a line of Markdown as plain text, with the targets of its links."""
    tokens = _INLINE.parseInline(line[:_LINE_CHARS].lstrip("-> \t"))[0].children or []
    text = "".join(token.content for token in tokens if token.type in ("text", "code_inline"))
    links = [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]
    return text.lstrip("* ").rstrip(), links


def _successors(status: str, links: list[str], path: str) -> Iterator[str]:
    """Yield the files that a status may name: by a link, or by the number in a file's name."""
    folder = os.path.dirname(path)
    for link in links:
        if os.path.isfile(linked := os.path.join(folder, unquote(link.partition("#")[0]))):
            yield os.path.normpath(linked)
    if number := _first_number(status):
        with suppress(OSError):
            for name in sorted(os.listdir(folder or os.curdir)):
                is_sibling = os.path.splitext(name)[1] == os.path.splitext(path)[1]
                if is_sibling and _first_number(name) == number:
                    yield os.path.join(folder, name)


def _first_number(text: str) -> str:
    found = re.search(r"[1-9]\d*", text)
    return found[0] if found else ""
