"""What every draft passes before it is stored or spooled: the limits, then credentials."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from memokeep import clock, limits
from memokeep.errors import Refused
from memokeep.memo import SENSITIVE, Draft
from memokeep.rules.credentials import find_credential
from memokeep.rules.prompt import PRIVATE_TAG


def validate(draft: Draft) -> Draft:
    """The draft, with its tags tidied and its time read, or a refusal that quotes none of it."""
    given = (*draft.tags, SENSITIVE if draft.metadata.get(SENSITIVE) else "")
    tags = tuple(dict.fromkeys(filter(None, (tag.strip() for tag in given))))
    if not draft.content.strip():
        raise Refused("There is nothing to remember: the text is empty. Give the fact itself.")
    check_text("text", draft.content, limits.CONTENT_CHARS)
    check_text("context", draft.context, limits.CONTEXT_CHARS)
    _check_names(draft._replace(tags=tags))
    if len(draft.content.split(maxsplit=1)) == 1:  # A bare value may be named by its label.
        for label in filter(None, (draft.context, *tags)):
            check_text("text", f"{label}: {draft.content}", 2 * limits.CONTENT_CHARS)
    said = f"{draft.content} {draft.context}"
    if "</" in said and _has_private_part(said):
        raise Refused("Part of the text is marked <private>, which is never stored. Leave it out.")
    if draft.metadata:
        pairs = list(_pairs("", draft.metadata, limits.METADATA_DEPTH))
        check_text("metadata", _as_json(draft.metadata), limits.METADATA_CHARS)
        for pair in pairs:
            check_text("metadata", pair, limits.METADATA_CHARS)
    stamp = draft.metadata.get("timestamp")
    if draft.said_at is None and stamp not in (None, ""):
        from memokeep.text import dates

        draft = draft._replace(said_at=dates.period(str(stamp), clock.now()).first)
    return draft._replace(tags=tags)


def _has_private_part(text: str) -> bool:
    closes = [tag.startswith("</") for tag in re.findall(PRIVATE_TAG, text)]
    return (False, True) in pairwise(closes)


def _check_names(draft: Draft) -> None:
    patterns = [trigger.pattern for trigger in draft.triggers]
    for field, names in (("tag", draft.tags), ("trigger", patterns), ("key", [draft.key])):
        if len(names) > limits.TAGS:
            raise Refused(f"A memo takes at most {limits.TAGS} {field}s. Leave some out.")
        for name in filter(None, names):
            check_text(field, name, limits.NAME_CHARS)
    if not all(pattern.strip() for pattern in patterns):
        raise Refused("A trigger is empty. Give a command, a file glob or an error's text.")


def check_text(field: str, text: str, most: int) -> None:
    if len(text) > most:
        raise Refused(
            f"The {field} has {len(text):,} characters, and the limit is {most:,}. "
            "Shorten it, or split it up."
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Refused(f"The {field} is not valid Unicode. Save it as UTF-8.") from None
    if found := find_credential(text):
        raise Refused(
            f"The {field} holds what looks like {found.kind}, and Memokeep never stores "
            "credentials. Say where the secret is kept instead, such as a variable's name."
        )


def _as_json(metadata: Mapping[str, object]) -> str:
    try:
        return json.dumps(metadata, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        raise Refused("The metadata holds NaN or another value JSON lacks. Use text.") from None


def _pairs(name: str, value: object, depth: int) -> Iterator[str]:
    """Each value under its own key, since only the key shows that `hunter2x` is a password."""
    if not isinstance(value, Mapping | list):
        yield f"{name}: {value}"
        return
    if not depth:
        raise Refused(f"The metadata nests deeper than {limits.METADATA_DEPTH} levels. Flatten it.")
    inner = value.items() if isinstance(value, Mapping) else ((name, item) for item in value)
    for key, item in inner:
        yield from _pairs(key, item, depth - 1)
