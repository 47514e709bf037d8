"""The last step of every write: a screened memo goes into the store and its full-text index."""

from memokeep.actions.caller import Caller
from memokeep.actions.write.build import fingerprint, tombstone_hash
from memokeep.memo import TURNS_AND_NOTES, Draft, Memo
from memokeep.store import Store, derived
from memokeep.store.index import Span
from memokeep.text import overlap, words
from memokeep.text.fingerprints import tombstone_of_conversation, tombstone_of_text
from memokeep.text.passages import passages

_PAGE = 500


def insert(caller: Caller, memo: Memo) -> None:
    """Add screened text and its full-text rows. Vectors follow, so no write awaits a model."""
    caller.store.memos.add(memo, fingerprint(memo))
    index_memo(caller.store, memo)
    if memo.triggers:
        from memokeep.actions import trigger_index

        trigger_index.publish(caller, memo)


def index_memo(store: Store, memo: Memo) -> None:
    about = words.terms(" ".join([memo.context, *memo.tags]))
    for start, stop in passages(memo.content):
        terms = words.terms(memo.content[start:stop])
        span, is_standing = Span(memo.id, start, stop), memo.type not in TURNS_AND_NOTES
        store.index.add(span, terms if start else terms + about, is_standing=is_standing)


def index_missing(store: Store) -> None:
    """Call inside a write."""
    ids = derived.unindexed(store)
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        for memo in map(store.memos.get(page).__getitem__, page):
            index_memo(store, memo)


def is_erased(store: Store, namespace: str, memo: Memo | Draft, since: int = 0) -> bool:
    """With `since`, an earlier erasure does not count: the text has been said anew."""
    return store.erasures.any() and store.erasures.holds(
        namespace, memo.id or "", *tombstone_hashes(memo), since=since
    )


def tombstone_hashes(memo: Memo | Draft) -> list[str]:
    """History also has the mark of its conversation, and of any memo that it may quote."""
    marks = [tombstone_hash(memo)]
    if memo.type in TURNS_AND_NOTES:
        marks += map(tombstone_of_text, overlap.quotable(memo.content))
        marks.append(tombstone_of_conversation(str(memo.metadata.get("sessionId"))))
    return marks
