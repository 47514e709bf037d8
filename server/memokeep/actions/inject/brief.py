"""Building the brief: the memos that a new conversation is given, within a token budget."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.inject import brief_ranking
from memokeep.actions.inject.brief_ranking import Ranked
from memokeep.actions.inject.client_files import ClientFiles, Line
from memokeep.actions.inject.handoff import Handoff, build_handoff
from memokeep.actions.read import caveats
from memokeep.actions.read.caveats import Caveats
from memokeep.memo import CLAUDE_CODE, READER, STANDING, Filter, Memo, MemoType, Source
from memokeep.templates import notices
from memokeep.text import display, memo_line, words

# The names of sections. `templates/brief.py` has a heading for each, and for each type of memo.
_PINNED, _SAID, _NOTES = "pinned", "said", "notes"
_SECTIONS = (_PINNED, MemoType.REMINDER, _SAID, _NOTES, *brief_ranking.TYPE_ORDER)
_PROFILE_TOKENS = 2500
_FRAME_TOKENS = 190  # The fence, its caption, the headings and the count of what was left out.
_MEMO_TOKENS = 90
_PINNED_TOKENS = 200
_USUAL_LINE_TOKENS = 16
_HANDOFF_HEADING_TOKENS = 40
_PINNED_SHARE = 0.7  # So that many pinned memos cannot push out all the rest.
_QUOTED_LINE_CHARS = 120
_STEM_CHARS = 4
# Each takes the room of a short memo, with the id and date that it needs.
_MOST_CONFLICT_LABELS = 4


class Brief(NamedTuple):
    """The formatted memos of a brief, and where work stopped."""

    project: str
    sections: dict[str, list[str]]  # The lines, by the name of their section.
    memos: list[Memo]  # One for each line, in their order.
    left_out: dict[MemoType, int]
    handoff: Handoff | None
    in_view: Sequence[str] = ()  # The ids of the memos that it says in full.
    unlabelled_conflicts: int = 0  # How many more of its memos are in a conflict.
    stands_for: Mapping[str, Sequence[Memo]] = {}  # By a line's memo, it and those that restate it.


class _Candidates(NamedTuple):
    """The memos that compete for a place in a brief."""

    ranked: list[Ranked]  # Best first.
    contradicted: dict[str, Line]  # By a memo's id, the line of a client's file that it overrules.
    counts: dict[MemoType, int]  # Of all memos, candidates or not, that the client has not loaded.


class _Entry(NamedTuple):
    """A memo with its formatted line."""

    ranked: Ranked
    line: str


def for_new_conversation(
    caller: Caller, budget: int, earlier: Sequence[str], client_files: ClientFiles | None = None
) -> Brief | None:
    """Build the brief for a conversation that begins now. Return None if it would be empty."""
    if not budget:
        return None
    brief = build_brief(caller, budget, earlier, client_files)
    return brief if brief.sections or brief.left_out or brief.handoff else None


def profile(caller: Caller) -> Brief:
    """Build a longer brief for someone who asked: by type, and with every id and date."""
    return build_brief(caller, _PROFILE_TOKENS, is_detailed=True)


def build_brief(
    caller: Caller,
    budget: int,
    earlier: Sequence[str] = (),
    client_files: ClientFiles | None = None,
    *,
    is_detailed: bool = False,
) -> Brief:
    """Choose and format the memos that fit a budget, less those that the client has loaded.

    It ends with the handoff from the `earlier` conversations. With no relative date in it, it is
    byte-stable while memory and code are unchanged.
    """
    caller.require_enabled()
    handoff, budget = _fit_handoff(caller, earlier, budget)
    filters = caller.here._replace(types=STANDING, injectable=True)
    candidates = _find_candidates(caller, filters, budget // _USUAL_LINE_TOKENS, client_files)
    entries, unlabelled = _choose_entries(caller, candidates, filters, budget, is_detailed)
    sections = _group_by_section(entries, is_detailed)
    return Brief(
        project=caller.project.name,
        sections={name: [entry.line for entry in group] for name, group in sections.items()},
        memos=[entry.ranked.memo for group in sections.values() for entry in group],
        left_out=_count_left_out(candidates.counts, entries),
        handoff=handoff,
        in_view=_ids_shown_in_full(entries),
        unlabelled_conflicts=unlabelled,
        stands_for={entry.ranked.memo.id: entry.ranked.all_memos for entry in entries},
    )


def _fit_handoff(caller: Caller, earlier: Sequence[str], budget: int) -> tuple[Handoff | None, int]:
    """Return the lines of the handoff that fit in half the budget, and the budget that remains."""
    handoff = build_handoff(caller, earlier)
    while handoff and handoff.lines:
        cost = _HANDOFF_HEADING_TOKENS + display.tokens("\n".join(handoff.lines))
        if cost <= budget // 2:
            return handoff, budget - cost
        handoff.lines.pop()
    return None, budget


def _find_candidates(
    caller: Caller, filters: Filter, max_lines: int, client_files: ClientFiles | None
) -> _Candidates:
    """Rank the memos that the client lacks. Those that contradict its files go first."""
    with caller.store.reading():
        counts = caller.store.memos.count(filters, clock.now())
        memos = []
        for memo in brief_ranking.candidates(caller, filters, max_lines, counts.keys()):
            if client_files and _is_loaded(client_files, memo):
                counts[memo.type] -= 1
            else:
                memos.append(memo)
        ranked = brief_ranking.rank(caller, memos, max_lines)
        contradicted = {}
        if client_files:
            contradicted = client_files.contradicted(caller, [each.memo for each in ranked])
    ranked.sort(key=lambda each: each.memo.id not in contradicted)
    return _Candidates(ranked, contradicted, counts)


def _is_loaded(client_files: ClientFiles, memo: Memo) -> bool:
    return memo.type is not MemoType.REMINDER and bool(client_files.line_with(memo))


def _choose_entries(
    caller: Caller, candidates: _Candidates, filters: Filter, budget: int, is_detailed: bool
) -> tuple[list[_Entry], int]:
    """Format the candidates and keep those that fit. Also count the conflicts left unlabelled.

    Only what fits is checked against the code, and it must then fit again with its warnings.
    """

    def entry(ranked: Ranked, its_caveats: Caveats) -> _Entry:
        contradicted = candidates.contradicted.get(ranked.memo.id)
        warnings = _warnings(ranked.memo, its_caveats, contradicted)
        format_line = _detailed_line if is_detailed else _short_line
        return _Entry(ranked, format_line(ranked, warnings))

    unchecked = _fit_budget([entry(each, Caveats()) for each in candidates.ranked], budget)
    caveats_by_id = caveats.for_memos(caller, [each.ranked.memo for each in unchecked], filters)
    in_conflict = [key for key, its_caveats in caveats_by_id.items() if its_caveats.conflicts]
    unlabelled = in_conflict[_MOST_CONFLICT_LABELS:]
    for key in unlabelled:
        caveats_by_id[key] = caveats_by_id[key]._replace(conflicts=())
    checked = [
        entry(each, caveats_by_id[each.memo.id])
        for each in candidates.ranked
        if each.memo.id in caveats_by_id
    ]
    return _fit_budget(checked, budget), len(unlabelled)


def _fit_budget(entries: Sequence[_Entry], budget: int) -> list[_Entry]:
    """Keep pinned entries up to their share, then the others, then more pinned ones if they fit."""
    pinned = [entry for entry in entries if entry.ranked.memo.state.pinned]
    unpinned = [entry for entry in entries if not entry.ranked.memo.state.pinned]
    remaining = budget - _FRAME_TOKENS
    first_pinned = _take_within(pinned, int(remaining * _PINNED_SHARE))
    remaining -= sum(map(_cost, first_pinned))
    others = _take_within(unpinned, remaining)
    remaining -= sum(map(_cost, others))
    more_pinned = _take_within([entry for entry in pinned if entry not in first_pinned], remaining)
    return [*first_pinned, *more_pinned, *others]


def _take_within(entries: Sequence[_Entry], budget: int) -> list[_Entry]:
    """Take entries in order, skipping each that no longer fits."""
    taken = []
    for entry in entries:
        if (cost := _cost(entry)) <= budget:
            taken.append(entry)
            budget -= cost
    return taken


def _cost(entry: _Entry) -> int:
    return display.tokens(f"{entry.line}\n")


def _group_by_section(entries: Sequence[_Entry], is_detailed: bool) -> dict[str, list[_Entry]]:
    """Group entries in the order of the sections, and leave out the empty ones."""
    groups: dict[str, list[_Entry]] = {name: [] for name in _SECTIONS}
    for entry in entries:
        groups[_section(entry.ranked, is_detailed)].append(entry)
    return {name: group for name, group in groups.items() if group}


def _section(ranked: Ranked, is_detailed: bool) -> str:
    memo = ranked.memo
    if memo.state.pinned:
        return _PINNED
    if is_detailed or memo.type is MemoType.REMINDER:
        return memo.type
    return _SAID if ranked.times else _NOTES


def _count_left_out(
    counts: Mapping[MemoType, int], entries: Sequence[_Entry]
) -> dict[MemoType, int]:
    """Count, by type, the memos that no line stands for."""
    left_out = dict(counts)
    for entry in entries:
        for memo in entry.ranked.all_memos:
            left_out[memo.type] -= 1
    return {memo_type: count for memo_type, count in left_out.items() if count}


def _ids_shown_in_full(entries: Sequence[_Entry]) -> list[str]:
    ids = []
    for entry in entries:
        if shown_text(entry.ranked.memo) == entry.ranked.memo.content:
            ids += [memo.id for memo in entry.ranked.all_memos]
    return ids


def shown_text(memo: Memo) -> str:
    """Return as much of a memo as a brief shows."""
    budget = _PINNED_TOKENS if memo.state.pinned else _MEMO_TOKENS
    return memo_line.described(memo, budget)


def _warnings(memo: Memo, its_caveats: Caveats, contradicted: Line | None) -> list[str]:
    """Return a memo's warning labels."""
    warnings = its_caveats.labels(memo)
    if contradicted:
        quoted = display.one_line(contradicted.text, _QUOTED_LINE_CHARS)
        warnings.append(notices.CONTRADICTS.format(file=contradicted.file, line=quoted))
    return warnings


