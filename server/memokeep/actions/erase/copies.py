"""Everything in a store that says what a memo says, and destroying it."""

from collections.abc import Container, Iterable, Iterator, Mapping

from memokeep import clock
from memokeep.actions.write.build import fingerprint
from memokeep.memo import READER, STANDING, Change, Filter, Memo
from memokeep.store import Store
from memokeep.store.erasures import Tombstone
from memokeep.store.memos import Scope
from memokeep.text import overlap


def find_copies(store: Store, memo: Memo, after: int = 0) -> list[Memo]:
    """Every version, and the copies of their text. History is read from a revision on."""
    versions = store.memos.lineage(memo.id)
    retired = [
        duplicate
        for duplicate in duplicates_of(store, versions)
        if not duplicate.is_current(clock.now())
    ]
    said = [each for each in versions if each.type in STANDING]
    echoes = [found for each in said for found in _echoes(store, each, after)]
    said_at = {(memo.conversation, memo.said_at)}
    quotes = quoted_from(store, memo.namespace, {memo.id}, said_at) if memo.conversation else []
    return list({each.id: each for each in (*retired, *versions, *echoes, *quotes)}.values())


def quoted_from(
    store: Store, namespace: str, turn_ids: Container[str], times: Container[tuple[str, int]]
) -> list[Memo]:
    """Find the memos that the reader quoted from some turns.

    `times` has each turn's conversation and time, which outlast its id when a part is erased.
    """
    return [
        memo
        for memo in store.readings.learned(Filter.everything(namespace), clock.now(), 0)
        if memo.origin.door == READER
        and (
            str(memo.metadata.get("turn")) in turn_ids
            or (memo.origin.conversation, memo.said_at) in times
        )
    ]


def duplicates_of(store: Store, memos: Iterable[Memo]) -> Iterator[Memo]:
    """The memos anywhere that say the same as one of these."""
    for memo in memos:
        anywhere = Filter.everything(memo.namespace)
        yield from store.memos.duplicates(fingerprint(memo), anywhere, clock.now())


def delete_rows(store: Store, change: Change, scope: Scope, marks: Mapping[str, str]) -> None:
    """Leave only these marks of the memos with these ids. Call inside a write, then scrub."""
    namespace = scope[0]
    store.memos.record(change, [], scope, change.origin)
    store.audit.append(change.action, change.origin, namespace, marks, change.id)
    store.index.remove(list(marks))
    store.erasures.delete(list(marks), change.id)
    store.erasures.add(Tombstone(key, namespace, marks[key], change.id, change.at) for key in marks)


def _echoes(store: Store, memo: Memo, after: int) -> list[Memo]:
    """The history that says it too, and its summaries and links."""
    holding = store.turns.holding(memo.namespace, *overlap.pieces(memo.content), after)
    return [
        *(each for each in holding if _is_echo(each, memo)),
        *_partial_echoes(store, memo),
        *store.notes.citing(memo.namespace, memo.id),
    ]


def _partial_echoes(store: Store, memo: Memo) -> list[Memo]:
    """Where a memo was said, a turn that repeats even one of its sentences."""
    parts = list(filter(overlap.is_distinctive, overlap.sentences(memo.content)))
    if not (memo.origin.conversation and parts) or parts == [memo.content]:
        return []
    anywhere = Filter.everything(memo.namespace)
    turns = store.turns.of(memo.origin.conversation, anywhere, clock.now())
    return [turn for turn in turns if any(overlap.repeats(turn.content, part) for part in parts)]


def _is_echo(said: Memo, memo: Memo) -> bool:
    """A few common words turn up by chance, so they count only near where the memo was said."""
    is_near = memo.state.project in (None, said.state.project)
    if not overlap.is_distinctive(memo.content):
        if said.conversation and said.conversation == memo.origin.conversation:
            return overlap.quotes(said.content, memo.content)
        return (
            is_near and bool(said.conversation) and overlap.adds_nothing(said.content, memo.content)
        )
    loosely = is_near and said.conversation
    return (overlap.repeats if loosely else overlap.quotes)(said.content, memo.content)
