"""Finding how the talk ended that a search's turns are part of."""

from collections.abc import Sequence
from itertools import islice

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import outdated
from memokeep.actions.read.past_search import PastSearch
from memokeep.memo import Memo, MemoType
from memokeep.rules.subjects import conclusion, subject_of
from memokeep.rules.subjects.conclusion import Quote
from memokeep.search.query import Query

_STRETCHES = 3
_FIRST_CHARS, _OTHER_CHARS = 1200, 600


def of_turns(caller: Caller, turns: Sequence[Memo], query: Query) -> dict[str, list[Quote]]:
    """Return the last turns of the first few stretches, by the id of the first turn in each.

    If the first stretch was taken up again, they are those of the later talk. A conclusion that
    repeats an outdated memo is left out.
    """
    filters = query.filters._replace(types=(MemoType.TURN,), tags=(), source=None)
    search = PastSearch(caller, subject_of(query.text), filters, in_view_after=clock.now())
    seen: set[str] = set()
    found = {}
    for turn in islice((turn for turn in turns if turn.id not in seen), _STRETCHES):
        is_first = not seen
        past = search.read(turn)
        latest = search.latest_on_subject(past) if is_first and filters.project else past
        seen.update(each.id for each in (*past.stretch.turns, *latest.stretch.turns))
        if later := latest.ending if latest.earlier else past.ending[past.ending.index(turn) + 1 :]:
            budget = _FIRST_CHARS if is_first else _OTHER_CHARS
            found[turn.id] = conclusion.quotes(later, later[-1], search.asked, budget)
        if search.has_read_enough:
            break
    if not found:
        return {}
    memos = outdated.memos_near(caller, [quotes[-1].turn for quotes in found.values()])
    return {
        turn_id: quotes
        for turn_id, quotes in found.items()
        if not any(memos.brings_back(each.turn.content) for each in quotes)
    }
