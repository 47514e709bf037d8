"""The records that modules pass to one another, and the ids of memos.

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

# Keys of a memo's metadata. Their prefix keeps them apart from a caller's own.
PACKAGE = "memokeep_package"  # The path of its package, in a repository with several.
CHOSEN = "memokeep_chosen"  # A turn that the person picked from the agent's options.
PASTED = "memokeep_pasted"  # The person asked to keep it, but did not type it.
QUESTION = "memokeep_question"  # A turn that the agent asked in a dialog, and no final reply.
SCRIPTED = "memokeep_scripted"  # A turn of a conversation that a script held.

# The least trust with which a memo is shown unasked, and with which it gets a line in the brief.
# Between the two it is "dropped": shown only where a prompt or a tool call bears on it.
INJECTED_TRUST, BRIEFED_TRUST = 0.25, 0.3

# The keys of the notes that Memokeep makes itself begin with these.
COMMIT_KEY, FIX_KEY, FILE_KEY = "commit:", "fix:", "file:"
TOPIC_KEY = "auto-memory:"  # And those of the memos made from Claude Code's topic files.


# It has no docstring, because pydantic would copy one into the schemas of tools and routes.
class MemoType(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    DECISION = "decision"
    LESSON = "lesson"
    PROCEDURE = "procedure"
    REMINDER = "reminder"
    TURN = "turn"
    NOTE = "note"


# Turns and notes are raw history: shown only as dated history, and never replacing.
TURNS_AND_NOTES = (MemoType.TURN, MemoType.NOTE)
# Standing memos are all the rest. They stay true until something replaces or ends them.
STANDING = tuple(kind for kind in MemoType if kind not in TURNS_AND_NOTES)
CORRECTABLE = tuple(kind for kind in STANDING if kind is not MemoType.REMINDER)
ALL_BUT_TURNS = (*STANDING, MemoType.NOTE)


class Source(StrEnum):
    """Who wrote a memo."""

    USER = "user"
    AGENT = "agent"
    IMPORT = "import"
    TEAM = "team"


class Status(StrEnum):
    """Whether a memo is in use, and if not, why."""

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


# Nothing ended or withheld these memos. An archived one is only out of the way.
KEPT = (Status.CURRENT, Status.ARCHIVED)
# The person took these memos back, so the same text should not return by itself.
TAKEN_BACK = (Status.FORGOTTEN, Status.REVERTED)


class Action(StrEnum):
    """What a change did."""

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
    KEEP = "keep"  # Storing a turn or a note. The timeline and "that" leave these out.


TOOL_DOORS = ("mcp", "api", "http")


class Origin(NamedTuple):
    """Who wrote something, and through which interface (its `door`)."""

    source: Source
    door: str
    client: str = ""
    conversation: str = ""

    @property
    def is_tool_call(self) -> bool:
        """Return whether it came through MCP, the Python API or HTTP."""
        return self.door in TOOL_DOORS


AUTOMATIC = Origin(Source.USER, "automatic")  # What Memokeep does by itself, for its person.


class State(NamedTuple):
    """Everything that can change about a memo.

    It is valid from `valid_from` until before `valid_to`.
    """

    status: Status
    valid_from: int
    valid_to: int | None
    project: str | None  # None is the global scope.
    trust: float
    pinned: bool = False
    replaced_by: str | None = None
    # Numbers the periods of validity: restoring a memo starts another. Within one period, a later
    # state corrects an earlier one.
    spell: int = 0
    due: int | None = None  # For a reminder.
    released: bool = False  # From quarantine.

    def ended(self, status: Status, at: int) -> "State":
        """Return this state ended at a time, or when its validity ran out if that is earlier."""
        end = at if self.valid_to is None else min(at, self.valid_to)
        return self._replace(status=status, valid_to=max(end, self.valid_from))

    def replaced(self, by: str, at: int) -> "State":
        """Return this state ended at a time by another memo."""
        return self.ended(Status.REPLACED, at)._replace(replaced_by=by)


class TriggerKind(StrEnum):
    """What part of a tool call a trigger is matched against."""

    COMMAND = "command"
    FILE = "file"
    ERROR = "error"


class Trigger(NamedTuple):
    """A pattern for the agent's tool calls. A memo is shown when one of its triggers matches."""

    kind: TriggerKind
    pattern: str
    hold: bool = False  # The command waits for the person's approval.
    named: bool = False  # Given outright, and not read from the memo's wording.


