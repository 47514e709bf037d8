"""Finding everything in a store that says what a memo says, and deleting it."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.edit import exchanges
from memokeep.actions.write.build import fingerprint
from memokeep.memo import READER, STANDING, Change, Filter, Memo
from memokeep.store import Store
from memokeep.store.erasures import Tombstone
from memokeep.store.memos import Scope
from memokeep.text import overlap


class Copies(NamedTuple):
    """All that erasing a memo destroys."""

    memos: list[Memo]
    replies: set[str]  # The ids of those that are there because they answer where it was said.
    remnants: dict[str, str]  # By a turn's id, its sentences about other things, which are kept.
    revision: int  # How far the store had got.
    basis: tuple[int, tuple[str, ...]]  # The index's generation, and the ids of the versions.


def find_copies(store: Store, memo: Memo, earlier: Copies | None = None) -> Copies:
    """Find every version of a memo, every copy of their text, and the replies to where it was said.

    With an `earlier` result for the memo, it reads only the turns and notes written since.
    """
    position, versions = store.index.position(), store.memos.lineage(memo.id)
    basis = (position.generation, tuple(each.id for each in versions))
    after, known = 0, []
    if earlier:
        ids = [each.id for each in earlier.memos if each.id not in earlier.replies]
        present = store.memos.get(ids)
        known = [present[key] for key in ids if key in present]
        # A new version has other words, and a restore takes the revisions back.
        after = earlier.revision if earlier.basis == basis else 0
    retired = [each for each in duplicates_of(store, versions) if not each.is_current(clock.now())]
    statements = [each for each in versions if each.type in STANDING]
    repetitions = [*known, *(r for each in statements for r in _repetitions(store, each, after))]
    said_at = {(memo.conversation, memo.said_at)}
    quotes = quoted_from(store, memo.namespace, {memo.id}, said_at) if memo.conversation else []
    prompts, replies = exchanges.find(store, [*retired, *versions], repetitions)
    texts = [] if memo.conversation else [each.content for each in statements]
    # A prompt may have led to the memo, as "yes, always" does, and hold none of its words.
    telling = [t for t in prompts if overlap.is_about(t.content, texts)]
    found = (*retired, *versions, *repetitions, *telling, *replies, *quotes)
    memos, whole = {each.id: each for each in found}, {reply.id for reply in replies}
    rests = {
        key: overlap.redact(turn.content, texts)
        for key, turn in memos.items()
        if texts and turn.conversation and key not in whole
    }
    kept = {key: rest for key, rest in rests.items() if rest and not _quotes_any(rest, replies)}
    return Copies(list(memos.values()), whole, kept, position.revision, basis)


def _quotes_any(text: str, replies: Iterable[Memo]) -> bool:
    """Tell whether a text quotes how a reply begins, as an agent that shows a preview does."""
    openings = (each for reply in replies for each in overlap.sentences(reply.content)[:3])
    return any(overlap.is_distinctive(each) and overlap.quotes(text, each) for each in openings)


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
    """Yield the memos of any project that say the same as one of these."""
    for memo in memos:
        anywhere = Filter.everything(memo.namespace)
        yield from store.memos.duplicates(fingerprint(memo), anywhere, clock.now())


def delete_rows(store: Store, change: Change, scope: Scope, tombstones: Mapping[str, str]) -> None:
    """Delete memos, and leave only their tombstones, which are given by memo id.

    Call it inside a write, and scrub afterwards.
    """
    namespace = scope[0]
    store.memos.record(change, [], scope, change.origin)
    store.audit.append(change.action, change.origin, namespace, tombstones, change.id)
    store.index.remove(list(tombstones))
    store.erasures.delete(list(tombstones), change.id)
    store.erasures.add(
        Tombstone(key, namespace, tombstones[key], change.id, change.at) for key in tombstones
    )


def _repetitions(store: Store, memo: Memo, after: int) -> list[Memo]:
    """Find the turns and notes that repeat a memo, and the summaries and links that cite it."""
    candidates = store.turns.containing(memo.namespace, *overlap.pieces(memo.content), after)
    return [
        *_repeating(candidates, memo),
        *_partial_repetitions(store, memo),
        *store.notes.citing(memo.namespace, memo.id),
    ]


def _partial_repetitions(store: Store, memo: Memo) -> list[Memo]:
    """Find the turns of a memo's own conversation that repeat even one of its sentences."""
    parts = list(filter(overlap.is_distinctive, overlap.sentences(memo.content)))
    if not (memo.origin.conversation and parts) or parts == [memo.content]:
        return []
    anywhere = Filter.everything(memo.namespace)
    turns = store.turns.of(memo.origin.conversation, anywhere, clock.now())
    return [turn for turn in turns if any(overlap.repeats(turn.content, part) for part in parts)]


def _repeating(candidates: Iterable[Memo], memo: Memo) -> Iterator[Memo]:
    """Yield the turns and notes that say what a memo says.

    The nearer one is to where the memo was said, the looser a match counts. A few common words turn
    up anywhere by chance.
    """
    statement, is_distinctive = memo.content, overlap.is_distinctive(memo.content)
    pieces, at_least = overlap.pieces(statement)
    for each in candidates:
        text, conversation = each.content, each.conversation
        is_nearby_turn = bool(conversation) and memo.was_said_near(each)
        is_own = bool(conversation) and conversation == memo.origin.conversation
        # There are thousands, so substrings rule out what they can before any terms are found.
        may_quote = (is_own or is_distinctive) and _holds(text, pieces, len(pieces))
        if may_quote and overlap.quotes(text, statement):
            yield each
        elif is_nearby_turn:
            parts = [text]
            if is_distinctive:
                parts = overlap.split_sentences(text)
                parts = [part for part in parts if _holds(part, pieces, at_least)]
            if any(overlap.says(part, statement) for part in parts):
                yield each


def _holds(text: str, pieces: Sequence[str], at_least: int) -> bool:
    """Tell whether a text has at least some of the lower-case pieces, in any case."""
    return sum(map(text.casefold().__contains__, pieces)) >= at_least
