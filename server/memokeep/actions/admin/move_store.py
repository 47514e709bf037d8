"""Copying a whole store to another database: to move there, or for a dry run."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from memokeep.actions.caller import Caller
from memokeep.actions.erase import scrub
from memokeep.errors import Refused
from memokeep.settings import is_url, save_choice, without_password
from memokeep.store import Store, copying


def move(caller: Caller, destination: str) -> int:
    """Copy the store to a file or a PostgreSQL URL, and return how many versions it holds.

    The home then uses the new store, and the old one is left as it is.
    """
    source = caller.store
    with Store(destination) as target:
        if target.describe() == source.describe():
            raise Refused("That is the store in use. Name the one to move to.")
        with source.writing(), target.writing():
            # What an earlier move left behind may be overwritten, if it has not changed since.
            audit_entries, _, _ = target.audit.latest()
            if audit_entries and not source.audit.continues(target.audit):
                raise Refused(
                    f"The store there ({target.describe()}) has changes of its own. Move to an "
                    "empty one, or merge the two by exporting one and importing it."
                )
            tombstones = target.erasures.all()
            had_memos = target.memos.total() > 0
            caller.audit("move the store")
            copying.move(source, target)
            target.erasures.add(tombstones)
            if target.audit.faults() != source.audit.faults():
                raise Refused("The copy does not match, and was undone. Run `memokeep doctor`.")
        url = without_password(destination) if is_url(destination) else None
        save_choice(caller.home, "database_url", url)
        if had_memos and target.erasures.any():
            scrub.scrub(target, caller.home)
        return target.memos.total()


@contextmanager
def dry_run(caller: Caller) -> Iterator[Caller]:
    """Yield a caller that works on a temporary copy of the store, so its changes are discarded."""
    with tempfile.TemporaryDirectory() as home, Store(os.path.join(home, "copy.db")) as copy:
        with caller.store.reading(), copy.writing(durable=False):
            copying.move(caller.store, copy, with_vectors=False)
        yield caller._replace(store=copy, home=home)
