"""Deciding whether history may be quoted, given the memos that were forgotten or replaced."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import STANDING, Memo
from memokeep.rules.subjects.stretches import is_reply
from memokeep.search.query import Query
from memokeep.text import excerpts, overlap

_LATEST_CHECKED, _FORGOTTEN_CHECKED, _NEAREST_CHECKED = 100, 50, 8
_TURNS_SEARCHED_BY = 3


class KnownMemos:
    """The memos that changed last and some others, in any status, which a text may repeat."""

    def __init__(self, caller: Caller, others: Iterable[Memo] = ()) -> None:
        self._caller, self._others, self._now = caller, list(others), clock.now()

    @cached_property
    def _outdated(self) -> list[Memo]:
        found = [*self._others, *self._latest(retired_only=True), *recently_forgotten(self._caller)]
        return list({memo.id: memo for memo in found if not memo.is_current(self._now)}.values())

    @cached_property
    def _current(self) -> dict[str, Memo]:
        found = [*self._others, *self._latest(retired_only=False)]
        return {memo.id: memo for memo in found if memo.is_current(self._now)}

    def _latest(self, *, retired_only: bool) -> list[Memo]:
        memos, here = self._caller.store.memos, self._caller.here
        return memos.lately_changed(here, self._now, _LATEST_CHECKED, retired_only=retired_only)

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
    return KnownMemos(caller)


def memos_near(caller: Caller, history: Sequence[Memo]) -> KnownMemos:
    """Return the memos that changed last, and those that share most words with some history.

    A repeat is found by its words, so the search needs no model, and sends the text nowhere.
    """
    filters = caller.here._replace(types=STANDING, retired=True)
    ids = []
    for turn in history[-_TURNS_SEARCHED_BY:]:
        text = excerpts.essentials(turn.content)
        query = Query(text, filters, _NEAREST_CHECKED, is_by_keyword=True)
        ids += [match.span.memo for match in caller.find(caller.store, query).matches]
    return KnownMemos(caller, caller.store.memos.get(ids).values())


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
