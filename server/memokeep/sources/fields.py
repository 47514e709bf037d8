"""Fields as agents and scripts really send them, and errors that never quote their values."""

import json
from typing import Annotated

from pydantic import BeforeValidator, ValidationError

from memokeep.memo import MemoType

_FAULTS_LISTED = 3


def _listed(value: object) -> object:
    """A list may arrive as JSON text, as "a,b", or as null."""
    if isinstance(value, str):
        try:
            parsed = json.loads(value) if value.lstrip().startswith("[") else None
        except (ValueError, RecursionError):
            parsed = None
        value = parsed if isinstance(parsed, list) else [part.strip() for part in value.split(",")]
    if isinstance(value, list):
        return [
            str(item) if isinstance(item, int | float) else item for item in value if item != ""
        ]
    return () if value is None else value


def _kind(value: object) -> object:
    return (value.strip().lower() if isinstance(value, str) else value) or MemoType.FACT


Tags = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Kind = Annotated[MemoType, BeforeValidator(_kind)]
Kinds = Annotated[tuple[Kind, ...], BeforeValidator(_listed)]


def explain(error: ValidationError) -> str:
    faults = error.errors(include_input=False)[:_FAULTS_LISTED]
    named = dict.fromkeys(f"`{(f['loc'] or ['row'])[0]}`: {f['msg'].rstrip('.')}" for f in faults)
    return f"{'; '.join(named)}. Correct it and try again."
