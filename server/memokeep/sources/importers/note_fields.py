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
_STATUS_LINES = 12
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
    found: Fields = {}
    for line in lines:
        is_row = line.lstrip().startswith("|")
        for piece in [line] if is_row else line[:_LINE_CHARS].split(" | **"):
            name, value = _split_label(piece[:_LINE_CHARS]) or ("", "")
            is_header = is_row and ("|" in value or stated_field(value))
            if stated_field(name) and not is_header:
                found.setdefault(stated_field(name), value)
    return found


def stated_field(label: str) -> str:
    """Return the name of the date or the status that a label or a heading announces, or ""."""
    name = _field_name(label.strip("*_:. 0123456789"))
    return name if name in (*DATE_FIELDS, *_STATUS_FIELDS) else ""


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
    return next(filter(None, (past_date(text_of(fields, name)) for name in DATE_FIELDS)), None)


def leading_date(name: str) -> int | None:
    """Return the date that a file's name or a heading begins with, as in `2024-03-05.md`."""
    found = re.match(_LEADING_DATE, name)
    return past_date("-".join(found.groups())) if found else None


def date_in_name(name: str) -> int | None:
    """Return the date that a file's name begins or ends with."""
    return leading_date(name) or leading_date(name[-len("2024-03-05") :])


def has_unusable_date(fields: Fields) -> bool:
    """Tell whether some fields state a date, and yet none can be used."""
    return any(name in fields for name in DATE_FIELDS) and not date_in(fields)


def past_date(written: str) -> int | None:
    """Read a date or a time that has come, unless it lacks a year or is ambiguous."""
    with suppress(Refused):
        # Without a year, such as "Monday", it would be another day on each import.
        if re.search(r"\d{4}", written) and not dates.is_ambiguous(written):
            date = dates.period(written.strip("[]*_\"'"), clock.now()).first
            return date if date <= clock.now() else None
    return None


def status_in(fields: Fields, path: str) -> Status:
    """Read the status among some fields. Of several lines, one that says "superseded" counts."""
    lines = [line for line in text_of(fields, "status").split("\n") if line.strip()]
    successor = text_of(fields, "superseded by")
    if any(mark in successor for mark in "[123456789") or successor.endswith(".md"):  # Not "n/a".
        lines.insert(0, f"superseded by {successor}")
    stated = [_plain_text(line) for line in lines[:_STATUS_LINES]]
    for at, (text, links) in enumerate(stated):
        if _says_superseded(text):
            for more_text, more_links in stated[at + 1 : at + 2] if text.endswith(" by") else ():
                text, links = f"{text} {more_text}", more_links
            return Status(text, True, next(_successors(text, links, path), ""))
    return Status("; ".join(text for text, _ in stated))


def _says_superseded(status: str) -> bool:
    """Tell whether a status says so of its whole record.

    The word then opens a clause, unlike in "partly superseded". A template lists it among others.
    """
    for word in _SUPERSEDED:
        before, found, after = status.lower().partition(word)
        last_word = before.rstrip().rpartition(" ")[2]
        opens_clause = last_word in ("and", "now", "later") or not last_word[-1:].isalnum()
        if found and opens_clause and "|" not in before and not after.startswith(" in part"):
            return True
    return False


def _plain_text(line: str) -> tuple[str, list[str]]:
    """Return a line of Markdown as plain text, with the targets of its links."""
    tokens = _INLINE.parseInline(line[:_LINE_CHARS].lstrip("-> \t"))[0].children or []
    text = "".join(token.content for token in tokens if token.type in ("text", "code_inline"))
    links = [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]
    return text.lstrip("* ").rstrip(), links


def _successors(status: str, links: list[str], path: str) -> Iterator[str]:
    """Yield the files that a status names: by a link, by a name, or by a number that one has."""
    folder, suffix = os.path.dirname(path), os.path.splitext(path)[1]
    named = status.partition(" by ")[2]
    name = named.strip("[] ").partition("]")[0].partition("|")[0].removesuffix(suffix) + suffix
    for link in (*links, name):
        linked = os.path.join(folder, unquote(link.partition("#")[0]))
        if not link.startswith(("/", "\\", "%")) and os.path.isfile(linked):
            yield os.path.normpath(linked)
    if number := _first_number(named):
        with suppress(OSError):
            siblings = [each for each in os.listdir(folder or os.curdir) if each.endswith(suffix)]
            numbered = [each for each in siblings if _first_number(each) == number]
            if len(numbered) == 1 and not leading_date(numbered[0]):
                yield os.path.join(folder, numbered[0])


def _first_number(text: str) -> str:
    found = re.search(r"[1-9]\d*", text)
    return found[0] if found else ""
