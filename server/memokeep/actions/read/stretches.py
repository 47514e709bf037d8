"""Loading the stretch of talk that a turn is part of."""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import outdated
from memokeep.memo import Filter, Memo
from memokeep.rules.subjects import stretches
from memokeep.rules.subjects.stretches import Exchange, Stretch

_TURNS_BEFORE, _TURNS_AFTER = 12, 24


def stretch_of(caller: Caller, memo: Memo, filters: Filter) -> Stretch:
    """Return the stretch that a turn is in. Any other memo is a stretch by itself."""
    around = []
    if memo.conversation:
        around = caller.store.turns.around(memo, filters, clock.now(), _TURNS_AFTER)
        around = around[max(around.index(memo) - _TURNS_BEFORE, 0) :]
    found = stretches.split(outdated.without_orphans(caller, around))
    return next((each for each in found if memo in each.turns), Stretch([Exchange([memo])]))


def whole_stretch(caller: Caller, memo: Memo) -> list[Memo]:
    """Return the turns of a turn's stretch, less any that repeat an outdated memo.

    The list is empty if the memo is not part of a conversation.
    """
    if not memo.conversation:
        return []
    turns = stretch_of(caller, memo, caller.here._replace(project=None, archived=True)).turns
    memos = outdated.memos_near(caller, turns)
    return [turn for turn in turns if turn is memo or not memos.brings_back(turn.content)]
