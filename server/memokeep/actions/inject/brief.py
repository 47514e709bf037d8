"""What a new conversation is told, chosen to fit a token budget."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.inject import brief_ranking
from memokeep.actions.inject.brief_ranking import Ranked
from memokeep.actions.inject.client_files import ClientFiles, Line
from memokeep.actions.inject.handoff import Handoff, build_handoff
from memokeep.actions.read import caveats
from memokeep.actions.read.caveats import Caveats
from memokeep.memo import CLAUDE_CODE, READER, STANDING, Memo, MemoType, Source
from memokeep.templates import notices
from memokeep.text import display, memo_line, words

PINNED, SAID, NOTES = "pinned", "said", "notes"
_SECTIONS = (PINNED, MemoType.REMINDER, SAID, NOTES, *brief_ranking.TYPE_ORDER[1:])
_PROFILE_TOKENS = 2500
_FRAME_TOKENS = 190  # The fence, its caption, the headings and the count of what was left out.
_MEMO_TOKENS = 90
_PINNED_TOKENS = 200
_USUAL_LINE_TOKENS = 16
_HANDOFF_HEADING_TOKENS = 40
_PINNED_SHARE = 0.7  # So that a wall of pins cannot push out all the rest.
_QUOTED_LINE_CHARS = 120
_STEM_CHARS = 4


class Brief(NamedTuple):
    project: str
    sections: dict[str, list[str]]
    memos: list[Memo]  # One for each line, in their order.
    left_out: dict[MemoType, int]
    handoff: Handoff | None
    in_view: Sequence[str] = ()  # The ids of the memos that it says in full.


class _Entry(NamedTuple):
    ranked: Ranked
    line: str


def for_new_conversation(
    caller: Caller, budget: int, carried_on: str, loaded: ClientFiles | None = None
) -> Brief | None:
    """Build what a conversation that begins now is told, if there is anything to tell."""
    found = build_brief(caller, budget, carried_on, loaded) if budget else None
    return found if found and (found.sections or found.left_out or found.handoff) else None


def profile(caller: Caller) -> Brief:
    """Build a longer brief for someone who asked: by type, and with every id and date."""
    return build_brief(caller, _PROFILE_TOKENS, is_detailed=True)


def build_brief(
    caller: Caller,
    budget: int,
    carried_on: str = "",
    loaded: ClientFiles | None = None,
    *,
    is_detailed: bool = False,
) -> Brief:
    """Choose and word the memos that fit a budget, less those that the client has loaded.

    With no relative date in it, it is byte-stable while memory and code are unchanged.
    """
    caller.require_enabled()
    if stopped := build_handoff(caller, carried_on):
        cost = _HANDOFF_HEADING_TOKENS + display.tokens("\n".join(stopped.lines))
        stopped, budget = (stopped, budget - cost) if cost <= budget // 2 else (None, budget)
    standing = caller.here._replace(types=STANDING, injectable=True)
    most = budget // _USUAL_LINE_TOKENS
    with caller.store.reading():
        counts = caller.store.memos.count(standing, clock.now())
        found = brief_ranking.candidates(caller, standing, most, counts.keys())
        known = [memo for memo in found if loaded and _is_loaded(loaded, memo)]
        fresh = [memo for memo in found if memo not in known]
        order = brief_ranking.rank(caller, fresh, most)
        overruling = loaded.contradicted(caller, [each.memo for each in order]) if loaded else {}
    order.sort(key=lambda each: each.memo.id not in overruling)

    def fitting(some: Sequence[Ranked], noted: Mapping[str, Caveats]) -> list[_Entry]:
        return _chosen(some, lambda each: _line(each, noted, overruling, is_detailed), budget)

    # Only what fits is checked against the code, and it must then fit again with its labels.
    noted = caveats.for_memos(caller, [entry.ranked.memo for entry in fitting(order, {})], standing)
    taken = fitting([each for each in order if each.memo.id in noted], noted)

    grouped = {
        name: [entry for entry in taken if _section(entry.ranked, is_detailed) == name]
        for name in _SECTIONS
    }
    told = [(entry, memo) for entry in taken for memo in (entry.ranked.memo, *entry.ranked.folded)]
    for memo in (*known, *(memo for _, memo in told)):
        counts[memo.type] -= 1
    return Brief(
        caller.project.name,
        {name: [entry.line for entry in entries] for name, entries in grouped.items() if entries},
        [entry.ranked.memo for entries in grouped.values() for entry in entries],
        {kind: count for kind, count in counts.items() if count},
        stopped,
        [memo.id for entry, memo in told if _text(entry.ranked.memo) == entry.ranked.memo.content],
    )


def _is_loaded(loaded: ClientFiles, memo: Memo) -> bool:
    return memo.type is not MemoType.REMINDER and bool(loaded.line_with(memo))


def _section(ranked: Ranked, is_detailed: bool) -> str:
    memo = ranked.memo
    if memo.state.pinned:
        return PINNED
    if is_detailed or memo.type is MemoType.REMINDER:
        return memo.type
    return SAID if ranked.times else NOTES


def _text(memo: Memo) -> str:
    return memo_line.clipped(memo, _PINNED_TOKENS if memo.state.pinned else _MEMO_TOKENS)


def _line(
    ranked: Ranked, noted: Mapping[str, Caveats], overruling: Mapping[str, Line], is_detailed: bool
) -> str:
    """Word one memo. It gets its id and date only where the agent may have to act on it."""
    memo, text = ranked.memo, _text(ranked.memo)
    found = noted.get(memo.id, Caveats())
    warnings = found._replace(conflicts=found.conflicts[:1]).labels(
        memo
    )  # A review lists them all.
    if older := overruling.get(memo.id):
        quoted = display.one_line(older.text, _QUOTED_LINE_CHARS)
        warnings.append(notices.CONTRADICTS.format(file=older.file, line=quoted))
    counted = [f"said {ranked.times} times"] * (ranked.times > 1)
    if is_detailed:
        labels = [*counted, *memo_line.timing(memo), *memo_line.provenance(memo), *warnings]
        return memo_line.line(memo, labels, text)
    # An agent that quoted a prompt only passed the words on, and most memos come by one client.
    is_quote = ranked.times and memo.origin.source is not Source.USER
    author = (
        [] if is_quote else [e for e in memo_line.provenance(memo) if e != f"via {CLAUDE_CODE}"]
    )
    if is_quote and memo.origin.door == READER:
        author = [notices.ACCEPTED_PROPOSAL]
    topic = _topic(memo) if ranked.times else []
    labels = [*counted, *topic, *memo_line.timing(memo), *author, *warnings]
    if warnings or memo.type is MemoType.REMINDER or text != memo.content:
        return f"- {memo_line.line(memo, labels, text)}"
    text = "\n".join(row for row in text.split("\n") if row.strip())
    return display.inert(f"- {text}" + f" ({'; '.join(labels)})" * bool(labels))


def _topic(memo: Memo) -> list[str]:
    """Label a quote with the subject that a model gave it, unless it names that itself."""
    if memo.origin.door == READER:
        subject = str(memo.metadata.get("subject", ""))
    else:
        subject = memo.context if memo.origin.source is Source.AGENT else ""
    terms, quote = words.query_terms(subject), memo.content.lower()
    missing = [term for term in terms if term[:_STEM_CHARS] not in quote]
    is_needed = len(subject) <= memo_line.TOPIC_CHARS and 2 * len(missing) > len(terms)
    return [f"about: {subject}"] * is_needed


def _chosen(order: Sequence[Ranked], line: Callable[[Ranked], str], budget: int) -> list[_Entry]:
    entries = [_Entry(each, line(each)) for each in order]
    pins = [entry for entry in entries if entry.ranked.memo.state.pinned]
    left = budget - _FRAME_TOKENS
    first = _fitting(pins, int(left * _PINNED_SHARE))
    left -= _cost(first)
    rest = _fitting([entry for entry in entries if not entry.ranked.memo.state.pinned], left)
    spare = _fitting([entry for entry in pins if entry not in first], left - _cost(rest))
    return [*first, *spare, *rest]


def _fitting(entries: Sequence[_Entry], budget: int) -> list[_Entry]:
    taken = []
    for entry in entries:
        if (cost := _cost([entry])) <= budget:
            taken.append(entry)
            budget -= cost
    return taken


def _cost(entries: Sequence[_Entry]) -> int:
    return sum(display.tokens(f"{entry.line}\n") for entry in entries)
