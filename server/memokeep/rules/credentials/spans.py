"""Where a value starts and ends, once quotes and the surrounding punctuation are set aside."""

import re
from typing import NamedTuple

from memokeep.rules.credentials.values import is_surely_random

_QUOTED = (
    r"""(?:(["'`]|\*\*)|[“‘«„])(?!, ["'])(?P<value>[^\n]{0,300}?)(?(1)\1|[”’»“])"""
    r"""(?=[,;.:!?)\]}/>"'`]{0,8}(?:\s|$)|[)\]}]{0,3}[,;]["']?[\w-]{2,40}["']?[:=])"""
)
# Where the next field of a query, a connection string, JSON or XML begins.
_NEXT_FIELD = (
    r"""[;&,](?:[A-Z]?[a-z]{2,}|[A-Z]{3,})[\w-]{0,30}(?:=|(?<=[a-z]{4})$)"""
    r"""|["'],(?:["']\w+["']:|$)|</\w+>"""
)
LONGEST_VALUE = 300


class Value(NamedTuple):
    text: str
    start: int
    end: int
    quoted: bool = False


def read_value(text: str, start: int) -> Value:
    """The value at `start`, without its quotes or the punctuation of the sentence around it."""
    window = text[start : start + LONGEST_VALUE]
    if window[:1] in "\"'`*“‘«„" and (quoted := re.match(_QUOTED, window)):
        first, last = quoted.span("value")
        return Value(quoted["value"], start + first, start + last, quoted=True)
    run = window.split(maxsplit=1)[0] if window[:1].strip() else ""
    if not run.isalnum():
        if field := re.search(_NEXT_FIELD, run):
            run = run[: field.start()]
        trimmed = run.rstrip(".,;:?\"'`”’)]}")
        # Trimming a generated password could leave too little of it to recognise.
        if len(trimmed) >= 8 or not is_surely_random(run):
            run = trimmed
    return Value(run, start, start + len(run))


def whole_end(text: str, value: Value) -> int:
    """Only the head of a very long value is judged, but all of it is the secret."""
    if len(value.text) < LONGEST_VALUE - 8:
        return value.end
    rest = re.compile(r"""[^\s"']*""").match(text, value.end)
    return rest.end() if rest else value.end
