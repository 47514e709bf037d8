"""The record that a capture returns."""

from typing import NamedTuple

from memokeep.memo import MemoType


class Request(NamedTuple):
    """Something a person asked to have remembered, in slices of their own prompt."""

    text: str
    type: MemoType
    everywhere: bool
    is_plain: bool = True  # If not, these may be the wrong words, and the agent is to judge.
