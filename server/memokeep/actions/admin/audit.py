"""Reading the audit chain, and accepting a store that it does not vouch for."""

from memokeep.actions.caller import Caller
from memokeep.actions.read import search
from memokeep.errors import Refused
from memokeep.memo import as_id
from memokeep.store.audit import ACCEPT, Entry


def entries(caller: Caller, memo_id: str, limit: int) -> list[Entry]:
    """The chain's latest entries. An erased memo's are still there, since they hold no text."""
    search.check_limit(limit)
    if memo_id and not as_id(memo_id):
        raise Refused("That is not a memo's id. Search for the memo, or leave the id out.")
    return caller.store.audit.entries(caller.namespace, as_id(memo_id) or "", limit)


def accept(caller: Caller) -> None:
    """Take the store as it is. The chain shows that, and is checked from here on."""
    with caller.store.writing():
        if caller.store.audit.faults():
            caller.store.audit.seal_all(ACCEPT, caller.origin)
