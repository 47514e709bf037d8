"""Making stored text safe to show, and estimating what it costs a model to read."""

import re

# Terminal escapes, and the characters that reorder or hide text.
_UNSEEN = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
# Our own fence, and the tags by which a client or a model marks authority.
_FRAMING_TAG = (
    r"(?i)<(?=[\s/|]{0,20}(?:memokeep|memory-context|system|assistant|human|user[\s>_-]|im_|task-notification"
    r"|function_|tool_|antml|command-|local-command))"
)
# GPT-2's tokenizer took 3.2 to 3.7 characters a token on listed memos. This errs towards more.
ASCII_CHARS_PER_TOKEN = 3.1
_OTHER_BYTES_PER_TOKEN = 2


def visible(text: str) -> str:
    """The text with each control or hidden character spelled out."""
    text = text.replace("\r\n", "\n")
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSEEN, lambda found: ascii(found[0])[1:-1], text)


def inert(text: str) -> str:
    """The text, unable to close a fence, open a system tag, or begin a line as another memo."""
    text = visible(text)
    if "<" in text:
        text = re.sub(_FRAMING_TAG, "&lt;", text)
    return text.replace("\n", "\n    ")


def one_line(text: str, most: int) -> str:
    flat = visible(" ".join(text[: most * 4].split()))
    return flat if len(flat) <= most and len(text) <= most * 4 else flat[: most - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def markdown_line(text: str) -> str:
    """The text on one line, where a Markdown viewer makes nothing of it."""
    return re.sub(r"([\\`*_\[\]<>&~|#])", r"\\\1", visible(" ".join(text.split())))


def markdown_block(text: str) -> str:
    """The text word for word: a plain line as it is, and else in a fence that it cannot close."""
    if text[:1].isalpha() and markdown_line(text) == text:
        return text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{visible(text)}\n{fence}"


def tokens(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    other = len(text.encode("utf-8", "replace")) - plain
    return int(plain / ASCII_CHARS_PER_TOKEN + other / _OTHER_BYTES_PER_TOKEN) + 1


def clip(text: str, budget: int) -> str:
    """The longest start of the text that fits in `budget` tokens."""
    text = text[: int(budget * ASCII_CHARS_PER_TOKEN)]
    while text and tokens(text) > budget:
        text = text[: len(text) * 9 // 10]
    return text
