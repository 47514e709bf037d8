"""What a prompt is offered unasked: usually nothing, and never a memo twice."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import CORRECTABLE
from memokeep.rules import gist
from memokeep.search import relevance
from memokeep.search.query import Query

if TYPE_CHECKING:
    from memokeep.actions.inject.loaded import Loaded

_OFFERED_TOKENS = 200


def offer(
    caller: Caller,
    typed: str,
    besides: Sequence[str] = (),
    loaded: "Callable[[], Loaded] | None" = None,
) -> dict[str, str]:
    """Word, by id, the few memos that bear on a prompt and that its conversation does not have."""
    text = gist.gist(typed)
    if not text:
        return {}
    query = Query(text, caller.here._replace(types=CORRECTABLE, unbidden=True), relevance.CONSULTED)
    # The bar comes before the check for repeats, so that asking again does not dredge deeper.
    matches = relevance.worth_offering(caller.find(caller.store, query).matches)
    if not matches:
        return {}
    from memokeep.actions import recall  # Late, since most prompts end above.
    from memokeep.actions.pack import line_of

    shown = {*besides, *caller.store.showings.shown(caller.origin.conversation)}
    fresh = recall.hits(
        caller, [match for match in matches if match.span.memo not in shown], query.wanted
    )
    known = loaded() if loaded else None
    fresh = [
        hit
        for hit in fresh
        if hit.memo.id not in shown and not (known and known.line_with(hit.memo))
    ][: relevance.OFFERED]
    return {hit.memo.id: line_of(hit._replace(replaced=()), _OFFERED_TOKENS, text) for hit in fresh}


def mark_shown(caller: Caller, stored: Sequence[str], offered: Sequence[str]) -> None:
    if (stored or offered) and caller.origin.conversation:
        talk, now = caller.origin.conversation, clock.now()
        with caller.store.writing(durable=False):
            caller.store.showings.mark_shown(talk, [*stored, *offered], now)
            caller.note_injected(offered, "prompt")
