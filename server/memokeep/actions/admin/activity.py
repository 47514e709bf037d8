"""What memory has done lately: what it learned, what it showed to agents, and what that cost."""

from collections import Counter
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.inject import brief, prompt_recall
from memokeep.actions.journal import conversations
from memokeep.actions.reader import report
from memokeep.actions.reader.report import LearnedMemo
from memokeep.actions.reader.usage import Usage
from memokeep.memo import STANDING, Filter, Memo
from memokeep.store.injections import Injection, is_step_audience
from memokeep.text import dates, display, memo_line

LATELY_DAYS = 30
_BRIEF, _PROMPT, _STEP = "brief", "prompt", "step"


class Showing(NamedTuple):
    """A memo that agents were shown for one reason during the week."""

    memo: Memo
    last: Injection
    times: int  # In the week.
    tokens: int  # For all those times.


class Week(NamedTuple):
    """The last seven days, today included, in all projects."""

    start: int
    showings: dict[str, list[Showing]]  # By reason, the most often shown first.
    reader_tokens: int

    @property
    def tokens(self) -> int:
        """Estimate the tokens of all the memos that were shown."""
        return sum(each.tokens for group in self.showings.values() for each in group)


def learned_lately(caller: Caller, limit: int) -> tuple[list[tuple[LearnedMemo, Memo | None]], int]:
    """List the memos lately learned and not yet confirmed, the most repeated first.

    Each comes with the turn that it was said in. Also returns how many there are in all.
    """
    caller.require_enabled()
    now = clock.now()
    filters = caller.here._replace(types=STANDING)
    ids = caller.store.memos.unreviewed(filters, now, now - LATELY_DAYS * clock.DAY)
    times = caller.store.occurrences.counts(ids)
    learned = report.findings(caller, sorted(ids, key=lambda key: -times.get(key, 0))[:limit])
    return [(each, conversations.source_turn(caller, each.memo)) for each in learned], len(ids)


def week(caller: Caller) -> Week:
    """Describe the week from the record of injections and the reader's token counts.

    That record has a memo's last time and its count since it was stored, but no sizes. So the
    count for the week is that of the conversations that had it, and tokens are estimates.
    """
    store, now = caller.store, clock.now()
    start = dates.period("6 days ago", now).first
    injections = store.injections.since(caller.namespace, start)
    filters = Filter(caller.namespace, None, retired=True)
    memos = store.memos.get([*store.memos.visible_among([i for i, _ in injections], filters, now)])
    briefed = {memo_id for memo_id, last in injections if last.reason == _BRIEF}
    counts = _count_conversations(store.injections.shown_since(start), briefed)
    showings: dict[str, list[Showing]] = {}
    for memo_id, last in injections:
        if memo := memos.get(memo_id):
            occasion = last.reason if last.reason in (_BRIEF, _PROMPT) else _STEP
            times = max(min(counts[memo_id, occasion], last.times), 1)
            tokens = times * _size(memo, occasion)
            showings.setdefault(last.reason, []).append(Showing(memo, last, times, tokens))
    for group in showings.values():
        group.sort(key=lambda each: -each.times)
    return Week(start, showings, Usage(caller.home).since(start))


def _size(memo: Memo, occasion: str) -> int:
    """Estimate the tokens of showing a memo once."""
    if occasion == _BRIEF:
        return display.tokens(f"- {brief.shown_text(memo)}")
    return display.tokens(
        memo_line.line(memo, (), memo_line.clipped(memo, prompt_recall.MEMO_TOKENS))
    )


def _count_conversations(
    shown: list[tuple[str, str, int]], briefed: set[str]
) -> Counter[tuple[str, str]]:
    """Count the conversations that had each memo in their brief, at a prompt, or at a tool call."""
    counts: Counter[tuple[str, str]] = Counter()
    began_at: dict[str, int] = {}
    for audience, memo_id, at in shown:
        is_first = began_at.setdefault(audience, at) == at
        if is_step_audience(audience):
            counts[memo_id, _STEP] += 1
        else:
            counts[memo_id, _BRIEF if is_first and memo_id in briefed else _PROMPT] += 1
    return counts
