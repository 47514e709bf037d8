"""Rendering the UI's HTML templates, and the filters that they use.

All text is escaped, and no template or filter marks any as safe.
"""

import os
import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache

from jinja2 import Environment, FileSystemLoader
from rapidfuzz.distance import Postfix, Prefix

from memokeep import clock
from memokeep.actions.write.build import fingerprint, secondary_texts
from memokeep.errors import runnable
from memokeep.memo import Memo, MemoType, Origin, as_id
from memokeep.templates.changes import CHANGES
from memokeep.text import display, words

TaggedText = list[tuple[str, str]]  # Pieces of text, each after its element's name or "".
_MAX_PIECES_COMPARED = 3000  # The time to compare them grows with their square.
_MAX_WORDS_HIGHLIGHTED = 20
_EXCERPT_CHARS = 420
_DOORS = {
    "cli": "the terminal",
    "ui": "the browser",
    "mcp": "an MCP client",
    "http": "the HTTP API",
}
_AUTHORS = {
    "user": "You",
    "agent": "The agent",
    "assistant": "The agent",
    "team": "The team",
    "import": "An import",
}


def render(template: str, values: Mapping[str, object]) -> str:
    """Return the HTML of a template."""
    page = _environment().get_template(f"{template}.html").render(values, now=clock.now())
    return page.encode(errors="replace").decode()


def _word_diff(new: str, old: str) -> TaggedText:
    """Return the new text, with the words that were inserted and deleted tagged as such."""
    before, after = _split_words(old), _split_words(new)
    prefix = Prefix.similarity(before, after)
    suffix = Postfix.similarity(before[prefix:], after[prefix:])
    pieces = [
        ("", "".join(after[:prefix])),
        *_diff(before[prefix : len(before) - suffix], after[prefix : len(after) - suffix]),
        ("", "".join(after[len(after) - suffix :])),
    ]
    return [(tag, text) for tag, text in pieces if text]


def _split_words(text: str) -> list[str]:
    return re.findall(r"\w+|\s+|.", display.visible(text))


def _diff(old: list[str], new: list[str]) -> TaggedText:
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
    if max(len(old), len(new)) > _MAX_PIECES_COMPARED or matcher.ratio() < 0.5:
        return [("del", "".join(old)), ("ins", "".join(new))]  # Scattered tags would say less.
    pieces = []
    for operation, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        deleted, inserted = "".join(old[old_start:old_stop]), "".join(new[new_start:new_stop])
        if operation == "equal":
            pieces.append(("", inserted))
        else:
            pieces += [("del", deleted), ("ins", inserted)]
    return pieces


def _highlight_differences(text: str, other: str) -> TaggedText:
    """Highlight the words that the other text lacks, unless the two share nothing."""
    pieces = [
        ("mark" if tag else "", piece) for tag, piece in _word_diff(text, other) if tag != "del"
    ]
    return pieces if len(pieces) > 1 else [("", display.visible(text))]


def _split_by_memo(brief: str, ids: Sequence[str]) -> list[tuple[str, str]]:
    """Cut a brief into pieces, each with the id of the memo or turn that it shows, or ""."""
    remaining_ids = iter(ids)
    pieces = []
    for index, piece in enumerate(re.split(r"(?m)^(- .*|\[\w{10}\])", brief)):
        if index % 2 == 0:  # The text between two matches.
            pieces.append((piece, ""))
        elif piece.startswith("-"):  # A memo's line, which does not show its id.
            pieces.append((piece, next(remaining_ids)))
        else:
            pieces.append((piece, piece[1:-1]))
    return pieces


def _highlight(text: str, query: str) -> TaggedText:
    """Highlight each word that begins with a term of the query."""
    starts = tuple(words.query_terms(query)[:_MAX_WORDS_HIGHLIGHTED])
    pieces = re.split(r"([^\W_]+)", display.visible(text)) if starts else [display.visible(text)]
    return [("mark" if piece.lower().startswith(starts) else "", piece) for piece in pieces]


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT_CHARS else f"{text[:_EXCERPT_CHARS].rstrip()}…"


def _client_name(origin: Origin) -> str:
    return display.one_line(origin.client or _DOORS.get(origin.door, origin.door), 40)


def _day(at: int) -> str:
    when = clock.local(at)
    return f"{when.day} {when:%b} {when.year}"


def _author(memo: Memo) -> str:
    speaker = memo.metadata.get("speaker") if memo.type is MemoType.TURN else None
    name = display.one_line(str(speaker or memo.origin.source), 40)
    return _AUTHORS.get(name, name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(os.path.join(os.path.dirname(__file__), "templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"TYPES": list(MemoType), "AUTHORS": _AUTHORS, "CHANGES": CHANGES}
    environment.filters |= {
        "visible": lambda value: display.visible(str(value)),
        "short": lambda value, limit=160: display.one_line(str(value), limit),
        "excerpt": _excerpt,
        "highlight": _highlight,
        "word_diff": _word_diff,
        "highlight_differences": _highlight_differences,
        "split_by_memo": _split_by_memo,
        "day": _day,
        "date": clock.day,
        "hour": lambda at: f"{clock.local(at):%H:%M}",
        "counted": display.counted,
        "author": _author,
        "fingerprint": fingerprint,
        "secondary_texts": secondary_texts,
        "as_id": as_id,
        "client_name": _client_name,
        "runnable": runnable,
    }
    return environment
