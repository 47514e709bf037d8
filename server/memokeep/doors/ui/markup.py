"""Templates as HTML. All text is escaped, and no template or filter marks any as safe."""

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

Runs = list[tuple[str, str]]  # An element's name, or none, and its text.
_MOST_PIECES_COMPARED = 3000  # Comparing takes time as their square.
_MOST_WORDS_MARKED = 20
_OPENING_CHARS = 420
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
    page = _environment().get_template(f"{template}.html").render(values, now=clock.now())
    return page.encode(errors="replace").decode()


def differences(new: str, old: str) -> Runs:
    """The new text, word by word, with what was put in and what was taken out."""
    before, after = (re.findall(r"\w+|\s+|.", display.visible(text)) for text in (old, new))
    start = Prefix.similarity(before, after)
    end = Postfix.similarity(before[start:], after[start:])
    gone, come = (pieces[start : len(pieces) - end] for pieces in (before, after))
    runs = [("", "".join(after[:start]))]
    matcher = SequenceMatcher(str.isspace, gone, come, autojunk=False)
    if max(len(gone), len(come)) > _MOST_PIECES_COMPARED or matcher.ratio() < 0.5:
        runs += [("del", "".join(gone)), ("ins", "".join(come))]  # Scattered marks would say less.
    else:
        for kind, *ends in matcher.get_opcodes():
            out, into = "".join(gone[slice(*ends[:2])]), "".join(come[slice(*ends[2:])])
            runs += [("", into)] if kind == "equal" else [("del", out), ("ins", into)]
    return [run for run in (*runs, ("", "".join(after[len(after) - end :]))) if run[1]]


def _apart_from(text: str, conflict: str) -> Runs:
    """The text, with the words marked that a rival of the same shape lacks."""
    runs = [
        ("mark" * bool(tag), piece) for tag, piece in differences(text, conflict) if tag != "del"
    ]
    return runs if len(runs) > 1 else [("", display.visible(text))]


def _with_ids(brief: str, ids: Sequence[str]) -> Runs:
    """Cut a brief into pieces, each with the id of the memo or turn that it shows, if any."""
    listed, runs = iter(ids), []
    for at, piece in enumerate(re.split(r"(?m)^(- .*|\[\w{10}\])", brief)):
        runs.append(
            (piece, "" if at % 2 == 0 else next(listed) if piece[0] == "-" else piece[1:-1])
        )
    return runs


def _marked(text: str, query: str) -> Runs:
    """The text, with each word marked that begins as a word of the query does."""
    starts = tuple(words.query_terms(query)[:_MOST_WORDS_MARKED])
    pieces = re.split(r"([^\W_]+)", display.visible(text)) if starts else [display.visible(text)]
    return [("mark" * piece.lower().startswith(starts), piece) for piece in pieces]


def _opening(text: str) -> str:
    return text if len(text) <= _OPENING_CHARS else f"{text[:_OPENING_CHARS].rstrip()}…"


def _place(origin: Origin) -> str:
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
        "short": lambda value, most=160: display.one_line(str(value), most),
        "opening": _opening,
        "marked": _marked,
        "differences": differences,
        "apart_from": _apart_from,
        "with_ids": _with_ids,
        "day": _day,
        "date": clock.day,
        "hour": lambda at: f"{clock.local(at):%H:%M}",
        "counted": display.counted,
        "author": _author,
        "fingerprint": fingerprint,
        "beside_the_text": secondary_texts,
        "as_id": as_id,
        "place": _place,
        "runnable": runnable,
    }
    return environment
