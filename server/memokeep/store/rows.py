"""Records as rows, and back."""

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

LISTED = "IN (SELECT value FROM json_each(?))"
_PLAIN = ("id", "namespace", "content", "context", "said_at", "key", "suspicion")
MEMO_COLUMNS = (
    *(*_PLAIN, "type", "tags", "metadata", "triggers", "grounding"),
    *(*Origin._fields, *State._fields),
)


def same(column: str, name: str, value: object) -> str:
    """A test that also holds for null, in a form that both databases look up in an index."""
    return f"{column} IS NULL" if value is None else f"{column} = :{name}"


def of(table: str, names: Iterable[str]) -> str:
    return ", ".join(f"{table}.{name}" for name in names)


STATE = ", ".join(State._fields)
MEMO = of("m", MEMO_COLUMNS)
CHANGE = f"c.id, c.action, c.at, c.undoes, {of('c', Origin._fields)}"
STATE_CHANGE = f"{CHANGE}, {of('s', State._fields)}"


def row_of(memo: Memo) -> tuple[object, ...]:
    """In the order of `MEMO_COLUMNS`."""
    nested = (memo.tags, memo.metadata, memo.triggers, memo.snapshot)
    as_json = (json.dumps(part, ensure_ascii=part is memo.snapshot) for part in nested)
    return (
        *(getattr(memo, name) for name in _PLAIN),
        memo.type,
        *as_json,
        *memo.origin,
        *memo.state,
    )


def memo_from(row: Sequence[Any]) -> Memo:
    try:
        return _memo(row)
    except (ValueError, TypeError):
        raise Damaged(f"The store holds a memo that cannot be read. {DAMAGED}") from None


def _memo(row: Sequence[Any]) -> Memo:
    tags, metadata, triggers, (branch, commit, anchors) = json.loads(f"[{','.join(row[8:12])}]")
    return Memo(
        **dict(zip(_PLAIN, row, strict=False)),
        type=MemoType(row[7]),
        tags=tuple(tags),
        metadata=metadata,
        triggers=_triggers(triggers),
        snapshot=CodeSnapshot(branch, commit, tuple(map(Anchor._make, anchors))),
        origin=_origin(row[12:16]),
        state=_state(row[16:]),
    )


def triggers_from(listed: str) -> tuple[Trigger, ...]:
    return _triggers(json.loads(listed))


def change_from(row: Sequence[Any]) -> Change:
    return Change(row[0], Action(row[1]), row[2], _origin(row[4:]), row[3])


def state_change_from(row: Sequence[Any]) -> StateChange:
    return StateChange(change_from(row[:8]), _state(row[8:]))


def _triggers(listed: list[Any]) -> tuple[Trigger, ...]:
    return tuple(Trigger(TriggerKind(kind), *rest) for kind, *rest in listed)


def _origin(row: Sequence[Any]) -> Origin:
    return Origin(Source(row[0]), *row[1:])


def _state(row: Sequence[Any]) -> State:
    status, valid_from, valid_to, project, trust, pinned, *rest, released = row
    return State(
        Status(status), valid_from, valid_to, project, trust, bool(pinned), *rest
    )._replace(released=bool(released))