class Anchor(NamedTuple):
    """A file, or a symbol in one, with a digest of its content at the time."""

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
    # Its start was set for a later time. Any other start in the future is due to a wrong clock.
    starts_later: bool = False

    @property
    def is_withheld(self) -> bool:
        """Return whether its text is kept from agents: it is quarantined, and not released."""
        return bool(self.suspicion) and not self.state.released

    @property
    def is_rejected(self) -> bool:
        """Return whether it has too little trust to be shown unasked."""
        return self.state.trust < INJECTED_TRUST

    @property
    def is_dropped(self) -> bool:
        """Return whether it is kept out of the brief, though it may be shown at other times."""
        return INJECTED_TRUST <= self.state.trust < BRIEFED_TRUST and not self.state.pinned

    @property
    def is_sensitive(self) -> bool:
        """Tell whether it has the tag. `store/sensitive.py` decides what may leave the machine."""
        return SENSITIVE in map(str.lower, self.tags)

    @property
    def conversation(self) -> str:
        """Return the id of the conversation that a turn is part of, or "" for other memos."""
        return str(self.metadata.get("sessionId") or "") if self.type is MemoType.TURN else ""

    @property
    def package(self) -> str:
        """Return the path of the package that it holds in, or "" if that is its whole scope."""
        return str(self.metadata.get(PACKAGE) or "") if self.state.project else ""

    @property
    def commit(self) -> str:
        """Return the hash of the commit that it is a note of, or "" for other memos."""
        name = self.key.removeprefix(COMMIT_KEY)
        # An export can bring any key, and this one is passed to git.
        is_hash = name != self.key and len(name) >= 40 and not name.strip("0123456789abcdef")
        return name if is_hash and self.type is MemoType.NOTE else ""

    @property
    def files(self) -> list[str]:
        """List the files that were changed for a reply, or by a commit."""
        listed = self.metadata.get("files")
        return [str(path) for path in listed] if isinstance(listed, list) else []

    @property
    def is_fix(self) -> bool:
        """Return whether it is a note of an error and the command that got past it."""
        return self.type is MemoType.NOTE and self.key.startswith(FIX_KEY)

    @property
    def description(self) -> str:
        """Return the description of the topic file that it is a copy of, or "" for other memos."""
        is_topic = self.key.startswith(TOPIC_KEY) and self.origin.source is Source.IMPORT
        return self.context if is_topic else ""

    @property
    def file_status(self) -> str:
        """Return the status that its own file gives it, such as "superseded by 9", or ""."""
        is_copy = self.key.startswith((FILE_KEY, TOPIC_KEY)) and self.origin.source is Source.IMPORT
        return str(self.metadata.get("status") or "") if is_copy else ""

    @property
    def is_superseded(self) -> bool:
        """Return whether a note's own file says that something has taken its place."""
        return bool(self.file_status and self.metadata.get("superseded"))

    @property
    def has_hold(self) -> bool:
        """Return whether one of its triggers makes a command wait for the person's approval."""
        return any(trigger.hold for trigger in self.triggers)

    def was_said_near(self, turn: "Memo") -> bool:
        """Tell whether a turn is of this memo's project or of its conversation.

        The two differ where a client was launched above the repository that was worked in.
        """
        is_own = bool(turn.conversation) and turn.conversation == self.origin.conversation
        return is_own or self.state.project in (None, turn.state.project)

    def status_at(self, now: int) -> Status:
        """Return its status, with a current memo outside its validity as expired or pending."""
        status, end = self.state.status, self.state.valid_to
        if status is not Status.CURRENT:
            return status
        if end is not None and end <= now:
            return Status.EXPIRED
        return Status.PENDING if self.starts_later and self.state.valid_from > now else status

    def is_current(self, now: int) -> bool:
        """Return whether it is in use and valid at a time."""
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
    """What an interface or an importer asks to have remembered."""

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
    is_type_given: bool = False  # So that even a fact does not take the type of what it replaces.
    may_replace: bool = True  # If not, what it seems to correct is only put in conflict with it.
    is_from_file: bool = False  # Its private parts are gone, so an unclosed tag is only a mention.

    @property
    def is_sensitive(self) -> bool:
        """Tell whether it has the `sensitive` tag."""
        return SENSITIVE in map(str.lower, self.tags)


