"""The last step of every write: a screened memo goes into the store and its full-text index."""

from memokeep.actions.caller import Caller
from memokeep.actions.drafting import fingerprint
from memokeep.memo import HISTORY, Memo
from memokeep.rules import words
from memokeep.rules.passages import passages
from memokeep.store import Store, derived
from memokeep.store.index import Span

_PAGE = 500


def insert(caller: Caller, memo: Memo) -> None:
    """Add screened text and its full-text rows. Vectors follow, so no write awaits a model."""
    caller.store.memos.add(memo, fingerprint(memo))
    index(caller.store, memo)
    if memo.triggers:
        from memokeep.actions import triggers

        triggers.publish(caller, memo)


def index(store: Store, memo: Memo) -> None:
    about = words.terms(" ".join([memo.context, *memo.tags]))
    for start, stop in passages(memo.content):
        terms = words.terms(memo.content[start:stop])
        span, is_standing = Span(memo.id, start, stop), memo.type not in HISTORY
        store.index.add(span, terms if start else terms + about, is_standing=is_standing)


def index_the_rest(store: Store) -> None:
    """Call inside a write."""
    ids = derived.unindexed(store)
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        for memo in map(store.memos.get(page).__getitem__, page):
            index(store, memo)
