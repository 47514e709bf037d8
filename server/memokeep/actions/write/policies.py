"""What each source of memos does about text that was erased, and text that is already stored.

`insert.insert_memo` applies these. Two other guards come before it:

- `validation.validate` refuses credentials and private parts. A memo from another store (an export,
  a synced folder or a team's file) is refused only for a closed private part in its text or
  context, because earlier releases stored the rest.
- `build.build_memo` quarantines suspect text that the person did not write. An export or a synced
  folder is not believed about that, and the reader drops such text.

tests/actions/test_guards.py runs the sources against the guards.
"""

from enum import Enum, auto
from typing import NamedTuple


class Erased(Enum):
    """Whether text that was once erased may be stored again. An erased id never may."""

    ALLOW = auto()
    ALLOW_IF_SAID_LATER = auto()  # Later than the erasure.
    SKIP = auto()


class Duplicates(Enum):
    """Which stored memos with the same text, in the project or global, keep a new one out."""

    NONE = auto()
    CURRENT = auto()
    ANY = auto()  # Even a forgotten or replaced one, so that an import revives nothing.
    ANY_IN_SAME_SCOPE = auto()  # A project's memo and a global one do not keep each other out.
    ANY_BUT_OWN_RETIRED = auto()  # A tool may have held the same text twice, at different times.


class Policy(NamedTuple):
    """The rules for one source."""

    erased: Erased
    duplicates: Duplicates
    is_indexed: bool = True


# Said just now, by the person or an agent. `remember` turns a duplicate into a repeat.
LIVE = Policy(Erased.ALLOW, Duplicates.NONE)
# Typed into the web interface, where a repeat is a slip, and counting it could not be undone.
ADDED = Policy(Erased.ALLOW, Duplicates.CURRENT)
# Said a while ago, when the store could not be written or on another machine.
SPOOL = Policy(Erased.ALLOW_IF_SAID_LATER, Duplicates.NONE)
SYNC = Policy(Erased.ALLOW_IF_SAID_LATER, Duplicates.NONE)
# Picked from the journal. The reader turns a duplicate into a repeat.
READER = Policy(Erased.SKIP, Duplicates.NONE)
PROPOSAL = Policy(Erased.SKIP, Duplicates.ANY)
# Read from a file.
TEAM = Policy(Erased.SKIP, Duplicates.CURRENT)
IMPORTED_ROW = Policy(Erased.SKIP, Duplicates.ANY)
IMPORTED_EXPORT = Policy(Erased.SKIP, Duplicates.ANY_IN_SAME_SCOPE)
IMPORTED_FROM_TOOL = Policy(Erased.SKIP, Duplicates.ANY_BUT_OWN_RETIRED)
# A version among others, a turn, or a file's section: leaving one out would leave a gap.
IMPORTED_IN_SEQUENCE = Policy(Erased.SKIP, Duplicates.NONE)
# Read from a damaged store into a working copy, which is indexed once erasures are applied to it.
SALVAGE = Policy(Erased.ALLOW, Duplicates.NONE, is_indexed=False)
