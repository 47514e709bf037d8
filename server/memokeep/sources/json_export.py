"""Writes memos as JSON, for `memokeep export` and for the replies of every interface.

`importers.jsonl` reads an export back.
"""

import json
import re
from typing import Any

from memokeep import clock
from memokeep.actions.transfer.versions import Version
from memokeep.memo import Change, Memo, State, StateChange

# Terminals obey these, or readers take them for line ends, and JSON leaves them as they are.
_UNSAFE = re.compile("[\x80-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def export_line(version: Version, now: int) -> str:
    """Return one line of an export: a memo with all that is needed to restore it."""
    memo = version.memo
    fields = record(memo, now) | {
        "commit": memo.snapshot.commit,
        "anchors": [anchor._asdict() for anchor in memo.snapshot.anchors],
        "rivals": version.conflicts,
        "project": version.project._asdict() if version.project else None,
        "history": [state_change_record(each) for each in version.history],
    }
    optional = {
        "suspicion": memo.suspicion if memo.is_withheld else "",
        "erased": version.erased,
        "occurrences": occurrence_records(version),
        "read": version.is_read,
        "switched_off": [project._asdict() for project in version.switched_off],
    }
    return dumps(fields | {name: value for name, value in optional.items() if value})


def occurrence_records(version: Version) -> list[dict[str, str]]:
    """Return the turns in which a memo was said, each with its time."""
    return [{"turn": turn, "at": clock.iso(at)} for turn, at in version.occurrences]


def dumps(value: object) -> str:
    """Return JSON on one line, with only the characters that are unsafe to print escaped."""
    text = json.dumps(value, ensure_ascii=False)
    if text.isascii():
        return text
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def summary(memo: Memo, now: int) -> dict[str, Any]:
    """Return the fields of a memo that a search result shows."""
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
    """Return a memo's summary together with its state, key and triggers."""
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
    """Return what a change did, when, and who made it."""
    return {
        "change": change.id,
        "action": change.action,
        "at": clock.iso(change.at),
        "origin": change.origin._asdict(),
        "undoes": change.undoes,
    }


def state_change_record(entry: StateChange) -> dict[str, Any]:
    """Return one entry of a memo's history: the change, and the state that it left."""
    return change_record(entry.change) | _state_record(entry.state) | {"spell": entry.state.spell}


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
