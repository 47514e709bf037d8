"""A directory called `user` or `secret` labels nothing: what follows it is the rest of a path."""

import re

from memokeep.rules.credentials.spans import LONGEST_VALUE, Value
from memokeep.rules.credentials.values import is_surely_random, looks_like_key

_SHORTEST_KEY = 24


def is_explained_by_path(label: re.Match[str], value: Value) -> bool:
    """Does `value` seem a secret only because `label` is part of a path?"""
    text = label.string
    if value.start < label.end():
        return False
    before = text[max(0, label.start() - 60) : label.start()]
    nested = bool(re.search(r"[/\\][\w.-]*\Z", before))
    rest = re.split(r"[^\w./\\@+-]", text[label.end() : label.end() + LONGEST_VALUE], maxsplit=1)[0]
    segments = re.split(r"[/\\]", rest)
    if value.start < label.end() + len(rest):
        # `admin/X` is a login, and a URL may carry a real token as one of its segments.
        if any(len(part) >= _SHORTEST_KEY and is_surely_random(part) for part in segments):
            return False
        return len(segments) > 1 and (nested or bool(re.match(r"(?:/[a-z\d._-]+){2}", rest)))
    if not nested or is_surely_random(value.text) or looks_like_key(value.text):
        return False
    # `/prod/db/password: X` is how a parameter store is quoted, and also how an error is.
    if len(segments) == 1:
        return bool(re.fullmatch(r"E[A-Z]{3,11}|[A-Z]\w+(?:Error|Exception)", value.text))
    return label.lastgroup not in ("login", "user") or "://" not in before
