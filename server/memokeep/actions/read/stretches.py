"""Loading the stretch of talk that a turn is part of, less what was forgotten or replaced."""

from collections.abc import Sequence
from itertools import islice

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import ordering
from memokeep.actions.read.project_words import ProjectWords
from memokeep.memo import Filter, Memo
from memokeep.rules.subjects import conclusion, stretches, subject_of
from memokeep.rules.subjects.conclusion import Quote
from memokeep.rules.subjects.stretches import Exchange, Stretch

_TURNS_BEFORE, _TURNS_AFTER = 12, 24
_CONCLUSIONS, _CONCLUSION_CHARS = 3, 1200  # In one search. Each after the first gets half of that.


def stretch_of(caller: Caller, memo: Memo, filters: Filter) -> Stretch:
    """Return the stretch that a turn is in. Any other memo is a stretch by itself."""
    if not memo.conversation:
        return Stretch([Exchange([memo])])
    around = caller.store.turns.around(memo, filters, clock.now(), _TURNS_AFTER)
    around = around[max(around.index(memo) - _TURNS_BEFORE, 0) :]
    return next(each for each in stretches.split(around) if memo in each.turns)


def whole_stretch(caller: Caller, memo: Memo) -> list[Memo]:
    """Return the turns of a turn's stretch, less any that repeat an outdated memo.

    The list is empty if the memo is not part of a conversation.
    """
    if not memo.conversation:
        return []
    turns = stretch_of(caller, memo, caller.here._replace(project=None, archived=True)).turns
    memos = ordering.memos_near(caller, memo.content)
    return [turn for turn in turns if turn is memo or not memos.brings_back(turn.content)]


def conclusions(
    caller: Caller, turns: Sequence[Memo], query: str, filters: Filter
) -> dict[str, list[Quote]]:
    """Return how the first few stretches of some turns ended, by the first turn that is in each.

    It leaves out a conclusion that repeats an outdated memo.
    """
    asked, seen = subject_of(query), set[str]()
    found, words = {}, ProjectWords(caller)
    unseen = (turn for turn in turns if turn.id not in seen)
    for rank, turn in enumerate(islice(unseen, _CONCLUSIONS)):
        stretch = stretch_of(caller, turn, filters._replace(types=(), tags=(), source=None))
        seen.update(each.id for each in stretch.turns)
        ending = conclusion.last_turns(stretch, turn, asked, words.weight)
        if later := ending[ending.index(turn) + 1 :]:
            budget = _CONCLUSION_CHARS // 2 if rank else _CONCLUSION_CHARS
            found[turn.id] = conclusion.quotes(later, later[-1], asked, budget)
    if not found:
        return {}
    memos = ordering.memos_near(caller, query)
    return {
        turn_id: quotes
        for turn_id, quotes in found.items()
        if not any(memos.brings_back(each.turn.content) for each in quotes)
    }
