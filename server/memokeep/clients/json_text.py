"""Edits JSON, JSONC and JSON5 in place, so that the rest of the text stays as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import json5

Keys = Sequence[str | int]

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)|/\*.*
    |"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][{}:,]|[^][{}:,\s/]+""",
    re.DOTALL | re.VERBOSE,
)


@dataclass
class _Value:
    """Where a value is in the text, by offsets."""

    start: int
    end: int
    key_start: int  # The same as `start` if it has no key.
    key: str | int = 0
    comma: int | None = None  # The one that follows it.
    items: list["_Value"] = field(default_factory=list)


def parse(text: str) -> Any:
    """Return the data in a text. One with nothing but comments is an empty object."""
    if not any(_tokens(text)) and not _TOKEN.sub("", text).strip():
        return {}
    try:
        return json.loads(text)
    except ValueError:
        return json5.loads(text)  # Hundreds of times slower.


def put(text: str, keys: Keys, value: object) -> str:
    """Return the text with a value set, and with the objects that lead to it.

    An index past the end appends.
    """
    if not any(_tokens(text)):
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    trail = _values_along(text, keys)
    found = trail[-1]
    missing = keys[len(trail) - 1 :]
    if not missing:
        written = _dumps(text, value, _margin(text, found.key_start))
        return text[: found.start] + written + text[found.end :]
    for key in reversed(missing[1:]):
        value = {key: value} if isinstance(key, str) else [value]
    return _append(text, found, missing[0], value)


def remove(text: str, keys: Keys) -> str:
    """Return the text without an entry and its comma."""
    *_, parent, item = _values_along(text, keys)
    before, after = text[: item.key_start], text[item.end :]
    if item.comma is not None:
        after = text[item.end : item.comma] + text[item.comma + 1 :]
    elif len(parent.items) > 1 and (comma := parent.items[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    if len(parent.items) == 1 and len(before.rstrip()) == parent.start + 1:
        after = after.lstrip() if after.lstrip()[0] in "]}" else after
        return before.rstrip() + after
    # The line break stays if it is all that ends a comment.
    if re.match(r"[ \t]*\r?\n", after):
        return before.rstrip() + after
    return before.rstrip(" ") + after


def has_comments(text: str, keys: Keys) -> bool:
    """Return whether there is a comment within an entry."""
    found = _values_along(text, keys)[-1]
    return any(token["comment"] for token in _TOKEN.finditer(text, found.key_start, found.end))


def _append(text: str, parent: _Value, key: str | int, value: object) -> str:
    """Add a last item to an object or a list, in the layout of the items before it."""
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    at = len(text[: parent.end - 1].rstrip())
    before, after, outer = text[:at], text[at:], _margin(text, parent.start)
    last = parent.items[-1] if parent.items else None
    ending = "," if last and last.comma else ""
    if last and not last.comma:
        before = f"{before[: last.end]},{before[last.end :]}"
    if last and "\n" not in text[parent.start : parent.end]:
        return f"{before} {label}{json.dumps(value, ensure_ascii=False)}{ending}{after}"
    margin = _margin(text, last.key_start) if last else outer + _indent_unit(text)
    if not last and "\n" not in text[at : parent.end]:
        after = f"\n{outer}{after.lstrip()}"
    return f"{before}\n{margin}{label}{_dumps(text, value, margin)}{ending}{after}"


def _dumps(text: str, value: object, margin: str) -> str:
    return json.dumps(value, indent=_indent_unit(text), ensure_ascii=False).replace(
        "\n", f"\n{margin}"
    )


def _indent_unit(text: str) -> str:
    indented = re.search(r"""^[ \t]+(?=["'\w])""", text, re.MULTILINE)
    return indented[0] if indented else "  "


def _margin(text: str, at: int) -> str:
    """Return the indentation of the line that holds an offset."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token["comment"])


def _values_along(text: str, keys: Keys) -> list[_Value]:
    """Return the values from the top down, as far as the keys lead."""
    tokens = _tokens(text)
    trail = [_read_value(next(tokens), tokens)]
    for key in keys:
        if not (named := [item for item in trail[-1].items if item.key == key]):
            break
        trail.append(named[-1])
    return trail


def _read_value(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Value:
    value = _Value(first.start(), first.end(), first.start())
    if first[0] not in ("{", "["):
        return value
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            value.items[-1].comma = token.start()
            continue
        if first[0] == "{":
            next(tokens)
            item = _read_value(next(tokens), tokens)
            (item.key,) = parse(f"{{{token[0]}: 0}}")
            item.key_start = token.start()
        else:
            item = _read_value(token, tokens)
            item.key = len(value.items)
        value.items.append(item)
    value.end = token.end()
    return value
