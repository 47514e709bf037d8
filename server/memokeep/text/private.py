"""The `<private>` tag, with which a person keeps part of a prompt or a file out of memory.

A private part runs from an opening tag to its closing tag, or to the end if it has none. Tags
nest. A tag alone in backticks is someone writing about it, and hides nothing.
"""

import re

# A tag whose ">" was forgotten still counts, which errs on the side of hiding.
OPENING_TAG = r"(?i:(?!(?<=`)<private>`)<private(?:>|\s[^<>]*+>?|\Z))"
_CLOSING_TAG = r"(?i:(?!(?<=`)</private>`)</private(?:>|\s[^<>]*+>?|\Z))"


def has_private(text: str) -> bool:
    """Tell whether any of a text is private."""
    return _first_part(text) is not None


def has_closed_private(text: str) -> bool:
    """Tell whether a text has an opening tag and, after it, a closing tag."""
    start = _first_part(text)
    return start is not None and bool(re.search(_CLOSING_TAG, text[start:]))


def end_of_part(text: str, start: int) -> int:
    """Find where the private part whose opening tag is at `start` ends."""
    depth = 0
    for tag in re.compile(f"{OPENING_TAG}|{_CLOSING_TAG}").finditer(text, start):
        depth += -1 if tag[0].startswith("</") else 1
        if not depth:
            return tag.end()
    return len(text)


def without_private(text: str) -> str:
    """Remove the private parts of a file's text. Every other line keeps its number."""
    kept, position = [], 0
    while opening := re.compile(OPENING_TAG).search(text, position):
        start, end = opening.start(), end_of_part(text, opening.start())
        kept += [text[position:start], "\n" * text.count("\n", start, end)]
        position = end
    return "".join(kept) + text[position:]


def _first_part(text: str) -> int | None:
    # Most prompts end at the first test, which spares their hook the compiling of the pattern.
    opening = "<" in text and "<private" in text.lower() and re.search(OPENING_TAG, text)
    return opening.start() if opening else None
