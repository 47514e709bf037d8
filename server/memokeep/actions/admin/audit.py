"""Reading the audit chain, and accepting a store that does not match it."""

from memokeep.actions.caller import Caller
from memokeep.actions.read import search
from memokeep.errors import Refused
from memokeep.memo import as_id
from memokeep.store.audit import ACCEPT, Entry


def entries(caller: Caller, memo_id: str, limit: int) -> list[Entry]:
    """Return the chain's latest entries, or only those about one memo if an id is given.

    An erased memo's entries are still there, since they hold no text.
    """
    search.check_limit(limit)
    if memo_id and not as_id(memo_id):
        raise Refused("That is not a memo's id. Search for the memo, or leave the id out.")
    return caller.store.audit.entries(caller.namespace, as_id(memo_id) or "", limit)


def accept(caller: Caller) -> None:
    """Accept a store that does not match its chain. The chain records that, and goes on from it."""
    with caller.store.writing():
        if caller.store.audit.faults():
            caller.store.audit.seal_all(ACCEPT, caller.origin)
