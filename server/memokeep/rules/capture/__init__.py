"""Finds an explicit request to remember in a prompt, and keeps the person's own words.

A false capture is worse than a miss, because the agent can still save what these rules pass over.
"""

from typing import TYPE_CHECKING

from memokeep.rules import authorship
from memokeep.rules.capture import typos
from memokeep.rules.prompt import typed_text

if TYPE_CHECKING:
    from memokeep.rules.capture.extract import Request

__all__ = ["capture", "is_too_long"]

# A cue in `patterns.py` counts only with one of these or a typo, so most prompts compile no regex.
_CUE_FRAGMENTS = (
    *("reme", "remb", "remm", "rmem"),
    *("memo", "forget", "mind", "note", "noting", "future", "forward", "record"),
    *("from now", "here on", "point on", "today on", "hencefor", "next time"),
    *("this down", "that down", "it down", "jot down", "standing "),
    *("later ref", "later session", "later conversation", "later chat"),
    *("moment on", "day on", "starting now", "starting today", "starting from"),
    *(" rule:", " rules:", "this away", "that away", "it away", "for later:"),
)
# Looking for typos goes word by word, so it leaves out the middle of a long paste.
_TYPED_ENDS = 500
_SHORT_PASTE = "\n```\nshort text\n```\n"


def capture(prompt: str, *, opening_only: bool = False) -> "Request | None":
    """Return what the prompt asks to have remembered, or None if it asks for no such thing.

    With `opening_only`, only a request that the prompt begins with counts.
    """
    text = typed_text(prompt)
    lowered = text.lower()
    ends = text if len(text) < 2 * _TYPED_ENDS else f"{text[:_TYPED_ENDS]} {text[-_TYPED_ENDS:]}"
    if not (any(fragment in lowered for fragment in _CUE_FRAGMENTS) or any(typos.find(ends))):
        return None
    from memokeep.rules.capture.extract import extract

    return extract(text, opening_only=opening_only)


def is_too_long(prompt: str) -> bool:
    """Return whether a prompt that gave no request would have, had it been shorter."""
    text = typed_text(prompt)
    if len(text) > 2 * _TYPED_ENDS and authorship.pasted_spans(text):
        return bool(capture(authorship.replace_pastes(text, lambda _: _SHORT_PASTE)))
    line = text.partition("\n")[0]
    return len(line) > 2 * _TYPED_ENDS and bool(capture(line[:_TYPED_ENDS].rpartition(" ")[0]))
