"""Taking a whole store to another database."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from memokeep.actions.caller import Caller
from memokeep.actions.erase import scrub
from memokeep.errors import Refused
from memokeep.settings import is_url, save_choice, without_password
from memokeep.store import Store, copying


def move(caller: Caller, place: str) -> int:
    """How many versions went. The home then uses the new store, and the old is left as it is."""
    source = caller.store
    with Store(place) as target:
        if target.describe() == source.describe():
            raise Refused("That is the store in use. Name the one to move to.")
        with source.writing(), target.writing():
            # What an earlier move left behind may be overwritten, if it has not changed since.
            if target.audit.latest()[0] and not source.audit.continues(target.audit):
                raise Refused(
                    f"The store there ({target.describe()}) has changes of its own. Move to an "
                    "empty one, or merge the two by exporting one and importing it."
                )
            erased, had_memos = target.erasures.all(), target.memos.total()
            caller.audit("move the store")
            copying.move(source, target)
            target.erasures.add(erased)
            if target.audit.faults() != source.audit.faults():
                raise Refused("The copy does not match, and was undone. Run `memokeep doctor`.")
        url = without_password(place) if is_url(place) else None
        save_choice(caller.home, "database_url", url)
        if had_memos and target.erasures.any():
            scrub.scrub(target, caller.home)
        return target.memos.total()


@contextmanager
def dry_run(caller: Caller) -> Iterator[Caller]:
    with tempfile.TemporaryDirectory() as home, Store(os.path.join(home, "copy.db")) as copy:
        with caller.store.reading(), copy.writing(durable=False):
            copying.move(caller.store, copy, with_vectors=False)
        yield caller._replace(store=copy, home=home)
