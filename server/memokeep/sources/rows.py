"""What every reader yields, and reading a stream of JSON objects in flat memory."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from memokeep import limits
from memokeep.actions.transfer.import_notes import Document
from memokeep.actions.transfer.importer import ImportRow
from memokeep.actions.transfer.versions import Version
from memokeep.errors import Refused
from memokeep.sources.fields import explain

Shape = TypeVar("Shape", bound=BaseModel)


class Skipped(NamedTuple):
    """Something that is left out on purpose."""

    reason: str


Item = ImportRow | Document | Version | Skipped | Refused
Lines = Iterable[tuple[int, str | Refused]]


class Row(NamedTuple):
    number: int  # Its line, or its place in a table or a list. 0 stands for the whole file.
    item: Item
    unit: str = "line"
    file: str = ""  # Where one import reads several.


def lines_of(text: IO[str]) -> Iterator[tuple[int, str | Refused]]:
    number, most = 0, limits.IMPORT_LINE_CHARS
    while line := text.readline(most):
        number += 1
        if len(line) == most and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(most)
            yield number, Refused(f"It is over {most:,} characters. Split it.")
        else:
            yield number, line


def objects(lines: Lines) -> Iterator[tuple[int, dict[str, Any] | Refused]]:
    """A bad line is yielded, so that it does not lose the others."""
    for number, line in lines:
        if isinstance(line, Refused):
            yield number, line
        elif text := line.strip().strip("\ufeff\x1a"):  # Joined files keep their marks.
            yield number, _object(text)


def _object(line: str) -> dict[str, Any] | Refused:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deep")
        return Refused(f"It is not JSON ({cause}). Put one whole object on each line.")
    if not isinstance(fields, dict):
        return Refused('It is not a JSON object. Put one like {"content": "..."} on each line.')
    return fields


def converted(shape: type[Shape], fields: dict[str, Any], convert: Callable[[Shape], Item]) -> Item:
    """A row that does not fit its shape becomes a refusal."""
    try:
        return convert(shape.model_validate(given(fields)))
    except ValidationError as error:
        return Refused(explain(error))
    except RecursionError:
        return Refused("It nests too deeply. Flatten it.")
    except Refused as error:
        return error


def given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def one_to_a_line(lines: Lines, item: Callable[[dict[str, Any]], Item]) -> Iterator[Row]:
    for number, fields in objects(lines):
        yield Row(number, fields if isinstance(fields, Refused) else item(fields))
