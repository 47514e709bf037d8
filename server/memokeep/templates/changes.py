"""What each kind of change is called."""

from typing import NamedTuple


class Wording(NamedTuple):
    """A change's name as a verb in the past tense, and as a noun."""

    verb: str
    noun: str


CHANGES = {
    "store": Wording("stored", "first storing"),
    "replace": Wording("replaced", "replacement"),
    "forget": Wording("forgot", "forgetting"),
    "revert": Wording("reverted", "revert"),
    "erase": Wording("erased a memo", "erasure"),
    "confirm": Wording("confirmed", "confirmation"),
    "move": Wording("moved", "move"),
    "reject": Wording("rejected", "rejection"),
    "release": Wording("released", "release"),
    "schedule": Wording("rescheduled", "rescheduling"),
    "finish": Wording("finished", "finishing"),
    "consolidate": Wording("consolidated", "consolidation"),
    "keep": Wording("kept", "keeping"),
    "pin": Wording("pinned", "pinning"),
    "unpin": Wording("unpinned", "unpinning"),
}
