"""Finds the JSON object in what a model wrote."""

import json
import re
from typing import Any

# Some chat templates open the block themselves. No JSON string can hold the start of a line.
_THINKING = r"(?ms)\A\s*<think>.*?(?:</think>|\Z)|\A.*?^</think>"
_FENCE = r"(?mi)^```(?:json)?\s*(?=\{)"
# Lists and broken objects count too, so that a piece of one is never taken for the whole.
_OPENING = r"""\[\s*\{|\{\s*(?:["'}/]|\w+\s*:)"""


def find_json_object(text: str) -> dict[str, Any] | None:
    """Return the first JSON object after the model's thinking, or None if it is not valid."""
    text = re.sub(_THINKING, "", text, count=1)
    if fence := re.search(_FENCE, text):
        text = text[fence.end() :]
    if not (opening := re.search(_OPENING, text)):
        return None
    try:
        value, _ = json.JSONDecoder().raw_decode(text, opening.start())
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
