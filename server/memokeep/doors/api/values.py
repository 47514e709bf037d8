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
    """What a write did. `status` is "stored", "unchanged", "replaced" or "quarantined"."""

    id: str
    status: str
    replaced: tuple[str, ...]
    conflicts: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Result:
    """A search result.

    `text` is the memo's content or, for a long one, the passage that matched.
    """

    memo: Memo
    text: str
    score: float
    stale: bool
    replaced: tuple[Memo, ...]
    not_checked: str | None = None  # Why it is not known whether the memo is stale.


@dataclass(frozen=True, kw_only=True)
class ErasePreview:
    """What erasing a memo would destroy and leave. A long paraphrase has only its near part."""

    erased: tuple[Memo, ...]
    paraphrases: tuple[Memo, ...]


def public_memo(stored: StoredMemo) -> Memo:
    """Convert a stored memo, leaving out its text if it is withheld from agents."""
    memo: StoredMemo = for_agents(stored)
    state = memo.state
    return Memo(
        id=memo.id,
        content=memo.content,
        type=memo.type.value,
        status=memo.status_at(clock.now()).value,
        tags=memo.tags,
        context=memo.context,
        metadata=memo.metadata,
        said_at=clock.utc(memo.said_at),
        valid_from=clock.utc(state.valid_from),
        valid_to=None if state.valid_to is None else clock.utc(state.valid_to),
        everywhere=state.project is None,
        pinned=state.pinned,
        source=memo.origin.source.value,
        client=memo.origin.client,
    )


def public_receipt(receipt: remember.Receipt) -> Receipt:
    """Convert the receipt of a write."""
    return Receipt(
        id=receipt.memo.id,
        status=receipt.outcome.value,
        replaced=tuple(old.id for old in receipt.replaced),
        conflicts=tuple(conflict.id for conflict in receipt.conflicts),
    )


def public_result(hit: search.Hit) -> Result:
    """Convert a search hit."""
    return Result(
        memo=public_memo(hit.memo),
        text=hit.text,
        score=hit.match.score,
        stale=hit.caveats.is_stale,
        not_checked=hit.caveats.why_not_checked or None,
        replaced=tuple(map(public_memo, hit.replaced)),
    )
