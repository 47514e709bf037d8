"""The `<private>` tag, with which a person keeps part of a prompt or a file out of memory.

A private part runs from an opening tag to its closing tag, or to the end if it has none. Tags
nest. A tag alone in backticks is someone writing about it, and hides nothing.
"""

import re
from collections.abc import Iterator

# A tag whose ">" was forgotten still counts, which errs on the side of hiding.
OPENING_TAG = r"<private(?:>|\s[^<>]*+>?|\Z)"
_TAG = r"</?private(?:>|\s[^<>]*+>?|\Z)"
_LINE_CHARS = 2000  # How far back backticks are counted, so that a huge line takes linear time.


def has_private(text: str) -> bool:
    """Tell whether any of a text is private."""
    return any(_opens(tag) for tag in _tags(text))


def has_closed_private(text: str) -> bool:
    """Tell whether a text has an opening tag and, after it, a closing tag."""
    is_open = False
    for tag in _tags(text):
        if is_open and not _opens(tag):
            return True
        is_open = is_open or _opens(tag)
    return False


def without_private(text: str) -> str:
    """Remove the private parts of a file's text. Every other line keeps its number."""
    kept, position = [], 0
    for tag in _tags(text):
        if _opens(tag) and tag.start() >= position:
            end = end_of_part(text, tag.start())
            kept += [text[position : tag.start()], "\n" * text.count("\n", tag.start(), end)]
            position = end
    return "".join(kept) + text[position:]


def end_of_part(text: str, start: int) -> int:
    """Find where the private part whose opening tag is at `start` ends."""
    depth = 0
    for tag in _tags_from(text, start):
        depth += 1 if _opens(tag) else -1
        if not depth:
            return tag.end()
    return len(text)


def is_mention(tag: re.Match[str]) -> bool:
    """Tell whether a tag is a code span of its own, and not merely between two others."""
    text, (start, end) = tag.string, tag.span()
    if not (text.endswith("`", 0, start) and text.startswith("`", end)):
        return False
    line_so_far = text[max(start - _LINE_CHARS, 0) : start].rpartition("\n")[2]
    return line_so_far.count("`") % 2 == 1


def _opens(tag: re.Match[str]) -> bool:
    return not tag[0].startswith("</")


def _tags(text: str) -> Iterator[re.Match[str]]:
    # Most prompts end at this test, which spares their hook the compiling of the pattern.
    if "<" in text and "<private" in text.lower():
        yield from _tags_from(text, 0)


def _tags_from(text: str, start: int) -> Iterator[re.Match[str]]:
    found = re.compile(_TAG, re.IGNORECASE | re.ASCII).finditer(text, start)
    return (tag for tag in found if not is_mention(tag))
