"""Lenient pydantic field types, for values as agents, scripts and other tools really send them.

`explain` words a validation error without quoting the value, which may be a secret.
"""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from memokeep import clock
from memokeep.memo import MemoType
from memokeep.text import dates

_FAULTS_LISTED = 3


def _as_list(value: object) -> object:
    """Accept a list that arrives as JSON text, as "a,b", or as null."""
    if isinstance(value, str):
        value = _split(value)
    if isinstance(value, list):
        return [
            str(item) if isinstance(item, int | float) else item for item in value if item != ""
        ]
    return () if value is None else value


def _split(text: str) -> object:
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return [part.strip() for part in text.split(",")]


def _as_memo_type(value: object) -> object:
    if isinstance(value, str):
        value = value.strip().lower()
    return value or MemoType.FACT


def _as_moment(value: object) -> int | None:
    """Accept epoch seconds, epoch milliseconds or ISO 8601."""
    return dates.period(str(value), clock.now()).first if value else None


def _as_object(value: object) -> object:
    """Accept an object that arrives as JSON text, or as null."""
    if isinstance(value, str) and value.strip():
        value = json.loads(value)
    return value or {}


def _as_name(value: object) -> object:
    return str(value) if isinstance(value, int) else value


Tags = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Kind = Annotated[MemoType, BeforeValidator(_as_memo_type)]
Kinds = Annotated[tuple[Kind, ...], BeforeValidator(_as_list)]
Moment = Annotated[int | None, BeforeValidator(_as_moment)]
Object = Annotated[dict[str, Any], BeforeValidator(_as_object)]
Name = Annotated[str, BeforeValidator(_as_name)]


def explain(error: ValidationError) -> str:
    """Return a message that names the first few invalid fields and what is wrong with each."""
    causes = []
    for fault in error.errors(include_input=False)[:_FAULTS_LISTED]:
        field = fault["loc"][0] if fault["loc"] else "row"
        causes.append(f"`{field}`: {fault['msg'].rstrip('.')}")
    return f"{'; '.join(dict.fromkeys(causes))}. Correct it and try again."
