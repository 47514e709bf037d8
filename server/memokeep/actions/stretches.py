"""Erasing stretches of the journal."""

from typing import NamedTuple

from memokeep.actions import copies, exchange, spool
from memokeep.actions.caller import Caller
from memokeep.actions.conversations import the_one
from memokeep.actions.drafting import mark_of
from memokeep.actions.erase import Erasure, destroy, restore_replaced, scrubbed
from memokeep.errors import Refused
from memokeep.memo import Filter, new_id
from memokeep.rules.sameness import conversation_mark, turn_mark


class Stretch(NamedTuple):
    marks: dict[str, str]  # The erasure mark of each turn, by its id.
    conversations: set[str]
    first: int
    last: int
    is_whole: bool  # Its conversations go entirely, with what only their transcripts have.
    learned: dict[str, str]  # Likewise for the memos that the reader quoted from these turns.


def chosen(caller: Caller, wanted: Filter, name: str) -> Stretch:
    """The turns that erasing would destroy."""
    rows = caller.store.history.every_turn(name.encode(errors="replace").decode(), wanted)
    if name:
        meant = the_one(name, {conversation for *_, conversation in rows})
        rows = [row for row in rows if row[-1] == meant]
    if not rows:
        raise Refused("No turn matches. `memokeep journal list` shows what there is.")
    ids, texts, times, conversations = zip(*rows, strict=True)
    marks = dict(zip(ids, map(turn_mark, texts, conversations), strict=True))
    is_whole = wanted.since is None and wanted.until is None
    said_at = set(zip(conversations, times, strict=True))
    quoted = copies.quoted_from(caller.store, caller.namespace, marks, said_at)
    learned = {memo.id: mark_of(memo) for memo in quoted}
    return Stretch(marks, set(conversations), min(times), max(times), is_whole, learned)


def erase(caller: Caller, doomed: Stretch) -> Erasure:
    """The door must have the person's approval."""
    spool.drain(caller)
    for conversation in doomed.conversations:
        exchange.drop_edits(caller.home, conversation)
    whole = doomed.conversations if doomed.is_whole else ()
    with caller.store.writing():
        conversations = {new_id(): conversation_mark(each) for each in whole}
        restore_replaced(caller, list(doomed.learned))
        destroy(caller, doomed.marks | doomed.learned | conversations)
    return scrubbed(caller, [])._replace(ids=list(doomed.marks))
