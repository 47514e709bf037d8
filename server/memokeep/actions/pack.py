"""Memos for a reader with a token budget: a context pack, and what a prompt is offered."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions import recall
from memokeep.actions.caller import Caller
from memokeep.actions.recall import Hit
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, HISTORY, STANDING, Filter, Memo, MemoType
from memokeep.rules import display, gist, lines
from memokeep.search import relevance
from memokeep.search.query import Query

SMALLEST_BUDGET = 100
_CONSIDERED = 40
_FRAME_TOKENS = 45  # The fence, its caption, and the line that counts what was left out.
_WORTH_CUTTING_TOKENS = 45
_HEADING_TOKENS = 28
_OFFERED_TOKENS = 200
_TURN_TOKENS = 250
_NEIGHBOUR_CHARS = 300
_ASIDE_CHARS = 160
_OFFERED_TYPES = tuple(kind for kind in STANDING if kind is not MemoType.REMINDER)


class Pack(NamedTuple):
    lines: list[str]
    ids: list[str]
    left_out: int
    notice: str


def pack(caller: Caller, task: str, wanted: Filter, budget: int, neighbours: int = 0) -> Pack:
    """The memos that bear on a task, best first, within `budget` tokens all told."""
    if not SMALLEST_BUDGET <= budget <= limits.PACK_TOKENS:
        raise Refused(f"Choose a budget from {SMALLEST_BUDGET} to {limits.PACK_TOKENS:,} tokens.")
    found, _, notice = recall.search(caller, Query(task, wanted, _CONSIDERED))
    relevant = [
        hit for hit in found if relevance.worth_packing(hit.match) and not _is_loaded(caller, hit)
    ]
    relevant.sort(key=lambda hit: hit.memo.type in HISTORY)  # One long turn could take it all.
    notice = notice if display.tokens(notice) <= budget // 4 else notice.partition(":")[0][:40]
    left = budget - _FRAME_TOKENS - display.tokens(notice)
    taken: dict[str, str] = {}
    listed = {hit.memo.id for hit in relevant}
    for hit in relevant:
        line = _line(hit, _TURN_TOKENS if hit.memo.conversation else budget, task)
        whole = _among(line, hit, recall.around(caller, hit.memo, neighbours), listed)
        line = whole if display.tokens(whole) < left else line
        if display.tokens(line) > left >= _WORTH_CUTTING_TOKENS:
            bare = hit._replace(memo=hit.memo._replace(context=""), replaced=())
            line = _line(bare, left - _HEADING_TOKENS, task)
        if (cost := display.tokens(line) + 1) <= left:
            taken[hit.memo.id] = line
            left -= cost
    return Pack(list(taken.values()), list(taken), len(relevant) - len(taken), notice)


def offer(caller: Caller, typed: str, besides: Sequence[str] = ()) -> dict[str, str]:
    """Lines by id for the few memos that a prompt should meet and its conversation has not."""
    text = gist.gist(typed)
    if not text:
        return {}
    query = Query(
        text, caller.here._replace(types=_OFFERED_TYPES, unbidden=True), relevance.CONSULTED
    )
    # The bar comes before the check for repeats, so that asking again does not dredge deeper.
    matches = relevance.worth_offering(caller.find(caller.store, query).matches)
    shown = {*besides, *caller.store.conversations.shown(caller.origin.conversation)}
    if not matches:
        return {}
    fresh = recall.hits(
        caller, [match for match in matches if match.span.memo not in shown], query.wanted
    )
    fresh = [hit for hit in fresh if hit.memo.id not in shown][: relevance.OFFERED]
    return {hit.memo.id: _line(hit._replace(replaced=()), _OFFERED_TOKENS, text) for hit in fresh}


def mark_shown(caller: Caller, ids: Sequence[str]) -> None:
    if ids and caller.origin.conversation:
        caller.store.conversations.mark_shown(caller.origin.conversation, ids, clock.now())


def _is_loaded(caller: Caller, hit: Hit) -> bool:
    """Whether the reader has this already, as Claude Code has a CLAUDE.md."""
    is_here = hit.memo.state.project in (None, caller.project.id)
    return is_here and caller.origin.client == CLAUDE_CODE == hit.memo.metadata.get("loaded_by")


def _among(line: str, hit: Hit, around: Sequence[Memo], listed: Container[str]) -> str:
    unseen = [memo for memo in around if memo is hit.memo or memo.id not in listed]
    return "\n".join([line, *lines.neighbours(hit.memo, unseen, _NEIGHBOUR_CHARS)])


def _line(hit: Hit, budget: int, query: str) -> str:
    memo, span = hit.memo, hit.match.span
    labels = [memo.type.value, *lines.provenance(memo), *filter(None, [hit.project])]
    labels += hit.caveats.labels(memo)
    text = memo.content
    if hit.is_passage or display.tokens(text) > budget:
        text = gist.excerpt(text[span.start : span.stop], query, budget)
        labels.append(f"part of {len(memo.content):,} characters")
    if memo.context:
        text += f" (context: {display.one_line(memo.context, _ASIDE_CHARS)})"
    if hit.replaced:
        text += f" (replaced: {display.one_line(hit.replaced[0].content, _ASIDE_CHARS)})"
    return lines.line(memo, labels, text)
