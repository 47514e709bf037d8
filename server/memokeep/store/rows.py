"""Converts records to database rows and back, and lists their columns for SQL."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from memokeep.errors import Damaged
from memokeep.memo import (
    Action,
    Anchor,
    Change,
    CodeSnapshot,
    Memo,
    MemoType,
    Origin,
    Source,
    State,
    StateChange,
    Status,
    Trigger,
    TriggerKind,
)
from memokeep.store.database import DAMAGED

LISTED = "IN (SELECT value FROM json_each(?))"  # Takes a list as one JSON parameter.
PASSAGES = "memos m JOIN passages p ON p.memo = m.seq"
SPEAKER = "CAST(json_extract(m.metadata, '$.speaker') AS TEXT)"
_PLAIN = ("id", "namespace", "content", "context", "said_at", "key", "suspicion")
MEMO_COLUMNS = (
    *_PLAIN,
    "type",
    "tags",
    "metadata",
    "triggers",
    "grounding",
    *Origin._fields,
    *State._fields,
)


def same(column: str, name: str, value: object) -> str:
    """Return SQL that compares a column with the parameter `name`, whose value may be null.

    Both databases can look this form up in an index.
    """
    return f"{column} IS NULL" if value is None else f"{column} = :{name}"


def _qualified(table: str, names: Iterable[str]) -> str:
    return ", ".join(f"{table}.{name}" for name in names)


STATE = ", ".join(State._fields)
# Whether a memo was to start after the change that last set its state. Few get to the subquery.
STARTS_LATER = """CASE WHEN m.valid_from <= m.said_at THEN 0
    WHEN m.valid_from > (SELECT believed_from FROM states WHERE seq = m.revision) THEN 1
    ELSE 0 END"""
MEMO = f"{_qualified('m', MEMO_COLUMNS)}, {STARTS_LATER}"
CHANGE = f"c.id, c.action, c.at, c.undoes, {_qualified('c', Origin._fields)}"
STATE_CHANGE = f"{CHANGE}, {_qualified('s', State._fields)}"


def row_of(memo: Memo) -> tuple[object, ...]:
    """Return a memo's values in the order of `MEMO_COLUMNS`."""
    return (
        *(getattr(memo, name) for name in _PLAIN),
        memo.type,
        json.dumps(memo.tags, ensure_ascii=False),
        json.dumps(memo.metadata, ensure_ascii=False),
        json.dumps(memo.triggers, ensure_ascii=False),
        json.dumps(memo.snapshot),
        *memo.origin,
        *memo.state,
    )


def memo_from(row: Sequence[Any]) -> Memo:
    """Build a memo from the columns in `MEMO`. Raise `Damaged` if they are garbled."""
    try:
        return _memo(row)
    except (ValueError, TypeError):
        raise Damaged(f"The store holds a memo that cannot be read. {DAMAGED}") from None


def _memo(row: Sequence[Any]) -> Memo:
    # The four JSON columns are parsed in one call.
    tags, metadata, triggers, snapshot = json.loads(f"[{','.join(row[8:12])}]")
    branch, commit, anchors = snapshot
    return Memo(
        id=row[0],
        namespace=row[1],
        content=row[2],
        context=row[3],
        said_at=row[4],
        key=row[5],
        suspicion=row[6],
        type=MemoType(row[7]),
        tags=tuple(tags),
        metadata=metadata,
        triggers=_triggers(triggers),
        snapshot=CodeSnapshot(branch, commit, tuple(map(Anchor._make, anchors))),
        origin=_origin(row[12:16]),
        state=_state(row[16:26]),
        starts_later=any(row[26:]),
    )


def triggers_from(stored: str) -> tuple[Trigger, ...]:
    """Build triggers from the JSON in a memo's `triggers` column."""
    return _triggers(json.loads(stored))


def change_from(row: Sequence[Any]) -> Change:
    """Build a change from the columns in `CHANGE`."""
    return Change(row[0], Action(row[1]), row[2], _origin(row[4:]), row[3])


def state_change_from(row: Sequence[Any]) -> StateChange:
    """Build an entry of a memo's history from the columns in `STATE_CHANGE`."""
    return StateChange(change_from(row[:8]), _state(row[8:]))


def _triggers(stored: list[Any]) -> tuple[Trigger, ...]:
    return tuple(Trigger(TriggerKind(kind), *rest) for kind, *rest in stored)


def _origin(row: Sequence[Any]) -> Origin:
    return Origin(Source(row[0]), *row[1:])


def _state(row: Sequence[Any]) -> State:
    status, valid_from, valid_to, project, trust, pinned, replaced_by, spell, due, released = row
    return State(
        Status(status),
        valid_from,
        valid_to,
        project,
        trust,
        bool(pinned),
        replaced_by,
        spell,
        due,
        bool(released),
    )
