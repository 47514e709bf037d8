"""Tells when a label and a value belong to a path, or to the key of a row or a cache."""

import re

from memokeep.rules import word_lists
from memokeep.rules.credentials.values import (
    LONGEST_VALUE,
    SHORTEST_KEY,
    Value,
    is_surely_random,
    looks_like_key,
    name_parts,
)

_SECRET_KINDS = word_lists.load(__file__)["secret kinds"]
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def is_lookup_key(label: re.Match[str], value: Value) -> bool:
    """Return whether a plain "key" is one that something is looked up by.

    Programs key their rows by UUID, and their caches by a name and a digest. A variable of the
    environment, a URL's `?key=` and a sentence such as "my key is …" are taken at their word.
    """
    text = label.string
    if label.lastgroup != "key" or not label[0].lower().startswith("key") or label[0].isupper():
        return False
    before = name_parts(text[max(0, label.start() - 40) : label.start()].rpartition("\n")[2])
    if text.endswith(("?", "&"), 0, label.start()) or not _SECRET_KINDS.isdisjoint(before[-1:]):
        return False
    if re.fullmatch(_UUID, value.text):
        return not re.search(r" (?:is|was)\b", text[label.end() : value.start])
    is_digest = re.fullmatch(r"([\w.-]+[:/_-])?[0-9a-f]{16,}(?:\.\w+)?", value.text)
    return bool(is_digest and (is_digest[1] or "cache" in before))


def is_explained_by_path(label: re.Match[str], value: Value) -> bool:
    """Return whether the value seems a secret only because the label is part of a path.

    A directory called `user` or `secret` labels nothing: what follows is the rest of the path.
    """
    text = label.string
    if value.start < label.end():
        return False
    before = text[max(0, label.start() - 60) : label.start()]
    nested = bool(re.search(r"[/\\][\w.-]*\Z", before))
    rest = re.split(r"[^\w./\\@+-]", text[label.end() : label.end() + LONGEST_VALUE], maxsplit=1)[0]
    segments = re.split(r"[/\\]", rest)
    if value.start < label.end() + len(rest):
        # `admin/X` is a login, and a URL may carry a real token as one of its segments.
        if any(len(part) >= SHORTEST_KEY and is_surely_random(part) for part in segments):
            return False
        return len(segments) > 1 and (nested or bool(re.match(r"(?:/[a-z\d._-]+){2}", rest)))
    if not nested or is_surely_random(value.text) or looks_like_key(value.text):
        return False
    # `/prod/db/password: X` is how a parameter store is quoted, and also how an error is.
    if len(segments) == 1:
        return bool(re.fullmatch(r"E[A-Z]{3,11}|[A-Z]\w+(?:Error|Exception)", value.text))
    return label.lastgroup not in ("login", "user") or "://" not in before
