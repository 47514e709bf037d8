"""The rows that every importer yields, and the reading of JSON Lines one line at a time."""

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

Model = TypeVar("Model", bound=BaseModel)


class SkippedRow(NamedTuple):
    """A row that is left out on purpose."""

    reason: str
    is_routine: bool = False  # Every such file has these, so the report does not say where.


class RowWarning(NamedTuple):
    """Something that the person should know of a row or a file that was imported all the same."""

    message: str  # A sentence that is the same wherever it applies, since the report counts them.


MASKED = RowWarning("A credential was masked.")
PRIVATE = RowWarning("Text in <private> tags was left out.")

Item = ImportRow | Document | Version | SkippedRow | RowWarning | Refused
Lines = Iterable[tuple[int, str | Refused]]


class Row(NamedTuple):
    """One thing that an importer read, and where in its source it was."""

    number: int  # Its line, or its place in a table or a list. 0 stands for the whole file.
    item: Item
    unit: str = "line"
    file: str = ""  # Set when one import reads several files.
    last_number: int = 0  # Set if it may span several lines.

    @property
    def place(self) -> str:
        """Say where it came from. That is "" for the whole of an import's only file."""
        position = f"{self.unit} {self.number}" if self.number else ""
        if self.last_number > self.number:
            position = f"{self.unit}s {self.number}-{self.last_number}"
        return ", ".join(filter(None, [self.file, position]))


def numbered_lines(text: IO[str]) -> Iterator[tuple[int, str | Refused]]:
    """Yield each line with its number. A refusal stands in for a line that is too long."""
    number, limit = 0, limits.IMPORT_LINE_CHARS
    while line := text.readline(limit):
        number += 1
        if len(line) == limit and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(limit)
            yield number, Refused(f"It is over {limit:,} characters. Split it.")
        else:
            yield number, line


def json_objects(lines: Lines) -> Iterator[tuple[int, dict[str, Any] | Refused]]:
    """Yield the object on each line. A refusal stands in for a bad line, so the rest are kept."""
    for number, line in lines:
        if isinstance(line, Refused):
            yield number, line
        elif text := line.strip().strip("\ufeff\x1a"):  # A BOM or Ctrl-Z, from joined files.
            yield number, _parse_object(text)


def _parse_object(line: str) -> dict[str, Any] | Refused:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deep")
        return Refused(f"It is not JSON ({cause}). Put one whole object on each line.")
    if not isinstance(fields, dict):
        return Refused('It is not a JSON object. Put one like {"content": "..."} on each line.')
    return fields


def convert(model: type[Model], fields: dict[str, Any], to_item: Callable[[Model], Item]) -> Item:
    """Validate a row against a model and turn it into an item, or return the refusal."""
    try:
        return to_item(model.model_validate(without_nulls(fields)))
    except ValidationError as error:
        return Refused(explain(error))
    except RecursionError:
        return Refused("It nests too deeply. Flatten it.")
    except Refused as error:
        return error


def without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that are not null, so that a null takes the field's default."""
    return {name: value for name, value in fields.items() if value is not None}


def read_records(
    lines: Lines, to_rows: Callable[[int, dict[str, Any]], Iterable[Row]]
) -> Iterator[Row]:
    """Yield the rows that `to_rows` makes of each line's number and object, or the line's fault."""
    for number, fields in json_objects(lines):
        yield from [Row(number, fields)] if isinstance(fields, Refused) else to_rows(number, fields)


def read_json_lines(lines: Lines, to_item: Callable[[dict[str, Any]], Item]) -> Iterator[Row]:
    """Yield a row for each line, made from its object by `to_item`."""
    return read_records(lines, lambda number, fields: [Row(number, to_item(fields))])
