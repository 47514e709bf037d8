"""Reads chat messages in the shapes in which agents and scripts hand them over."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from memokeep.errors import Refused
from memokeep.rules.turns import AGENT, PERSON

_ROLES = {"human": PERSON, "ai": AGENT, "model": AGENT, "agent": AGENT}


def as_list(value: object) -> object:
    """Return the messages as a list of objects, or any other value as it is.

    They may arrive as JSON text, and a plain text is one message from the user.
    """
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return [{"content": value}]
    if isinstance(value, dict):
        value = value.get("messages", [value])
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list):
        return [{"content": each} if isinstance(each, str) else each for each in value]
    return value


def roles_and_texts(messages: Sequence[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """Return each message's role and text. Refuse a message that has no `content`."""
    pairs = []
    for number, message in enumerate(messages, 1):
        role = str(message.get("role") or PERSON).lower()
        content = message.get("content")
        if isinstance(content, list):
            content = _text_of_blocks(content)
        if "content" not in message or not isinstance(content, str | None):
            raise Refused(f"Message {number} has no text. Give each a `role` and a `content`.")
        pairs.append((_ROLES.get(role, role), content or ""))
    return pairs


def _text_of_blocks(blocks: list[Any]) -> str:
    texts = [block for block in blocks if isinstance(block, dict) and block.get("type") == "text"]
    return "\n".join(str(block.get("text", "")) for block in texts)
