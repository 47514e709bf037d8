"""Erasing a memo, or a part of the journal, for good."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep.actions import errorlog, spool, team_files
from memokeep.actions.caller import Caller
from memokeep.actions.erase import copies, paraphrases, scrub
from memokeep.actions.journal import session_state
from memokeep.actions.journal.conversations import resolve_id
from memokeep.actions.write import policies
from memokeep.actions.write.build import tombstone_hash
from memokeep.actions.write.insert import insert_memo
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, Action, Filter, Memo, StateChange, Status, new_id
from memokeep.store import salvage
from memokeep.text import overlap
from memokeep.text.fingerprints import tombstone_of_conversation, tombstone_of_turn

_MOST_COMPARED = 500  # When more memos are erased at once, the whole error log is deleted.


class Erasure(NamedTuple):
    """What was erased, and where its text may remain."""

    ids: list[str]
    error: str = ""  # Why the text may still be in unused bytes or in a backup.
    set_aside: Sequence[str] = ()  # Damaged stores, which are never written to.
    duplicates: Sequence[str] = ()  # Memos of their own, still in use, that say the same.
    shared: Sequence[str] = ()  # The repository's files that hold it, which are git's to change.
    paraphrases: Sequence[Memo] = ()  # Those of the preview that are still there.

    @property
    def scrubbed(self) -> bool:
        """Tell whether the text is gone from the unused bytes and the backups too."""
        return not self.error


class Preview(NamedTuple):
    """What erasing some memos would destroy, and the near paraphrases that it would leave."""

    memos: list[Memo]
    replies: list[str]  # The ids of those that go whole because they answer where it was said.
    remnants: dict[str, str]  # By a turn's id, its sentences about other things, which are kept.
    paraphrases: list[Memo]  # The text of a long one is only the part that is near.
    found: list[tuple[str, copies.Copies]]  # After each named memo's id, to spare a second search.


class TurnRange(NamedTuple):
    """The turns that an erasure of the journal would destroy."""

    tombstones: dict[str, str]  # The tombstone of each turn, by its id.
    conversations: set[str]
    first: int
    last: int
    is_whole: bool  # Its conversations go entirely, with what only their transcripts have.
    learned: dict[str, str]  # Likewise for the memos that the reader quoted from these turns.


def preview(caller: Caller, *memo_ids: str) -> Preview:
    """Work out what erasing some memos would destroy and leave. Never call it inside a write."""
    named = [caller.memo_even_if_off(memo_id) for memo_id in memo_ids]
    by_id = {memo.id: copies.find_copies(caller.store, memo) for memo in named}
    found = by_id.values()
    going = {memo.id: memo for each in found for memo in each.memos}
    whole = {memo.id for each in found for memo in each.memos if memo.id not in each.remnants}
    return Preview(
        memos=list(going.values()),
        replies=sorted({key for each in found for key in each.replies}),
        remnants={k: rest for each in found for k, rest in each.remnants.items() if k not in whole},
        paraphrases=paraphrases.find(caller, named, going),
        found=list(by_id.items()),
    )


def erase(
    caller: Caller, *memo_ids: str, offered: Sequence[Memo] = (), previewed: Preview | None = None
) -> Erasure:
    """Destroy every version of some memos, what repeats them, and the replies to that.

    The caller must have the person's approval. The result names those of the `offered` paraphrases
    that remain. The turns that were read for `previewed` are not read again.
    """
    spool.drain(caller)  # A copy may be waiting there.
    erasure = finish_erasure(caller, delete(caller, *memo_ids, previewed=previewed))
    return erasure._replace(paraphrases=[memo for memo in offered if memo.id not in erasure.ids])


def delete(caller: Caller, *memo_ids: str, previewed: Preview | None = None) -> list[Memo]:
    """Delete memos, each with its copies in one transaction. Pass the result to `finish_erasure`.

    If any id is unknown, nothing is deleted.
    """
    gone: dict[str, Memo] = {}
    named = [caller.memo_even_if_off(memo_id) for memo_id in memo_ids]
    if caller.is_in_agent_shell:  # Where nothing shows that the person has approved.
        for version in (each for memo in named for each in caller.store.memos.lineage(memo.id)):
            if version.state.status is Status.CURRENT:
                caller.require_may_alter(version)
    # Turns go first, since what a memo's erasure keeps of a turn has another id.
    for memo in sorted(named, key=lambda each: not each.conversation):
        if memo.id not in gone:
            earlier = dict(previewed.found).get(memo.id) if previewed else None
            gone |= {each.id: each for each in _delete_with_copies(caller, memo, earlier)}
    return list(gone.values())


def _delete_with_copies(caller: Caller, memo: Memo, earlier: copies.Copies | None) -> list[Memo]:
    store = caller.store
    with store.reading():  # Reading every turn takes seconds, and need not hold up any writer.
        earlier = copies.find_copies(store, memo, earlier)
    with store.writing():
        memo = caller.memo_even_if_off(memo.id)
        found = copies.find_copies(store, memo, earlier)
        read = {key for key in found.remnants if store.readings.is_read(key)}
        if memo.conversation:
            _restore_replaced(caller, [each.id for each in found.memos])
        _replace_with_tombstones(caller, {each.id: tombstone_hash(each) for each in found.memos})
        for turn in (each for each in found.memos if each.id in found.remnants):
            _keep_the_rest(caller, turn, found.remnants[turn.id], turn.id in read)
    return found.memos


def finish_erasure(caller: Caller, gone: Sequence[Memo]) -> Erasure:
    """Scrub deleted memos from the disk, and report where their text may remain."""
    error = scrub.scrub(caller.store, caller.home)
    try:
        spool.drain(caller)  # Hooks have spooled while the store was held.
    except StoreUnavailable as failure:
        error = error or str(failure)
    return Erasure(
        ids=[memo.id for memo in gone],
        error=error,
        set_aside=salvage.damaged_stores(caller.home),
        duplicates=remaining_duplicates(caller, gone),
        shared=team_files.files_holding(caller, gone),
    )


def remaining_duplicates(caller: Caller, gone: Sequence[Memo]) -> list[str]:
    """List the ids of other memos that say the same as the erased ones."""
    duplicates = copies.duplicates_of(caller.store, gone)
    return list(dict.fromkeys(each.id for each in duplicates if each.type in STANDING))


def select_turns(caller: Caller, filters: Filter, name: str) -> TurnRange:
    """Select turns to erase, by a filter and by a conversation's id or the start of it."""
    rows = caller.store.turns.every_turn(name.encode(errors="replace").decode(), filters)
    if name:
        full_id = resolve_id(name, {conversation for *_, conversation in rows})
        rows = [row for row in rows if row[-1] == full_id]
    if not rows:
        raise Refused("No turn matches. `memokeep journal list` shows what there is.")
    ids, texts, times, conversations = zip(*rows, strict=True)
    tombstones = dict(zip(ids, map(tombstone_of_turn, texts, conversations), strict=True))
    is_whole = filters.since is None and filters.until is None
    said_at = set(zip(conversations, times, strict=True))
    quoted = copies.quoted_from(caller.store, caller.namespace, tombstones, said_at)
    learned = {memo.id: tombstone_hash(memo) for memo in quoted}
    return TurnRange(tombstones, set(conversations), min(times), max(times), is_whole, learned)


