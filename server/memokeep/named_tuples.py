"""A `NamedTuple` that behaves like the standard one, and is several times as quick to define.

A hook defines about 70 of them. The standard one checks each field's type and compiles a
constructor for each class, which together take two thirds as long as starting Python.
"""

from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING, Any, Self

__all__ = ["NamedTuple"]


class _Record(tuple[Any, ...]):
    """The methods that all named tuples have."""

    __slots__ = ()
    if TYPE_CHECKING:  # Or it would count as a field of every record.
        _fields: tuple[str, ...]

    @classmethod
    def _make(cls, values: Iterable[Any]) -> Self:
        made = tuple.__new__(cls, values)
        if len(made) != len(cls._fields):
            raise TypeError(f"Expected {len(cls._fields)} arguments, got {len(made)}")
        return made

    def _replace(self, /, **changes: Any) -> Self:
        changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise ValueError(f"Got unexpected field names: {list(changes)!r}")
        return changed

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({values})"

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)


@cache
def _template(size: int) -> Any:
    """Return a standard named tuple, whose constructor and getters serve all of its size."""
    return namedtuple("Template", ["_"] * size, rename=True)


def _define(name: str, body: dict[str, Any]) -> Any:
    record: Any = type(name, (_Record,), {**body, "__slots__": ()})
    record._fields = fields = tuple(record.__annotations__)
    record.__match_args__ = fields  # type: ignore[misc]
    record._field_defaults = defaults = {field: body[field] for field in fields if field in body}
    template = _template(len(fields))
    for field, stand_in in zip(fields, template._fields, strict=True):
        setattr(record, field, getattr(template, stand_in))
    code = template.__new__.__code__.replace(
        co_varnames=("_cls", *fields), co_qualname=f"{name}.__new__"
    )
    record.__new__ = staticmethod(
        FunctionType(code, template.__new__.__globals__, "__new__", tuple(defaults.values()))
    )
    return record


class _Definer(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        return _define(name, body)


if TYPE_CHECKING:
    from typing import NamedTuple
else:
    NamedTuple = type.__new__(_Definer, "NamedTuple", (), {})