def _detailed_line(ranked: Ranked, warnings: Sequence[str]) -> str:
    """Format a memo with its id, its date and all its labels."""
    memo = ranked.memo
    labels = [
        *_count_label(ranked),
        *memo_line.timing(memo),
        *memo_line.provenance(memo),
        *warnings,
    ]
    return memo_line.line(memo, labels, shown_text(memo))


def _short_line(ranked: Ranked, warnings: Sequence[str]) -> str:
    """Format a memo as a bullet. It gets its id and date only where the agent may act on it."""
    memo, text = ranked.memo, shown_text(ranked.memo)
    labels = [
        *_count_label(ranked),
        *_subject_label(ranked),
        *memo_line.timing(memo),
        *_author_labels(ranked),
        *warnings,
    ]
    if warnings or memo.type is MemoType.REMINDER or text != memo.content:
        return f"- {memo_line.line(memo, labels, text)}"
    line = "- " + "\n".join(row for row in text.split("\n") if row.strip())
    if labels:
        line += f" ({'; '.join(labels)})"
    return display.inert(line)


def _count_label(ranked: Ranked) -> list[str]:
    return [f"said {ranked.times} times"] if ranked.times > 1 else []


def _author_labels(ranked: Ranked) -> list[str]:
    """Say where a memo came from, where that is worth its tokens."""
    memo = ranked.memo
    if ranked.times and memo.origin.source is not Source.USER:
        # An agent that quoted a prompt only passed the words on.
        whose = [notices.ACCEPTED_PROPOSAL] if memo.origin.door == READER else []
        return whose + memo_line.place(memo)
    # Most memos come by one client.
    return [label for label in memo_line.provenance(memo) if label != f"via {CLAUDE_CODE}"]


def _subject_label(ranked: Ranked) -> list[str]:
    """Label a quote with the subject that a model gave it, unless the quote names that itself."""
    memo = ranked.memo
    if not ranked.times:
        return []
    if memo.origin.door == READER:
        subject = str(memo.metadata.get("subject", ""))
    else:
        subject = memo.context if memo.origin.source is Source.AGENT else ""
    terms, quote = words.query_terms(subject), memo.content.lower()
    missing = [term for term in terms if term[:_STEM_CHARS] not in quote]
    is_needed = len(subject) <= memo_line.TOPIC_CHARS and 2 * len(missing) > len(terms)
    return [f"about: {subject}"] if is_needed else []
