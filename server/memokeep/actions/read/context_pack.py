"""A context pack: the memos that bear on a task, for a reader with a token budget."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from memokeep import limits
from memokeep.actions.caller import Caller
from memokeep.actions.read import search
from memokeep.actions.read.search import Hit
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, TURNS_AND_NOTES, Filter, Memo
from memokeep.search import relevance
from memokeep.search.query import Query
from memokeep.text import display, excerpts, memo_line

SMALLEST_BUDGET = 100
_CONSIDERED = 40
_FRAME_TOKENS = 45  # The fence, its caption, and the line that counts what was left out.
_WORTH_CUTTING_TOKENS = 45
_HEADING_TOKENS = 28
_TURN_TOKENS = 250
_NEIGHBOUR_CHARS = 300
_ASIDE_CHARS = 160


class Pack(NamedTuple):
    lines: list[str]
    ids: list[str]
    left_out: int
    notice: str


def build_pack(
    caller: Caller, task: str, filters: Filter, budget: int, neighbours: int = 0
) -> Pack:
    """The memos that bear on a task, best first, within `budget` tokens all told."""
    if not SMALLEST_BUDGET <= budget <= limits.PACK_TOKENS:
        raise Refused(f"Choose a budget from {SMALLEST_BUDGET} to {limits.PACK_TOKENS:,} tokens.")
    found, by_meaning, notice = search.search(caller, Query(task, filters, _CONSIDERED))
    relevant = [
        hit for hit in found if relevance.worth_packing(hit.match) and not _is_loaded(caller, hit)
    ]
    relevant.sort(
        key=lambda hit: hit.memo.type in TURNS_AND_NOTES
    )  # One long turn could take it all.
    if display.tokens(notice) > budget // 4:
        notice = "Still indexing" if by_meaning else "Keyword search only"
    left = budget - _FRAME_TOKENS - display.tokens(notice)
    taken: dict[str, str] = {}
    listed = {hit.memo.id for hit in relevant}
    for hit in relevant:
        line = format_hit(hit, _TURN_TOKENS if hit.memo.conversation else budget, task)
        whole = _among(line, hit, search.neighbours_of(caller, hit.memo, neighbours), listed)
        line = whole if display.tokens(whole) < left else line
        if display.tokens(line) > left >= _WORTH_CUTTING_TOKENS:
            bare = hit._replace(memo=hit.memo._replace(context=""), replaced=())
            line = format_hit(bare, left - _HEADING_TOKENS, task)
        if (cost := display.tokens(line) + 1) <= left:
            taken[hit.memo.id] = line
            left -= cost
    return Pack(list(taken.values()), list(taken), len(relevant) - len(taken), notice)


def _is_loaded(caller: Caller, hit: Hit) -> bool:
    """Whether the reader has this already, as Claude Code has a CLAUDE.md."""
    is_here = hit.memo.state.project in (None, caller.project.id)
    return is_here and caller.origin.client == CLAUDE_CODE == hit.memo.metadata.get("loaded_by")


def _among(line: str, hit: Hit, around: Sequence[Memo], listed: Container[str]) -> str:
    unseen = [memo for memo in around if memo is hit.memo or memo.id not in listed]
    return "\n".join([line, *memo_line.neighbours(hit.memo, unseen, _NEIGHBOUR_CHARS)])


def format_hit(hit: Hit, budget: int, query: str) -> str:
    memo, span = hit.memo, hit.match.span
    labels = [memo.type.value, *memo_line.provenance(memo), *filter(None, [hit.project])]
    labels += hit.caveats.labels(memo)
    text = memo.content
    if hit.is_passage or display.tokens(text) > budget:
        text = excerpts.excerpt(text[span.start : span.stop], query, budget)
        labels.append(f"part of {len(memo.content):,} characters")
    if memo.context:
        text += f" (context: {display.one_line(memo.context, _ASIDE_CHARS)})"
    if hit.replaced:
        text += f" (replaced: {display.one_line(hit.replaced[0].content, _ASIDE_CHARS)})"
    return memo_line.line(memo, labels, text)
