"""The part of a long text that matters: of a prompt to search by, of a passage to show."""

import re

from memokeep.text import display, words

_MOST_CHARS = 600
_ENDS_READ = 20_000

# What people say to keep an agent going. A prompt made only of these is about nothing.
_SMALL_TALK = frozenset(
    """agreed ahead alright anyway awesome bye carry cheers continue cool correct exactly fine go
    going good got great hello hey hi hmm keep lgtm like look looks makes morning nah never
    nevermind next nice nope oh one perfect proceed retry right sense sorry sounds stop sure thank
    thx try undo wait well work worked works wow yeah yep yup""".split()  # noqa: SIM905
)
_ASKING = r"(?i)(?:where|who) do"  # As in "where do I work?", which has no other words.
# Stack frames and the lines that only introduce them. The error's own line is not among them.
_FRAME = (
    r'\s+(?:at \S|File "|from \S+:\d|\.\.\. \d+ more|[~^]+\s*$|/\S+:\d+|\d+: \S)'
    r"|Traceback \(most|During handling of|The above exception|goroutine \d|stack backtrace|```"
)
_ERROR = r"(?i)error|exception|fail|fatal|panic|denied|refused|timeout|timed out|cannot|not found"


def gist(typed: str) -> str:
    """What to search a prompt by. Empty for "ok", "thanks" and the like."""
    text = essentials(typed)
    terms = words.query_terms(text)
    asks_for_a_fact = terms and re.match(_ASKING, text)
    return text if asks_for_a_fact or not _SMALL_TALK.issuperset(terms) else ""


def essentials(text: str) -> str:
    """A short text as it is. Of a long one, the words around a paste and its error lines."""
    if text.count("\n") <= 2 and len(text) <= _MOST_CHARS:
        return text.strip()
    if len(text) > 2 * _ENDS_READ:
        text = f"{text[:_ENDS_READ]}\n{text[-_ENDS_READ:]}"
    kept: list[str] = []
    in_frame = False
    for line in text.splitlines():
        # Python prints a line of source, indented further, under each frame.
        in_frame = bool(re.match(_FRAME, line)) or (in_frame and line.startswith("    "))
        if line.strip() and not in_frame:
            kept.append(line.strip())
    kept = list(dict.fromkeys(kept))
    if sum(map(len, kept)) > _MOST_CHARS:
        # People put their question above or below what they paste.
        errors = [line for line in kept if re.search(_ERROR, line[:_MOST_CHARS])]
        kept = list(dict.fromkeys([kept[0], *errors[:1], *errors[-1:], kept[-1]]))
        kept = [line[: _MOST_CHARS // len(kept)] for line in kept]
    return "\n".join(kept)


def excerpt(passage: str, query: str, budget: int) -> str:
    """As much of a passage as fits in `budget` tokens, from the sentence nearest the query."""
    if display.tokens(passage) <= budget:
        return passage
    wanted = set(words.query_terms(query))
    sentences = list(re.finditer(r"\S.*?(?:[.!?。]\s|\n|$)", passage))
    best = max(sentences, key=lambda each: len(wanted & set(words.terms(each[0]))), default=None)
    return display.clip(passage[best.start() if best else 0 :], budget).rstrip() + "…"
