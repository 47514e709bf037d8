"""What the Python API returns. Fields may be added, and never renamed or removed."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from memokeep import clock
from memokeep.actions.read import search
from memokeep.actions.write import remember
from memokeep.doors.render.replies import for_agents
from memokeep.memo import Memo as StoredMemo


@dataclass(frozen=True, kw_only=True)
class Memo:
    """One version of something said. Times are in UTC."""

    id: str
    content: str
    type: str
    status: str
    tags: tuple[str, ...]
    context: str
    metadata: Mapping[str, Any]
    said_at: datetime
    valid_from: datetime
    valid_to: datetime | None
    everywhere: bool
    pinned: bool
    source: str
    client: str


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """`status` is "stored", "unchanged", "replaced" or "quarantined"."""

    id: str
    status: str
    replaced: tuple[str, ...]
    conflicts: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Result:
    """`text` is the memo's content or, for a long one, the passage that matched."""

    memo: Memo
    text: str
    score: float
    stale: bool
    replaced: tuple[Memo, ...]


def memo_of(stored: StoredMemo) -> Memo:
    found: StoredMemo = for_agents(stored)
    state = found.state
    return Memo(
        id=found.id,
        content=found.content,
        type=found.type.value,
        status=found.status_at(clock.now()).value,
        tags=found.tags,
        context=found.context,
        metadata=found.metadata,
        said_at=clock.utc(found.said_at),
        valid_from=clock.utc(state.valid_from),
        valid_to=None if state.valid_to is None else clock.utc(state.valid_to),
        everywhere=state.project is None,
        pinned=state.pinned,
        source=found.origin.source.value,
        client=found.origin.client,
    )


def receipt_of(given: remember.Receipt) -> Receipt:
    return Receipt(
        id=given.memo.id,
        status=given.outcome.value,
        replaced=tuple(old.id for old in given.replaced),
        conflicts=tuple(conflict.id for conflict in given.conflicts),
    )


def result_of(hit: search.Hit) -> Result:
    return Result(
        memo=memo_of(hit.memo),
        text=hit.text,
        score=hit.match.score,
        stale=hit.caveats.is_stale,
        replaced=tuple(map(memo_of, hit.replaced)),
    )
