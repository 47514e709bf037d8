"""Loading the stretch of talk that a turn is part of."""

from collections.abc import Callable, Iterable, Iterator

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import outdated
from memokeep.memo import Filter, Memo
from memokeep.rules.subjects import stretches
from memokeep.rules.subjects.stretches import Exchange, Stretch, is_reply

_TURNS_BEFORE, _TURNS_AFTER = 12, 24
# Room for that many short turns, or for two and five exchanges whose replies fill a page each.
_CHARS_BEFORE, _CHARS_AFTER = 6_000, 14_000


def stretch_of(caller: Caller, memo: Memo, filters: Filter) -> Stretch:
    """Return the stretch that a turn is in. Any other memo is a stretch by itself."""
    around = []
    if memo.conversation:
        around = caller.store.turns.around(memo, filters, clock.now(), _TURNS_BEFORE, _TURNS_AFTER)
        at = around.index(memo)
        earlier = list(_within(reversed(around[:at]), _CHARS_BEFORE, is_reply))
        around = [*reversed(earlier), memo, *_within(around[at + 1 :], _CHARS_AFTER, _is_prompt)]
    turns = outdated.without_orphans(caller, around)
    return stretches.around(memo, turns) if memo in turns else Stretch([Exchange([memo])])


def _within(
    turns: Iterable[Memo], chars: int, is_next_exchange: Callable[[Memo], bool]
) -> Iterator[Memo]:
    """Yield turns until they have some characters, and then up to the end of that exchange."""
    for turn in turns:
        if chars <= 0 and is_next_exchange(turn):
            return
        chars -= len(turn.content)
        yield turn


def _is_prompt(turn: Memo) -> bool:
    return not is_reply(turn)


def whole_stretch(caller: Caller, memo: Memo) -> list[Memo]:
    """Return the turns of a turn's stretch, less any that repeat an outdated memo.

    The list is empty if the memo is not part of a conversation.
    """
    if not memo.conversation:
        return []
    turns = stretch_of(caller, memo, caller.here._replace(project=None, archived=True)).turns
    memos = outdated.memos_near(caller, turns)
    return [turn for turn in turns if turn is memo or not memos.brings_back(turn.content)]
