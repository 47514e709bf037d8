"""Rendering the UI's HTML templates, and the filters that they use.

All text is escaped, and no template or filter marks any as safe.
"""

import os
import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader
from rapidfuzz.distance import Postfix, Prefix

from memokeep import clock
from memokeep.actions.inject.brief import Brief
from memokeep.actions.write.build import fingerprint, secondary_texts
from memokeep.doors.render.brief import left_out_line
from memokeep.errors import runnable
from memokeep.memo import CORRECTABLE, Memo, MemoType, Origin, as_id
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
_REASONS = {
    "brief": "In a conversation\N{RIGHT SINGLE QUOTATION MARK}s brief",
    "prompt": "Beside a related prompt",
    "command": "At a command that it is about",
    "file": "At a file that it is about",
    "error": "At an error that it is about",
}
_AUTHORS = {
    "user": "You",
    "agent": "The agent",
    "assistant": "The agent",
    "team": "The team",
    "import": "An import",
}


class BriefPiece(NamedTuple):
    """Some of a brief's text, with the ids of the memos or the turn that it shows, if any."""

    text: str
    ids: Sequence[str] = ()
    memo: Memo | None = None  # None for a turn.
    is_left_out: bool = False  # It is the line that counts what was left out.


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


def split_brief(text: str, brief: Brief) -> list[BriefPiece]:
    """Cut a brief's text into the lines that can be acted on, and the text between them."""
    lines = [line for section in brief.sections.values() for line in section]
    known = [
        BriefPiece(line, [each.id for each in brief.stands_for[memo.id]], memo)
        for line, memo in zip(lines, brief.memos, strict=True)
    ]
    if brief.left_out:
        known.append(BriefPiece(left_out_line(brief), is_left_out=True))
    for line in brief.handoff.lines if brief.handoff else ():
        if turn_id := as_id(line.partition(" ")[0]):
            known.append(BriefPiece(line, [turn_id]))
    pieces = []
    for piece in known:
        before, _, text = text.partition(f"{piece.text}\n")
        pieces += [BriefPiece(before), piece._replace(text=f"{piece.text}\n")]
    return [piece for piece in (*pieces, BriefPiece(text)) if piece.text]


def _around_quote(text: str, quote: str) -> TaggedText:
    """Return the part of a text that holds a quote, with the quote highlighted."""
    before, found, after = display.visible(text).partition(display.visible(quote))
    if not found:
        return [("", _excerpt(before))]
    margin = _EXCERPT_CHARS // 3
    before = before if len(before) <= margin else f"…{before[-margin:]}"
    after = after if len(after) <= margin else f"{after[:margin]}…"
    return [("", before), ("mark", _excerpt(found)), ("", after)]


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
    environment.globals |= {
        "TYPES": list(MemoType),
        "ADDED_TYPES": CORRECTABLE,
        "AUTHORS": _AUTHORS,
        "CHANGES": CHANGES,
        "REASONS": _REASONS,
    }
    environment.filters |= {
        "visible": lambda value: display.visible(str(value)),
        "short": lambda value, limit=160: display.one_line(str(value), limit),
        "excerpt": _excerpt,
        "highlight": _highlight,
        "word_diff": _word_diff,
        "highlight_differences": _highlight_differences,
        "around_quote": _around_quote,
        "thousands": "{:,}".format,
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
