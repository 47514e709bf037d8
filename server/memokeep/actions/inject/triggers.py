"""Finding the memos whose triggers match a tool call, such as a command or an edit to a file."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import caveats
from memokeep.errors import StoreUnavailable
from memokeep.memo import STANDING, Filter, Memo, TriggerKind
from memokeep.rules.triggers import matches
from memokeep.text import memo_line

_MAX_SHOWN = 3
_MEMO_TOKENS = 200


class TriggerHits(NamedTuple):
    """The memos that one tool call has triggered."""

    lines: list[str]
    holding: list[Memo]  # For these the person wants to approve the command.


def match_tool_call(
    caller: Caller, tool_call: Mapping[TriggerKind, str], recipient: str
) -> TriggerHits:
    """Return the memos that a tool call triggers, and record them as shown to `recipient`.

    Each memo is shown to one recipient once. A hold applies every time. Only the caller's own
    project counts, since a file has another path in each project around it.
    """
    store = caller.store
    filters = caller.here._replace(types=STANDING, injectable=True, outer=(), packages=())
    triggered_ids, hold_ids = _triggered(caller, tool_call, filters)
    shown = store.injections.shown(recipient) if triggered_ids else set()
    unshown = [each for each in dict.fromkeys([*hold_ids, *triggered_ids]) if each not in shown]

    memos = store.memos.get([*hold_ids, *unshown])
    # A file says by itself which package it is in, and a hold is safer where it asks too often.
    is_by_file = TriggerKind.FILE in tool_call
    new_memos = [
        memo
        for memo in filter(None, map(memos.get, unshown))
        if is_by_file or memo.id in hold_ids or not caller.is_beside(memo)
    ][:_MAX_SHOWN]
    new_ids = [memo.id for memo in new_memos]
    caveats_by_id = caveats.for_memos(caller, new_memos, filters)
    with suppress(StoreUnavailable):  # Better shown twice than not at all.
        store.injections.mark_shown(recipient, new_ids, clock.now())
    caller.note_injected(new_ids, " or ".join(tool_call))

    lines = []
    for memo in new_memos:
        labels = [*memo_line.provenance(memo), *caveats_by_id[memo.id].labels(memo)]
        lines.append(memo_line.line(memo, labels, memo_line.clipped(memo, _MEMO_TOKENS)))
    return TriggerHits(lines, [memos[memo_id] for memo_id in hold_ids if memo_id in memos])


def _triggered(
    caller: Caller, tool_call: Mapping[TriggerKind, str], filters: Filter
) -> tuple[list[str], list[str]]:
    """Return the ids of the memos with a matching trigger, and of those where it is a hold."""
    triggered_ids, hold_ids = [], []
    for memo_id, triggers in caller.store.triggers.by_memo(filters, clock.now()).items():
        matching = [
            trigger
            for trigger in triggers
            if trigger.kind in tool_call and matches(trigger, trigger.kind, tool_call[trigger.kind])
        ]
        if matching:
            triggered_ids.append(memo_id)
        if any(trigger.hold for trigger in matching):
            hold_ids.append(memo_id)
    return triggered_ids, hold_ids
