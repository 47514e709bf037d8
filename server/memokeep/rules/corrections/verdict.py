"""What a rule can conclude."""

from enum import Enum, auto


class Verdict(Enum):
    REPLACES = auto()
    CONFLICTS = auto()  # Both are kept, and someone is asked.
    COEXISTS = auto()
