"""Chat messages as agents and scripts hand them over."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from memokeep.errors import Refused
from memokeep.rules.turns import AGENT, PERSON

_ROLES = {"human": PERSON, "ai": AGENT, "model": AGENT, "agent": AGENT}


def listed(value: object) -> object:
    """A list may arrive as JSON text, and a plain text is one message of the user's."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return [{"content": value}]
    if isinstance(value, dict):
        value = value.get("messages", [value])
    each = [value] if isinstance(value, str) else value
    if isinstance(each, list):
        return [{"content": one} if isinstance(one, str) else one for one in each]
    return value


def roles_and_texts(messages: Sequence[Mapping[str, Any]]) -> list[tuple[str, str]]:
    found = []
    for number, message in enumerate(messages, 1):
        role, content = str(message.get("role") or PERSON).lower(), message.get("content", 0)
        if isinstance(content, list):
            blocks = (each for each in content if isinstance(each, dict))
            content = "\n".join(str(b.get("text", "")) for b in blocks if b.get("type") == "text")
        if not isinstance(content, str | None):
            raise Refused(f"Message {number} has no text. Give each a `role` and a `content`.")
        found.append((_ROLES.get(role, role), content or ""))
    return found