def holds_in(package: str, place: str) -> bool:
    """Tell whether what was said in one package holds in another. "" is the whole project."""
    return not package or f"{place}/".startswith(f"{package}/")


def are_siblings(one: str, other: str) -> bool:
    """Tell whether neither of two packages contains the other."""
    return not (holds_in(one, other) or holds_in(other, one))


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
    # Only what may be shown unasked: trusted enough, due if it has a due time, and of no package
    # that stands beside the one in `packages`.
    injectable: bool = False
    source: str | None = None  # Only what this `Source` wrote.
    switched_off: bool = False  # With no project, also those in which Memokeep is off.
    outer: tuple[str, ...] = ()  # Also these projects, whose folders hold this one.
    packages: tuple[str, ...] = ()  # Where the caller is in `project`, then in each of `outer`.

    @property
    def scopes(self) -> list[str | None]:
        """List the projects that it lets through, with None for the global scope."""
        return [self.project, *self.outer, None] if self.project else [None]

    @classmethod
    def everything(cls, namespace: str) -> "Filter":
        """Return the filter that lets every memo of a namespace through."""
        return cls(namespace, None, retired=True, switched_off=True)


# No i, l, o or u, which are misread. The leading digit and letter keep an id from being a word
# or a number, and 47 random bits let two machines make ids without asking each other.
_DIGITS = "23456789"
_LETTERS = "abcdefghjkmnpqrs"
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_ALPHABETS = (_DIGITS, _LETTERS) + (_ALPHABET,) * 8  # One for each character of an id.


def new_id() -> str:
    """Return a random id."""
    return _id_from(os.urandom(len(_ID_ALPHABETS)))


def id_for(*names: str) -> str:
    """Return the id that some names always give.

    Imports recognise their own rows by it, so how it is made can never change.
    """
    return _id_from(bytes.fromhex(sha256.hexdigest(ascii(names).encode())))


def file_key(file: str) -> str:
    """Return the key that all the notes of one file have."""
    return FILE_KEY + id_for(file)


def _id_from(random_bytes: bytes) -> str:
    return "".join(
        alphabet[byte % len(alphabet)]
        for alphabet, byte in zip(_ID_ALPHABETS, random_bytes, strict=False)
    )


def is_id(text: str) -> bool:
    """Return whether a text has the form of an id."""
    return len(text) == len(_ID_ALPHABETS) and all(
        char in alphabet for char, alphabet in zip(text, _ID_ALPHABETS, strict=True)
    )


def as_id(typed: str) -> str | None:
    """Return the id in a text copied from a reply, perhaps in brackets or capitals, or None."""
    text = typed.strip().strip("[]`'\"").lower()
    return text if is_id(text) else None


class Project(NamedTuple):
    """A project, with whether Memokeep and its journal are switched on in it."""

    id: str
    name: str
    enabled: bool = True
    journal: bool = True

    @property
    def keeps_journal(self) -> bool:
        """Tell whether turns are kept here, which takes both switches."""
        return self.enabled and self.journal


EVERY_PROJECT = Project("", "every project")  # For a caller who is in none.
