"""Edits YAML in place, by the positions of its nodes. It goes two keys deep."""

import json
from typing import Any

import yaml

from memokeep.clients.json_text import Keys


def parse(text: str) -> Any:
    """Return the data in a text, or raise a `ValueError` that quotes none of it."""
    try:
        return yaml.safe_load(text) or {}
    except yaml.MarkedYAMLError as error:  # Its own message quotes the line, maybe an API key.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"{error.problem}, at line {line}") from None


def put(text: str, keys: Keys, value: object) -> str:
    """Return the text with a value set under two keys."""
    outer, inner = keys
    written = value if isinstance(value, str) and value.isalpha() else json.dumps(value)
    if not (section := _entry(yaml.compose(text), outer)):
        ending = "\n" if text and not text.endswith("\n") else ""
        return f"{text}{ending}{outer}:\n  {inner}: {written}\n"
    node = section[1]
    if entry := _entry(node, inner):
        start, stop = entry[1].start_mark.index, entry[1].end_mark.index
        space = " " if start == stop else ""
        return f"{text[:start]}{space}{written}{text[stop:]}"
    if isinstance(node, yaml.MappingNode) and node.flow_style:
        at = node.start_mark.index + 1
        separator = ", " if node.value else ""
        return f"{text[:at]}{inner}: {written}{separator}{text[at:]}"
    if not isinstance(node, yaml.MappingNode):  # The section is empty.
        start, stop = node.start_mark.index, node.end_mark.index
        return f"{text[:start].rstrip(' ')} {{{inner}: {written}}}{text[stop:]}"
    first = node.value[0][0].start_mark
    return f"{text[: first.index]}{inner}: {written}\n{' ' * first.column}{text[first.index :]}"


def _entry(node: yaml.Node | None, key: object) -> tuple[yaml.Node, yaml.Node] | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((pair for pair in pairs if pair[0].value == key), None)
