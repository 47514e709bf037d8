"""Finds a quote in a turn, and tells the typed parts of a turn from the pasted ones."""

import re

from memokeep.rules import authorship
from memokeep.rules.english.sentences import Form, split

PASTED = "[pasted]"
LONGEST_QUOTE = 600
_SHORT_PASTE = 120  # Up to this many characters, it may be the command that a rule is about.
_NEGATION = (
    r"(?i)\b(?:(?:do|does|should|must|can|will) not|\w{2,6}n['’]t|dont|not|never|no|stop|avoid)"
    r"(?: (?:ever|you|to|want|need|have|longer|more|again|really)){0,3} $"
)
_NEGATION_CHARS = 50
_FIRST_UNSPACED = "\u0e00"  # From Thai on, scripts may put no space between words.


def find(text: str, quote: str) -> str | None:
    """Return the span of the text that the quote copies. Only its white space may differ."""
    return next((found[0] for found in _matches(text, quote)), None)


def find_typed(text: str, quote: str) -> str | None:
    """Return the span that the quote copies, if it begins outside any pasted code or output.

    A negation just before the quote is taken in, since without it the span says the opposite.
    """
    found = _matches(text, quote)
    pasted = pasted_ranges(text) if found else []
    for each in found:
        if not any(start <= each.start() < end for start, end in pasted):
            before = max(each.start() - _NEGATION_CHARS, 0)
            negation = re.compile(_NEGATION).search(text, before, each.start())
            return text[(negation or each).start() : each.end()]
    return None


def is_typed(text: str, quote: str) -> bool:
    """Tell whether the person typed the quote, and did not negate it."""
    typed = find_typed(text, quote)
    return typed is not None and typed.split() == quote.split()


def without_pastes(text: str, longer_than: int = _SHORT_PASTE) -> str:
    """Put `PASTED` in place of each block of code or output of more than so many characters."""
    kept, position = [], 0
    for start, end in pasted_ranges(text):
        if end - start > longer_than:
            kept += [text[position:start], PASTED]
            position = end
    return "".join([*kept, text[position:]])


def pasted_ranges(text: str) -> list[tuple[int, int]]:
    """Locate fenced code, lines of output, block quotes and what the client marks as pasted."""
    tagged = authorship.pasted_spans(text)
    blocks = [(s.start, s.end) for s in split(text) if s.form in (Form.FENCE, Form.OUTPUT)]
    ranges: list[tuple[int, int]] = []
    for start, end in sorted([*tagged, *blocks]):
        if ranges and not text[ranges[-1][1] : start].strip():
            ranges[-1] = (ranges[-1][0], max(end, ranges[-1][1]))
        else:
            ranges.append((start, end))
    return ranges


def _matches(text: str, quote: str) -> list[re.Match[str]]:
    words = quote.split()
    if not words or len(quote) > LONGEST_QUOTE or not all(word in text for word in words):
        return []
    opens = r"(?<!\w)" if _is_spaced_letter(words[0][0]) else ""
    closes = r"(?!\w|['’]t\b)" if _is_spaced_letter(words[-1][-1]) else ""
    pattern = opens + r"\s+".join(map(re.escape, words)) + closes
    return list(re.finditer(pattern, text))


def _is_spaced_letter(char: str) -> bool:
    return char.isalnum() and char < _FIRST_UNSPACED
