"""Deciding whether history may be quoted, given the memos that were forgotten or replaced."""

from collections.abc import Iterable, Sequence

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import STANDING, Memo
from memokeep.rules.subjects.stretches import is_reply
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.text import excerpts, overlap

_LATEST_CHECKED, _FORGOTTEN_CHECKED, _NEAREST_CHECKED = 100, 50, 8
_TURNS_SEARCHED_BY = 3


class KnownMemos:
    """Some memos in any status, which a text may repeat."""

    def __init__(self, memos: Iterable[Memo]) -> None:
        by_id, now = {memo.id: memo for memo in memos}, clock.now()
        self._current = {key: memo for key, memo in by_id.items() if memo.is_current(now)}
        self._outdated = [memo for key, memo in by_id.items() if key not in self._current]

    def brings_back(self, text: str) -> bool:
        """Tell whether a text repeats an outdated memo, and not also what took its place."""
        return any(
            overlap.repeats(text, old.content)
            and not any(overlap.repeats(text, new.content) for new in self._in_place_of(old))
            for old in self._outdated
        )

    def covers(self, text: str) -> bool:
        """Tell whether a text says little more than one of the current memos."""
        return any(overlap.adds_nothing(text, memo.content) for memo in self._current.values())

    def _in_place_of(self, old: Memo) -> list[Memo]:
        """List the current memos that replaced one, or that say the same again."""
        return [
            memo
            for memo in self._current.values()
            if memo.id == old.state.replaced_by or overlap.quotes(memo.content, old.content)
        ]


def lately_changed(caller: Caller) -> KnownMemos:
    """Return the memos that changed last, which takes no search."""
    return KnownMemos(_latest(caller))


def memos_near(caller: Caller, history: Sequence[Memo]) -> KnownMemos:
    """Return the memos that changed last, and those that share most words with some history.

    A repeat is found by its words, so the search needs no model, and sends the text nowhere.
    """
    filters = caller.here._replace(types=STANDING, retired=True)
    ids = []
    for turn in history[-_TURNS_SEARCHED_BY:]:
        query = Query(excerpts.essentials(turn.content), filters, _NEAREST_CHECKED)
        ids += [match.span.memo for match in keyword.find(caller.store, query).matches]
    return KnownMemos([*caller.store.memos.get(ids).values(), *_latest(caller)])


def recently_forgotten(caller: Caller) -> list[Memo]:
    """Return the memos that the person has lately forgotten, whose words no turn should show."""
    return caller.store.memos.forgotten(caller.here, clock.now(), _FORGOTTEN_CHECKED)


def without_orphans(caller: Caller, turns: Sequence[Memo]) -> list[Memo]:
    """Drop each live reply whose prompt may have been erased, since it would retell that."""
    if not (turns and caller.store.erasures.any_since(turns[0].said_at)):
        return list(turns)
    return [
        turn
        for before, turn in zip([None, *turns], turns, strict=False)
        if not (is_reply(turn) and turn.origin.door == "hook" and (not before or is_reply(before)))
    ]


def _latest(caller: Caller) -> list[Memo]:
    changed = caller.store.memos.lately_changed(caller.here, clock.now(), _LATEST_CHECKED)
    return [*changed, *recently_forgotten(caller)]