def erase_turns(caller: Caller, to_erase: TurnRange) -> Erasure:
    """Destroy turns, and the memos that the reader quoted from them.

    The caller must have the person's approval.
    """
    spool.drain(caller)
    for conversation in to_erase.conversations:
        session_state.drop_edits(caller.home, conversation)
    whole = to_erase.conversations if to_erase.is_whole else ()
    with caller.store.writing():
        conversations = {new_id(): tombstone_of_conversation(each) for each in whole}
        _restore_replaced(caller, list(to_erase.learned))
        _replace_with_tombstones(caller, to_erase.tombstones | to_erase.learned | conversations)
    return finish_erasure(caller, [])._replace(ids=list(to_erase.tombstones))


def _keep_the_rest(caller: Caller, turn: Memo, rest: str, is_read: bool) -> None:
    """Store what is left of a turn once the erased sentences are taken out."""
    remnant = turn._replace(id=new_id(), content=rest)
    history = [StateChange(caller.change(Action.KEEP), remnant.state)]
    insert_memo(caller, remnant, history, policies.LIVE)
    if is_read:
        caller.store.readings.mark_read([remnant.id])


def _restore_replaced(caller: Caller, erased_ids: Sequence[str]) -> None:
    """Put back in use the memos that were replaced by quotes of the turns being erased."""
    memos, now = caller.store.memos, caller.now()
    current = {memo.id for memo in memos.get(erased_ids).values() if memo.is_current(now)}
    for old in memos.predecessors(erased_ids):
        if old.id not in erased_ids and memos.head(old.id) in current:
            state = old.state._replace(status=Status.CURRENT, replaced_by=None, valid_to=None)
            caller.set_state(
                old, Action.REVERT, state._replace(valid_from=now, spell=state.spell + 1)
            )


def _replace_with_tombstones(caller: Caller, tombstones: Mapping[str, str]) -> None:
    """Delete memos, and their text in the log and the spool. Call inside a write."""
    texts = [
        memo.content for memo in caller.store.memos.get(list(tombstones)[:_MOST_COMPARED]).values()
    ]
    texts += [json.dumps(text)[1:-1] for text in texts]

    def holds_erased_text(text: str) -> bool:
        return len(tombstones) > _MOST_COMPARED or any(
            overlap.repeats(text, each) for each in texts
        )

    # Before the commit, after which nothing would know the text.
    errorlog.redact(caller.home, holds_erased_text)
    spool.redact(caller.home, holds_erased_text)
    session_state.drop_all_failures(caller.home)
    scope = (caller.namespace, caller.project.id)
    copies.delete_rows(caller.store, caller.change(Action.ERASE), scope, tombstones)
