"""Showing a memo at the step it is about.

A hook runs before every command and edit, and cannot afford to open the store each time. So the
words of every trigger are also kept in a small file, which it checks first.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, files, wire
from memokeep.actions import caveats
from memokeep.actions.caller import Caller
from memokeep.errors import StoreUnavailable
from memokeep.memo import STANDING, Memo, TriggerKind
from memokeep.rules import lines
from memokeep.rules.triggers import matches, needles
from memokeep.store import Store

_SHOWN = 3
_MEMO_TOKENS = 200


class Cued(NamedTuple):
    lines: list[str]
    holding: list[Memo]  # For these the person wants to approve the command.


def at_step(caller: Caller, step: Mapping[TriggerKind, str], reader: str) -> Cued:
    """Each memo is shown to one reader once. A hold applies every time."""
    store, wanted = caller.store, caller.here._replace(types=STANDING, unbidden=True)
    fired = {
        memo_id: any(trigger.hold for trigger in hit)
        for memo_id, triggers in store.ties.triggers(wanted, clock.now()).items()
        if (hit := [t for t in triggers if t.kind in step and matches(t, t.kind, step[t.kind])])
    }
    shown = store.showings.shown(reader) if fired else set()
    held = [memo_id for memo_id, holds in fired.items() if holds]
    fresh = [memo_id for memo_id in dict.fromkeys([*held, *fired]) if memo_id not in shown][:_SHOWN]
    memos = store.memos.get([*held, *fresh])
    telling = [memos[memo_id] for memo_id in fresh if memo_id in memos]
    noted = caveats.of(caller, telling, wanted)
    with suppress(StoreUnavailable):  # Better shown twice than not at all.
        store.showings.mark_shown(reader, fresh, clock.now())
    caller.note_injected(fresh, " or ".join(step))
    return Cued(
        [
            lines.line(
                m, [*lines.provenance(m), *noted[m.id].labels(m)], lines.clipped(m, _MEMO_TOKENS)
            )
            for m in telling
        ],
        [memos[memo_id] for memo_id in held if memo_id in memos],
    )


def publish(caller: Caller, memo: Memo) -> None:
    """Call inside the write that stores the memo. A line too many does no harm."""
    if memo.triggers:
        _append(caller.store, caller.home, {f"{needles(each)}\n" for each in memo.triggers})


def publish_the_rest(store: Store, home: str) -> None:
    """Call inside a write. It takes no line out, since the write may yet be undone."""
    if missing := _unpublished(store, home):
        _append(store, home, missing)


def republish(store: Store, home: str) -> None:
    with suppress(OSError):
        rewrite(store, home)


def rewrite(store: Store, home: str) -> None:
    """Write the file anew from the store, without repeats or the words of erased memos."""
    with store.writing():
        files.write_whole(wire.triggers_file(home), "".join(sorted(_published(store))))


def is_published(store: Store, home: str) -> bool:
    return not _unpublished(store, home)


def _append(store: Store, home: str, new: set[str]) -> None:
    """It reaches the disk before the memo does, or a hold that was promised would not hold."""
    try:
        if not os.path.exists(path := wire.triggers_file(home)):
            rewrite(store, home)  # It was deleted, and the other memos' triggers with it.
            return
        with open(path, "a+b") as out:
            is_torn = out.tell() and os.pread(out.fileno(), 1, out.tell() - 1) != b"\n"
            out.write(b"\n" * bool(is_torn) + "".join(sorted(new)).encode("ascii"))
            out.flush()
            os.fsync(out.fileno())
    except OSError as error:
        step = "Check its permissions and the disk's free space."
        raise StoreUnavailable(f"Cannot write {path}: {error.strerror}. {step}") from error


def _unpublished(store: Store, home: str) -> set[str]:
    wanted = _published(store)
    with suppress(OSError):
        wanted -= set(files.read_text(wire.triggers_file(home)).splitlines(keepends=True))
    return wanted


def _published(store: Store) -> set[str]:
    return {f"{needles(trigger)}\n" for trigger in store.ties.every_trigger()}
