"""Values as other tools keep them, and turning a row that does not fit into a refusal."""

import json
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from memokeep import clock
from memokeep.errors import Refused
from memokeep.rules import dates
from memokeep.sources.fields import explain
from memokeep.sources.rows import Item

Shape = TypeVar("Shape", bound=BaseModel)


def _moment(value: Any) -> int | None:
    """Epoch seconds, epoch milliseconds or ISO 8601."""
    return dates.period(str(value), clock.now()).first if value else None


def _object(value: object) -> object:
    return (json.loads(value) if isinstance(value, str) and value.strip() else value) or {}


Moment = Annotated[int | None, BeforeValidator(_moment)]
Object = Annotated[dict[str, Any], BeforeValidator(_object)]
Name = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, int) else v)]


def converted(shape: type[Shape], fields: object, convert: Callable[[Shape], Item]) -> Item:
    if isinstance(fields, dict):
        fields = {name: value for name, value in fields.items() if value is not None}
    try:
        return convert(shape.model_validate(fields))
    except ValidationError as error:
        return Refused(explain(error))
    except RecursionError:
        return Refused("It nests too deeply. Flatten it.")
    except Refused as error:
        return error
