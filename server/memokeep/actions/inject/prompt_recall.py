"""Choosing the memos to inject beside a prompt: usually none, and never the same one twice."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import CORRECTABLE
from memokeep.rules import subjects
from memokeep.search import relevance
from memokeep.search.query import Query
from memokeep.text import excerpts

if TYPE_CHECKING:
    from memokeep.actions.inject.client_files import ClientFiles

MEMO_TOKENS = 200


class Recall(NamedTuple):
    """The memos that bear on a prompt."""

    lines: dict[str, str]  # By id, for those that its conversation lacks.
    relevant_ids: Sequence[str] = ()  # Also of those that it has been shown.


def offer(
    caller: Caller,
    typed: str,
    excluded_ids: Sequence[str] = (),
    get_client_files: "Callable[[], ClientFiles] | None" = None,
) -> Recall:
    """Return the few memos that are relevant to a prompt.

    `get_client_files` is called only if there is a match, since most prompts have none.
    """
    text = excerpts.gist(typed)
    if not text:
        return Recall({})
    filters = caller.here._replace(types=CORRECTABLE, injectable=True)
    ranking = caller.find(caller.store, Query(text, filters, relevance.CONSULTED))
    # Relevance is judged before repeats are dropped, so that asking again finds no weaker memos.
    matches = relevance.worth_offering(ranking.matches, subjects.weight(subjects.subject_of(text)))
    if not matches:
        return Recall({})
    from memokeep.actions.read import search  # Late, since most prompts end above.
    from memokeep.actions.read.context_pack import format_hit

    shown = {*excluded_ids, *caller.store.injections.shown(caller.origin.conversation)}
    unshown = [match for match in matches if match.span.memo not in shown]
    # A hit brings the memos that it conflicts with, and those may have been shown too.
    hits = search.build_hits(caller, unshown, filters, relevance.OFFERED)
    hits = [hit for hit in hits if hit.memo.id not in shown]
    if get_client_files:
        client_files = get_client_files()
        hits = [hit for hit in hits if not client_files.line_with(hit.memo)]
    lines = {
        hit.memo.id: format_hit(hit._replace(replaced=()), MEMO_TOKENS, text)
        for hit in hits[: relevance.OFFERED]
    }
    return Recall(lines, [match.span.memo for match in matches])


def mark_shown(caller: Caller, known: Sequence[str], offered: Sequence[str]) -> None:
    """Record that the conversation was offered some memos, and has no need of some others."""
    conversation_id = caller.origin.conversation
    if conversation_id and (known or offered):
        now = clock.now()
        with caller.store.writing(durable=False):
            caller.store.injections.mark_shown(conversation_id, [*known, *offered], now)
            caller.note_injected(offered, "prompt")
