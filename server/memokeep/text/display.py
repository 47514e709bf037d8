"""Makes stored text safe to show, and estimates what it costs a model to read."""

import re

# Terminal escapes, and the characters that reorder or hide text.
_INVISIBLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
# Our own fence, and the tags by which a client or a model marks authority.
_FRAMING_TAG = (
    r"(?i)<(?=[\s/|]{0,20}(?:memokeep|memory-context|system|assistant|human|user[\s>_-]|im_|task-notification"
    r"|function_|tool_|antml|command-|local-command))"
)
# GPT-2's tokenizer took 3.2 to 3.7 characters a token on listed memos. This errs towards more.
ASCII_CHARS_PER_TOKEN = 3.1
_OTHER_BYTES_PER_TOKEN = 2


def visible(text: str) -> str:
    """Return the text with each control or hidden character spelled out."""
    text = text.replace("\r\n", "\n")
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_INVISIBLE, lambda found: ascii(found[0])[1:-1], text)


def inert(text: str) -> str:
    """Escape text so that it cannot close a fence, open a system tag or pose as another memo."""
    text = visible(text)
    if "<" in text:
        text = re.sub(_FRAMING_TAG, "&lt;", text)
    return text.replace("\n", "\n    ")


def one_line(text: str, most: int) -> str:
    """Return the text on one line of at most `most` characters, with an ellipsis if it is cut."""
    start = text[: most * 4]  # Enough to fill the line once white space is collapsed.
    flat = visible(" ".join(start.split()))
    if len(flat) <= most and start == text:
        return flat
    return flat[: most - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 memo" and "1,200 memos"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def markdown_line(text: str) -> str:
    """Return the text on one line, with Markdown's special characters escaped."""
    return re.sub(r"([\\`*_\[\]<>&~|#])", r"\\\1", visible(" ".join(text.split())))


def markdown_block(text: str) -> str:
    """Return a plain line as it is, and any other text in a fence that it cannot close."""
    if text[:1].isalpha() and markdown_line(text) == text:
        return text
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}text\n{visible(text)}\n{fence}"


def tokens(text: str) -> int:
    """Estimate how many tokens a model reads in the text."""
    plain = len(text.encode("ascii", "ignore"))
    other = len(text.encode("utf-8", "replace")) - plain
    return int(plain / ASCII_CHARS_PER_TOKEN + other / _OTHER_BYTES_PER_TOKEN) + 1


def clip(text: str, budget: int) -> str:
    """Return a start of the text that fits in `budget` tokens."""
    text = text[: int(budget * ASCII_CHARS_PER_TOKEN)]
    while text and tokens(text) > budget:
        text = text[: len(text) * 9 // 10]
    return text
