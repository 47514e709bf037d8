"""The records that cross module borders.

They are named tuples because a hook imports this module on every prompt, and importing
`dataclasses` alone takes as long as starting Python. Times are microseconds since the epoch.
"""

import os
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from memokeep.system import sha256

DEFAULT_NAMESPACE = "default"
SENSITIVE = "sensitive"  # The tag of a memo that is never sent to a model's endpoint.
CLAUDE_CODE = "claude-code"
READER = "reader"  # The door of a memo that a model picked from the journal.


class MemoType(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    DECISION = "decision"
    LESSON = "lesson"
    PROCEDURE = "procedure"
    REMINDER = "reminder"
    TURN = "turn"
    NOTE = "note"


# Turns and notes are raw history: found by search, but never injected and never replacing.
TURNS_AND_NOTES = (MemoType.TURN, MemoType.NOTE)
STANDING = tuple(kind for kind in MemoType if kind not in TURNS_AND_NOTES)
CORRECTABLE = tuple(kind for kind in STANDING if kind is not MemoType.REMINDER)
ALL_BUT_TURNS = (*STANDING, MemoType.NOTE)


class Source(StrEnum):
    USER = "user"
    AGENT = "agent"
    IMPORT = "import"
    TEAM = "team"


class Status(StrEnum):
    CURRENT = "current"
    REPLACED = "replaced"
    FORGOTTEN = "forgotten"
    REVERTED = "reverted"
    QUARANTINED = "quarantined"
    ARCHIVED = "archived"
    FINISHED = "finished"
    REMOVED = "removed"  # A note whose file no longer has it.
    # Never stored: a current memo whose validity has run out, or has not begun.
    EXPIRED = "expired"
    PENDING = "pending"


class Action(StrEnum):
    STORE = "store"
    REPLACE = "replace"
    FORGET = "forget"
    REVERT = "revert"
    ERASE = "erase"
    CONFIRM = "confirm"
    REJECT = "reject"
    RELEASE = "release"
    SCHEDULE = "schedule"
    FINISH = "finish"
    CONSOLIDATE = "consolidate"
    MOVE = "move"
    PIN = "pin"
    UNPIN = "unpin"
    KEEP = "keep"  # History written unasked, which the timeline and "that" pass over.


TOOL_DOORS = ("mcp", "api", "http")


class Origin(NamedTuple):
    """Who wrote something, and by which way."""

    source: Source
    door: str
    client: str = ""
    conversation: str = ""

    @property
    def is_tool_call(self) -> bool:
        return self.door in TOOL_DOORS


AUTOMATIC = Origin(Source.USER, "automatic")  # What Memokeep does by itself, for its person.


class State(NamedTuple):
    """All that can change about a memo. It held from `valid_from` until before `valid_to`."""

    status: Status
    valid_from: int
    valid_to: int | None
    project: str | None  # None is the global scope.
    trust: float
    pinned: bool = False
    replaced_by: str | None = None
    # A restored memo holds for a second spell. Within one spell, a later state corrects an earlier.
    spell: int = 0
    due: int | None = None  # For a reminder.
    released: bool = False  # From quarantine.

    def ended(self, status: Status, at: int) -> "State":
        """Out of use from `at`, or from when it had run out anyway."""
        end = at if self.valid_to is None else min(at, self.valid_to)
        return self._replace(status=status, valid_to=max(end, self.valid_from))

    def replaced(self, by: str, at: int) -> "State":
        return self.ended(Status.REPLACED, at)._replace(replaced_by=by)


class TriggerKind(StrEnum):
    COMMAND = "command"
    FILE = "file"
    ERROR = "error"


class Trigger(NamedTuple):
    """A step of the agent's at which a memo is shown."""

    kind: TriggerKind
    pattern: str
    hold: bool = False  # The command waits for the person's approval.
    named: bool = False  # Given outright, and not read from the memo's wording.


class Anchor(NamedTuple):
    """A file, or a symbol in one, with a digest of how it stood."""

    path: str
    symbol: str
    digest: str


class CodeSnapshot(NamedTuple):
    """The code as it was when a memo was stored or last confirmed."""

    branch: str = ""
    commit: str = ""
    anchors: tuple[Anchor, ...] = ()


class Memo(NamedTuple):
    """One version of something said. Its text is never edited."""

    id: str
    namespace: str
    type: MemoType
    content: str
    context: str
    tags: tuple[str, ...]
    metadata: Mapping[str, Any]
    origin: Origin
    said_at: int
    state: State
    key: str = ""  # A later memo with the same key replaces this one.
    triggers: tuple[Trigger, ...] = ()
    snapshot: CodeSnapshot = CodeSnapshot()
    suspicion: str = ""  # Why it was quarantined, if it ever was.

    @property
    def is_withheld(self) -> bool:
        """Whether its text is kept from agents: it was quarantined and is not released."""
        return bool(self.suspicion) and not self.state.released

    @property
    def is_sensitive(self) -> bool:
        """Tell whether it has the tag. `store/sensitive.py` decides what may leave the machine."""
        return SENSITIVE in map(str.lower, self.tags)

    @property
    def conversation(self) -> str:
        """The conversation that a turn is part of."""
        return str(self.metadata.get("sessionId") or "") if self.type is MemoType.TURN else ""

    @property
    def has_hold(self) -> bool:
        return any(trigger.hold for trigger in self.triggers)

    def status_at(self, now: int) -> Status:
        status, end = self.state.status, self.state.valid_to
        if status is not Status.CURRENT:
            return status
        if end is not None and end <= now:
            return Status.EXPIRED
        return Status.PENDING if self.state.valid_from > now else status

    def is_current(self, now: int) -> bool:
        return self.status_at(now) is Status.CURRENT


class Change(NamedTuple):
    """One acknowledged write. `at` is when we began to believe the states it set."""

    id: str
    action: Action
    at: int
    origin: Origin
    undoes: str | None = None


class StateChange(NamedTuple):
    """A change, and the state it left one memo in."""

    change: Change
    state: State


class Occurrence(NamedTuple):
    """One time that the person said what a memo says."""

    turn: str
    at: int


class Draft(NamedTuple):
    """What a door or a source asks to have remembered."""

    content: str
    type: MemoType = MemoType.FACT
    context: str = ""
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = {}
    everywhere: bool = False
    pinned: bool | None = None
    said_at: int | None = None
    ttl: int | None = None
    replaces: tuple[str, ...] = ()
    id: str | None = None
    key: str = ""
    triggers: tuple[Trigger, ...] = ()
    due: int | None = None
    turn: str = ""  # The id of the prompt in which the person said it.

    @property
    def is_sensitive(self) -> bool:
        """Tell whether it has the `sensitive` tag."""
        return SENSITIVE in map(str.lower, self.tags)


class Filter(NamedTuple):
    """Which memos a read may see. It is applied before anything is ranked."""

    namespace: str
    project: str | None  # This project and global memos. None is every project.
    types: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    as_of: int | None = None
    known_at: int | None = None
    since: int | None = None
    until: int | None = None
    retired: bool = False  # Also replaced, forgotten, reverted and expired memos.
    archived: bool = False  # Also archived history.
    status: str | None = None  # Only memos of this status, in place of current ones.
    injectable: bool = (
        False  # Only what may be shown unasked: trusted enough and, if it waits, due.
    )
    source: str | None = None  # Only what this `Source` wrote.
    switched_off: bool = False  # With no project, also those in which Memokeep is off.

    @classmethod
    def everything(cls, namespace: str) -> "Filter":
        return cls(namespace, None, retired=True, switched_off=True)


# No i, l, o or u, which are misread. The leading digit and letter keep an id from being a word
# or a number, and 47 random bits let two machines make ids without asking each other.
_DIGITS = "23456789"
_LETTERS = "abcdefghjkmnpqrs"
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_ALPHABETS = (_DIGITS, _LETTERS, *[_ALPHABET] * 8)


def new_id() -> str:
    return _id_from(os.urandom(len(_ID_ALPHABETS)))


def id_for(*names: str) -> str:
    """The same id every time. Imports know their own rows by it, so it can never change."""
    return _id_from(bytes.fromhex(sha256.hexdigest(ascii(names).encode())))


def _id_from(noise: bytes) -> str:
    return "".join(abc[byte % len(abc)] for abc, byte in zip(_ID_ALPHABETS, noise, strict=False))


def is_id(text: str) -> bool:
    return len(text) == len(_ID_ALPHABETS) and all(
        char in abc for char, abc in zip(text, _ID_ALPHABETS, strict=True)
    )


def as_id(typed: str) -> str | None:
    """The id in text copied from a reply, with its brackets or in another case."""
    text = typed.strip().strip("[]`'\"").lower()
    return text if is_id(text) else None


class Project(NamedTuple):
    id: str
    name: str
    enabled: bool = True
    journal: bool = True


EVERY_PROJECT = Project("", "every project")  # For a caller who is in none.
