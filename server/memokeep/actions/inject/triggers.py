from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import caveats
from memokeep.errors import StoreUnavailable
from memokeep.memo import STANDING, Memo, TriggerKind
from memokeep.rules.triggers import matches
from memokeep.text import memo_line

_SHOWN = 3
_MEMO_TOKENS = 200


class TriggerHits(NamedTuple):
    lines: list[str]
    holding: list[Memo]  # For these the person wants to approve the command.


def match_tool_call(caller: Caller, step: Mapping[TriggerKind, str], reader: str) -> TriggerHits:
    """Each memo is shown to one reader once. A hold applies every time."""
    store, filters = caller.store, caller.here._replace(types=STANDING, injectable=True)
    fired = {
        memo_id: any(trigger.hold for trigger in hit)
        for memo_id, triggers in store.triggers.by_memo(filters, clock.now()).items()
        if (hit := [t for t in triggers if t.kind in step and matches(t, t.kind, step[t.kind])])
    }
    shown = store.injections.shown(reader) if fired else set()
    held = [memo_id for memo_id, holds in fired.items() if holds]
    fresh = [memo_id for memo_id in dict.fromkeys([*held, *fired]) if memo_id not in shown][:_SHOWN]
    memos = store.memos.get([*held, *fresh])
    telling = [memos[memo_id] for memo_id in fresh if memo_id in memos]
    noted = caveats.for_memos(caller, telling, filters)
    with suppress(StoreUnavailable):  # Better shown twice than not at all.
        store.injections.mark_shown(reader, fresh, clock.now())
    caller.note_injected(fresh, " or ".join(step))
    return TriggerHits(
        [
            memo_line.line(
                m,
                [*memo_line.provenance(m), *noted[m.id].labels(m)],
                memo_line.clipped(m, _MEMO_TOKENS),
            )
            for m in telling
        ],
        [memos[memo_id] for memo_id in held if memo_id in memos],
    )
