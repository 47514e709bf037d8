"""The `<private>` tag, with which a person keeps part of a prompt or a file out of memory.

A private part runs from an opening tag to its closing tag, or to the end if it has none. Tags
nest. A tag alone in backticks is someone writing about it, and hides nothing.
"""

import re
from collections.abc import Iterable, Iterator

# A tag whose ">" was forgotten still counts, which errs on the side of hiding.
OPENING_TAG = r"<private(?:>|\s[^<>]*+>?|\Z)"
_TAG = r"</?private(?:>|\s[^<>]*+>?|\Z)"
_WORDS_BEFORE_MENTION = ("(", " a ", " the ", " use ", " using ", " type ", " write ")
_WORDS_AFTER_MENTION = (" tag", " block", " element", " marker", " section")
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
    """Remove the private parts of a text. Every other line keeps its number."""
    return without_parts(text, find_parts(text, reads_mentions=False)[0])


def find_parts(text: str, *, reads_mentions: bool) -> tuple[list[tuple[int, int]], list[int]]:
    """Locate the private parts of a text, and the tags that were read as mentions.

    With `reads_mentions`, a tag that is never closed and that a sentence speaks of is one.
    """
    opened: list[re.Match[str]] = []
    ends: dict[re.Match[str], int] = {}  # By each opening tag, in their order.
    for tag in _tags(text):
        if _opens(tag):
            opened.append(tag)
            ends[tag] = len(text)
        elif opened:
            ends[opened.pop()] = tag.end()
    mentions = {tag for tag in opened if reads_mentions and _is_talked_about(tag)}
    parts: list[tuple[int, int]] = []
    shown = []
    for tag, end in ends.items():
        if parts and tag.start() < parts[-1][1]:
            continue
        if tag in mentions:
            shown.append(tag.start())
        else:
            parts.append((tag.start(), end))
    return parts, shown


def without_parts(text: str, parts: Iterable[tuple[int, int]]) -> str:
    """Remove parts of a text, but not their line breaks."""
    kept, position = [], 0
    for start, end in parts:
        kept += [text[position:start], "\n" * text.count("\n", start, end)]
        position = end
    return "".join(kept) + text[position:]


def _is_talked_about(tag: re.Match[str]) -> bool:
    """Tell whether a sentence speaks of a tag, as in "a <private> tag" or "use <private> to"."""
    text, (start, end) = tag.string, tag.span()
    before, after = text[max(start - 10, 0) : start].lower(), text[end : end + 10].lower()
    if tag[0].lower() != "<private>" or not after.startswith(tuple(" .,;)")):
        return False
    is_named = f" {before}".replace("\n", " ").endswith(_WORDS_BEFORE_MENTION)
    return is_named or after.startswith(_WORDS_AFTER_MENTION)


def end_of_part(text: str, start: int) -> int:
    """Find where the private part whose opening tag is at `start` ends."""
    depth = 0
    for tag in _tags_from(text, start):
        depth += 1 if _opens(tag) else -1
        if not depth:
            return tag.end()
    return len(text)


def is_quoted(tag: re.Match[str]) -> bool:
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
    return (tag for tag in found if not is_quoted(tag))
