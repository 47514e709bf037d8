"""The checks that every draft passes before it is stored or spooled.

They are the size limits, credentials and private parts.
"""

import json
import re
from collections.abc import Iterator, Mapping

from memokeep import clock, limits
from memokeep.errors import Refused
from memokeep.memo import SENSITIVE, Draft, is_id
from memokeep.rules.credentials import find_credential
from memokeep.text import private


def validate(draft: Draft, *, was_stored: bool = False) -> Draft:
    """Check a draft, and return it with its tags tidied and its time read.

    A refusal quotes none of the draft. `was_stored` is for a memo that comes from another store.
    Earlier releases let an unclosed `<private>` through, and their data must still open whole.
    """
    if not draft.content.strip():
        raise Refused("There is nothing to remember: the text is empty. Give the fact itself.")
    draft = draft._replace(tags=_tags(draft))
    check_text("text", draft.content, limits.CONTENT_CHARS)
    check_text("context", draft.context, limits.CONTEXT_CHARS)
    _check_names(draft)
    if len(draft.content.split(maxsplit=1)) == 1:  # A bare value may be named by its label.
        for label in filter(None, (draft.context, *draft.tags)):
            check_text("text", f"{label}: {draft.content}", 2 * limits.CONTENT_CHARS)
    metadata = _checked_metadata(draft.metadata)
    if was_stored or draft.is_from_file:
        is_private = private.has_closed_private(f"{draft.content} {draft.context}")
    else:
        patterns = (trigger.pattern for trigger in draft.triggers)
        texts = (draft.content, draft.context, draft.key, *draft.tags, *patterns, *metadata)
        is_private = any(map(private.has_private, texts))
    if is_private:
        raise Refused(
            "Part of it is marked <private>, which is never stored. Leave that part out, "
            "or put the tag in backticks if you only mean to mention it."
        )
    stamp = draft.metadata.get("timestamp")
    if draft.said_at is None and stamp not in (None, ""):
        from memokeep.text import dates

        draft = draft._replace(said_at=dates.period(str(stamp), clock.now()).first)
    return draft


def _tags(draft: Draft) -> tuple[str, ...]:
    """Return a draft's tags without blanks or repeats. Its metadata can mark it sensitive too."""
    tags = [tag.strip() for tag in draft.tags if tag.strip()]
    if draft.metadata.get(SENSITIVE):
        tags.append(SENSITIVE)
    return tuple(dict.fromkeys(tags))


def _checked_metadata(metadata: Mapping[str, object]) -> list[str]:
    """Check metadata, and return each of its values as text, after its key."""
    if not metadata:
        return []
    pairs = list(_pairs("", metadata, limits.METADATA_DEPTH))
    # A random id that ends in "pw" would be taken for the label of whatever follows it.
    whole = re.sub(r'(?<=")\w+(?=")', _blank_if_id, _as_json(metadata))
    for text in (whole, *pairs):
        check_text("metadata", text, limits.METADATA_CHARS)
    return pairs


def _blank_if_id(word: re.Match[str]) -> str:
    return " " * len(word[0]) if is_id(word[0]) else word[0]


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
    """Refuse a field's text if it is too long, is not Unicode, or holds a credential."""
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
    """Yield each value after its key, since only the key shows that `hunter2x` is a password."""
    if not isinstance(value, Mapping | list):
        yield f"{name}: {value}"
        return
    if not depth:
        raise Refused(f"The metadata nests deeper than {limits.METADATA_DEPTH} levels. Flatten it.")
    yield name
    inner = value.items() if isinstance(value, Mapping) else ((name, item) for item in value)
    for key, item in inner:
        yield from _pairs(key, item, depth - 1)
