"""Picks the part of a long text that matters: of a prompt to search by, of a passage to show."""

import re
from functools import lru_cache

from memokeep.text import display, words

_MAX_CHARS = 600
_CHARS_AT_EACH_END = 20_000
_CUT = " … "

# What people say to keep an agent going. A prompt made only of these is about nothing.
_SMALL_TALK = frozenset(
    """agreed ahead alright anyway awesome bye carry cheers continue cool correct exactly fine go
    going good got great hello hey hi hmm keep lgtm like look looks makes morning nah never
    nevermind next nice nope oh one perfect proceed retry right sense sorry sounds stop sure thank
    thx try undo wait well work worked works wow yeah yep yup""".split()  # noqa: SIM905
)
_PERSONAL_QUESTION = r"(?i)(?:where|who) do"  # As in "where do I work?", which has no other words.
# Stack frames and the lines that only introduce them. The error's own line is not among them.
_STACK_FRAME = (
    r'\s+(?:at \S|File "|from \S+:\d|\.\.\. \d+ more|[~^]+\s*$|/\S+:\d+|\d+: \S)'
    r"|Traceback \(most|During handling of|The above exception|goroutine \d|stack backtrace|```"
)
_ERROR = r"(?i)error|exception|fail|fatal|panic|denied|refused|timeout|timed out|cannot|not found"


@lru_cache(maxsize=128)  # Several rules ask about each turn of a conversation.
def gist(typed: str) -> str:
    """Return what to search a prompt by. It is empty for "ok", "thanks" and the like."""
    text = essentials(typed)
    terms = words.query_terms(text)
    asks_for_a_fact = terms and re.match(_PERSONAL_QUESTION, text)
    return text if asks_for_a_fact or not _SMALL_TALK.issuperset(terms) else ""


def essentials(text: str) -> str:
    """Return a short text as it is, and of a long one the words around a paste and its errors."""
    if text.count("\n") <= 2 and len(text) <= _MAX_CHARS:
        return text.strip()
    if len(text) > 2 * _CHARS_AT_EACH_END:
        text = f"{text[:_CHARS_AT_EACH_END]}\n{text[-_CHARS_AT_EACH_END:]}"
    kept: list[str] = []
    in_frame = False
    for line in text.splitlines():
        # Python prints a line of source, indented further, under each frame.
        in_frame = bool(re.match(_STACK_FRAME, line)) or (in_frame and line.startswith("    "))
        if line.strip() and not in_frame:
            kept.append(line.strip())
    kept = list(dict.fromkeys(kept))
    if sum(map(len, kept)) > _MAX_CHARS:
        # People put their question above or below what they paste.
        errors = [line for line in kept if re.search(_ERROR, line[:_MAX_CHARS])]
        kept = list(dict.fromkeys([kept[0], *errors[:1], *errors[-1:], kept[-1]]))
        kept = [line[: _MAX_CHARS // len(kept)] for line in kept]
    return "\n".join(kept)


def excerpt(passage: str, query: str, budget: int) -> str:
    """Return up to `budget` tokens of a passage, from the sentence that best fits the query."""
    if display.tokens(passage) <= budget:
        return passage
    query_terms = set(words.query_terms(query))
    sentences = list(re.finditer(r"\S.*?(?:[.!?。]\s|\n|$)", passage))
    best = max(
        sentences, key=lambda each: len(query_terms & set(words.terms(each[0]))), default=None
    )
    start = best.start() if best else 0
    return display.clip(passage[start:], budget).rstrip() + "…"


def both_ends(line: str, most: int) -> str:
    """Cut the middle out of a line that is over `most` characters, between words if it has any.

    It keeps more of the end, where a result and what is left to do tend to be.
    """
    if len(line) <= most:
        return line
    kept = max(most - len(_CUT), 0)
    start, end = line[: kept * 2 // 5], line[len(line) - kept * 3 // 5 :]
    return f"{start.rpartition(' ')[0] or start}{_CUT}{end.partition(' ')[2] or end}"
