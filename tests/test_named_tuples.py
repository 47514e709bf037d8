"""Memokeep's named tuples do what the standard ones do."""

import copy
import pickle
import typing

import pytest

from memokeep.named_tuples import NamedTuple


class Span(NamedTuple):
    """A span."""

    start: int
    count: int = 1
    label: str = ""

    @property
    def end(self):
        return self.start + self.count


class Standard(typing.NamedTuple):
    """A span."""

    start: int
    count: int = 1
    label: str = ""
    end = Span.end


@pytest.mark.parametrize(
    "use",
    [
        lambda kind: (kind(2), kind(2, label="a"), kind(count=3, start=2).end, hash(kind(2))),
        lambda kind: (kind(2)._replace(count=5).end, kind._make([1, 2, "c"]).label),
        lambda kind: (kind(2)._asdict(), kind._fields, kind._field_defaults, kind.__match_args__),
        lambda kind: (repr(kind(2)).removeprefix(kind.__name__), kind.__doc__, kind.__module__),
        lambda kind: (pickle.loads(pickle.dumps(kind(2))).end, copy.deepcopy(kind(2)).end),
        typing.get_type_hints,
    ],
)
def test_it_gives_what_the_standard_one_gives(use):
    assert use(Span) == use(Standard)


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (Span, TypeError),
        (lambda: Span(1, size=2), TypeError),
        (lambda: Span._make([1]), TypeError),
        (lambda: Span(1)._replace(size=2), ValueError),
        (lambda: setattr(Span(1), "start", 2), AttributeError),
        (lambda: setattr(Span(1), "size", 2), AttributeError),
    ],
)
def test_it_refuses_what_the_standard_one_refuses(misuse, error):
    with pytest.raises(error):
        misuse()
