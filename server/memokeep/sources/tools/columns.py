"""Values as other tools keep them."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator

from memokeep import clock
from memokeep.text import dates


def _moment(value: Any) -> int | None:
    """Epoch seconds, epoch milliseconds or ISO 8601."""
    return dates.period(str(value), clock.now()).first if value else None


def _object(value: object) -> object:
    return (json.loads(value) if isinstance(value, str) and value.strip() else value) or {}


Moment = Annotated[int | None, BeforeValidator(_moment)]
Object = Annotated[dict[str, Any], BeforeValidator(_object)]
Name = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, int) else v)]
