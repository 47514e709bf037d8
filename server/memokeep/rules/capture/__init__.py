"""Finds an explicit request to remember in a prompt, and keeps the person's own words.

A false capture is worse than a miss, because the agent can still save what these rules pass over.
"""

from memokeep.rules.capture.request import Request
from memokeep.rules.prompt import typed_text

__all__ = ["Request", "capture"]

# A cue in `cues.py` counts only with one of these. Most prompts hold none, and compile no regex.
_CUE_FRAGMENTS = (
    *("reme", "remb", "remm", "rmem"),
    *("memor", "forget", "mind", "note", "noting", "future", "forward", "record"),
    *("now on", "here on", "point on", "today on", "hencefor", "next time"),
    *("this down", "that down", "it down", "jot down", "standing "),
    *("memokeep", "later ref", "later session", "later conversation", "later chat"),
)


def capture(prompt: str) -> Request | None:
    """What the prompt asks to have remembered, or None if it asks for no such thing."""
    text = typed_text(prompt)
    lowered = text.lower()
    if not any(fragment in lowered for fragment in _CUE_FRAGMENTS):
        return None
    from memokeep.rules.capture.extract import extract

    return extract(text)
