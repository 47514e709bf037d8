"""Building a context pack: the memos that are relevant to a task, within a token budget."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from memokeep import limits
from memokeep.actions.caller import Caller
from memokeep.actions.read import search
from memokeep.actions.read.search import Hit, Results
from memokeep.errors import Refused
from memokeep.memo import CLAUDE_CODE, TURNS_AND_NOTES, Filter, Memo
from memokeep.search import relevance
from memokeep.search.query import Query
from memokeep.text import display, excerpts, memo_line

SMALLEST_BUDGET = 100
_HITS_CONSIDERED = 40
_FRAME_TOKENS = 45  # The fence, its caption, and the line that counts what was left out.
_SHORTEST_EXCERPT_TOKENS = 45  # With less room than this, a memo is not worth cutting to fit.
_HEADING_TOKENS = 28
_TURN_TOKENS = 250
_CONCLUDED_TOKENS = 80  # For a turn whose conclusion follows, and matters more.
_NEIGHBOUR_CHARS = 300
_ANNOTATION_CHARS = 160  # For a memo's context, and for the text that it replaced.


class Pack(NamedTuple):
    """The formatted memos of a context pack."""

    lines: list[str]
    ids: list[str]  # One for each line.
    left_out: int  # How many relevant memos did not fit.
    notice: str


def build_pack(
    caller: Caller, task: str, filters: Filter, budget: int, neighbours: int = 0
) -> Pack:
    """Return the memos that are relevant to a task, best first, in at most `budget` tokens.

    A turn comes with up to `neighbours` turns on each side of it, where they fit.
    """
    if not SMALLEST_BUDGET <= budget <= limits.PACK_TOKENS:
        raise Refused(f"Choose a budget from {SMALLEST_BUDGET} to {limits.PACK_TOKENS:,} tokens.")
    query = Query(task, filters, _HITS_CONSIDERED)
    results = search.with_conclusions(caller, search.search(caller, query), query)
    hits = _relevant_hits(caller, results)
    hit_ids = {hit.memo.id for hit in hits}
    notice = _notice_within(results, budget // 4)

    remaining = budget - _FRAME_TOKENS - display.tokens(notice)
    lines: dict[str, str] = {}
    concluding: set[str] = set()  # The turns that the pack has as another's conclusion.
    for hit in hits:
        if hit.memo.id in concluding:
            continue
        line = format_hit(hit, _TURN_TOKENS if hit.memo.conversation else budget, task)
        if concluded := _add_conclusion(hit, lines, remaining, task):
            line = concluded
            concluding.update(each.turn.id for each in hit.conclusion)
        around = search.neighbours_of(caller, hit.memo, neighbours)
        extended = _add_neighbours(line, hit.memo, around, hit_ids)
        if display.tokens(extended) < remaining:
            line = extended
        if display.tokens(line) > remaining and remaining >= _SHORTEST_EXCERPT_TOKENS:
            line = _cut_to_fit(hit, remaining, task)
        cost = display.tokens(line) + 1
        if cost <= remaining:
            lines[hit.memo.id] = line
            remaining -= cost
    return Pack(list(lines.values()), list(lines), len(hit_ids - {*lines, *concluding}), notice)


def format_hit(hit: Hit, budget: int, query: str) -> str:
    """Format a hit as one labelled line. A text over `budget` tokens is cut to an excerpt."""
    memo, span = hit.memo, hit.match.span
    labels = [memo.type.value, *memo_line.provenance(memo)]
    if hit.project:
        labels.append(hit.project)
    labels += hit.caveats.labels(memo)
    text = memo.content
    if hit.is_passage or display.tokens(text) > budget:
        text = excerpts.excerpt(text[span.start : span.stop], query, budget)
        labels.append(f"part of {len(memo.content):,} characters")
    if memo.context:
        text += f" (context: {display.one_line(memo.context, _ANNOTATION_CHARS)})"
    if hit.replaced:
        text += f" (replaced: {display.one_line(hit.replaced[0].content, _ANNOTATION_CHARS)})"
    return memo_line.line(memo, labels, text)


def _relevant_hits(caller: Caller, results: Results) -> list[Hit]:
    """Return the hits worth packing. Turns and notes go last, or a long one could fill the pack."""
    hits = [
        hit
        for hit in results.hits
        if relevance.worth_packing(hit.match) and not _is_loaded_by_client(caller, hit.memo)
    ]
    return sorted(hits, key=lambda hit: hit.memo.type in TURNS_AND_NOTES)


def _is_loaded_by_client(caller: Caller, memo: Memo) -> bool:
    """Tell whether the client has this text already, as Claude Code has a CLAUDE.md."""
    return (
        memo.state.project in (None, caller.project.id)
        and caller.origin.client == CLAUDE_CODE
        and memo.metadata.get("loaded_by") == CLAUDE_CODE
    )


def _notice_within(results: Results, tokens: int) -> str:
    """Return the search's notice, or a short form if it is longer than `tokens`."""
    if display.tokens(results.notice) <= tokens:
        return results.notice
    return "Still indexing" if results.by_meaning else "Keyword search only"


def _add_conclusion(hit: Hit, packed: Container[str], tokens: int, task: str) -> str:
    """Format a turn briefly with how its talk ended. Return "" if there is no end, or no room."""
    ending = memo_line.conclusion(each for each in hit.conclusion if each.turn.id not in packed)
    text = "\n".join([format_hit(hit, _CONCLUDED_TOKENS, task), *ending])
    return text if ending and display.tokens(text) < tokens else ""


def _add_neighbours(line: str, turn: Memo, around: Sequence[Memo], hit_ids: Container[str]) -> str:
    """Append the turns around a turn to its line, except those that are hits themselves."""
    unlisted = [memo for memo in around if memo is turn or memo.id not in hit_ids]
    return "\n".join([line, *memo_line.neighbours(turn, unlisted, _NEIGHBOUR_CHARS)])


def _cut_to_fit(hit: Hit, tokens: int, task: str) -> str:
    """Format a hit as an excerpt, without its context or the text that it replaced."""
    bare = hit._replace(memo=hit.memo._replace(context=""), replaced=())
    return format_hit(bare, tokens - _HEADING_TOKENS, task)
