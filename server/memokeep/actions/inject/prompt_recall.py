"""What a prompt is offered unasked: usually nothing, and never a memo twice."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import CORRECTABLE
from memokeep.search import relevance
from memokeep.search.query import Query
from memokeep.text import excerpts

if TYPE_CHECKING:
    from memokeep.actions.inject.client_files import ClientFiles

_OFFERED_TOKENS = 200


def offer(
    caller: Caller,
    typed: str,
    besides: Sequence[str] = (),
    loaded: "Callable[[], ClientFiles] | None" = None,
) -> dict[str, str]:
    """Word, by id, the few memos that bear on a prompt and that its conversation does not have."""
    text = excerpts.gist(typed)
    if not text:
        return {}
    query = Query(
        text, caller.here._replace(types=CORRECTABLE, injectable=True), relevance.CONSULTED
    )
    # The bar comes before the check for repeats, so that asking again does not dredge deeper.
    matches = relevance.worth_offering(caller.find(caller.store, query).matches)
    if not matches:
        return {}
    from memokeep.actions.read import search  # Late, since most prompts end above.
    from memokeep.actions.read.context_pack import format_hit

    shown = {*besides, *caller.store.injections.shown(caller.origin.conversation)}
    fresh = search.build_hits(
        caller, [match for match in matches if match.span.memo not in shown], query.filters
    )
    known = loaded() if loaded else None
    fresh = [
        hit
        for hit in fresh
        if hit.memo.id not in shown and not (known and known.line_with(hit.memo))
    ][: relevance.OFFERED]
    return {
        hit.memo.id: format_hit(hit._replace(replaced=()), _OFFERED_TOKENS, text) for hit in fresh
    }


def mark_shown(caller: Caller, stored: Sequence[str], offered: Sequence[str]) -> None:
    if (stored or offered) and caller.origin.conversation:
        conversation_id, now = caller.origin.conversation, clock.now()
        with caller.store.writing(durable=False):
            caller.store.injections.mark_shown(conversation_id, [*stored, *offered], now)
            caller.note_injected(offered, "prompt")
