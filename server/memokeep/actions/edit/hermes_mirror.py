"""Mirroring the edits that Hermes makes to its own memory files, entry by entry."""

from contextlib import suppress

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.edit import forget
from memokeep.actions.write import policies
from memokeep.actions.write.remember import remember
from memokeep.actions.write.validation import validate
from memokeep.errors import Refused
from memokeep.memo import STANDING, Draft, Memo
from memokeep.rules.credentials import find_credential
from memokeep.text.private import has_private

# Keys of a spooled draft's metadata.
FILE, _INSTEAD_OF, _GONE = "mirror", "instead_of", "gone"
_ENTRIES_READ = 5000
_FRAGMENT_CHARS = 2000


def drafts_for_edit(file: str, content: str, old: str) -> list[Draft]:
    """Turn an edit into drafts for the spool. `old` is any part of the entry that it changes."""
    old = old.strip()[:_FRAGMENT_CHARS]
    if find_credential(old) or has_private(old):
        old = ""
    about = {FILE: file, _INSTEAD_OF: old}
    with suppress(Refused):
        return [validate(Draft(content, metadata=about, everywhere=True))]
    # A new entry that cannot be stored still ends the old one.
    return [validate(Draft(old, metadata={**about, _GONE: True}))] if old else []


def apply(caller: Caller, draft: Draft) -> None:
    """Apply a spooled edit: add, replace or forget the memo of an entry. Call inside a write."""
    file, old = draft.metadata[FILE], _entry(caller, draft)
    if not draft.metadata.get(_GONE):
        draft = draft._replace(metadata={FILE: file}, replaces=(old.id,) if old else ())
        remember(caller, draft, policies.SPOOL)
    elif old:
        forget.forget(caller, old.id)


def _entry(caller: Caller, draft: Draft) -> Memo | None:
    """Find the shortest mirrored memo that holds the fragment by which an edit names its entry."""
    if not (fragment := draft.metadata.get(_INSTEAD_OF)):
        return None
    memos = caller.store.memos.newest(
        caller.here._replace(types=STANDING), clock.now(), _ENTRIES_READ
    )
    fitting = [
        memo
        for memo in memos
        if memo.metadata.get(FILE) == draft.metadata[FILE]
        and memo.origin.source is caller.origin.source  # The person may have corrected it since.
        and fragment in memo.content
    ]
    return min(fitting, key=lambda memo: len(memo.content), default=None)
