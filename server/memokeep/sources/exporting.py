"""Memos as JSON, the same in an export and in every door's replies. `jsonl` reads it back."""

import json
import re
from typing import Any

from memokeep import clock
from memokeep.actions.transfer.versions import Version
from memokeep.memo import Change, Memo, State, StateChange

# Terminals obey these, or readers take them for line ends, and JSON leaves them as they are.
_UNSAFE = re.compile("[\x80-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def line(version: Version, now: int) -> str:
    memo, steps, place, conflicts, erased, off, *_ = version
    past = {"project": place and place._asdict(), "history": list(map(step_record, steps))}
    anchors = [anchor._asdict() for anchor in memo.snapshot.anchors]
    tied = {"commit": memo.snapshot.commit, "anchors": anchors, "rivals": conflicts}
    rare: dict[str, Any] = {
        "suspicion": memo.suspicion if memo.is_withheld else "",
        "erased": erased,
        "occurrences": occurrence_records(version),
        "read": version.is_read,
    }
    rare["switched_off"] = [each._asdict() for each in off]
    return dumps(record(memo, now) | tied | past | {k: v for k, v in rare.items() if v})


def occurrence_records(version: Version) -> list[dict[str, str]]:
    return [{"turn": turn, "at": clock.iso(at)} for turn, at in version.occurrences]


def dumps(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else _UNSAFE.sub(lambda char: json.dumps(char[0])[1:-1], text)


def summary(memo: Memo, now: int) -> dict[str, Any]:
    """What a search tells of a memo."""
    return {
        "id": memo.id,
        "type": memo.type,
        "content": memo.content,
        "status": memo.status_at(now),
        "context": memo.context,
        "tags": memo.tags,
        "metadata": memo.metadata,
        "said_at": clock.iso(memo.said_at),
        "global": memo.state.project is None,
        "origin": memo.origin._asdict(),
    }


def record(memo: Memo, now: int) -> dict[str, Any]:
    return {
        **summary(memo, now),
        "current": memo.is_current(now),
        "namespace": memo.namespace,
        "key": memo.key,
        "triggers": [trigger._asdict() for trigger in memo.triggers],
        "branch": memo.snapshot.branch,
        **_state_record(memo.state),
        "status": memo.status_at(now),
    }


def change_record(change: Change) -> dict[str, Any]:
    return {
        "change": change.id,
        "action": change.action,
        "at": clock.iso(change.at),
        "origin": change.origin._asdict(),
        "undoes": change.undoes,
    }


def step_record(step: StateChange) -> dict[str, Any]:
    return change_record(step.change) | _state_record(step.state) | {"spell": step.state.spell}


def _state_record(state: State) -> dict[str, Any]:
    return {
        "status": state.status,
        "valid_from": clock.iso(state.valid_from),
        "valid_to": None if state.valid_to is None else clock.iso(state.valid_to),
        "trust": state.trust,
        "pinned": state.pinned,
        "replaced_by": state.replaced_by,
        "due": None if state.due is None else clock.iso(state.due),
    }
