"""Finding the summaries that a model wrote, and telling whether they are out of date."""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import Memo, MemoType, id_for

PROFILE = "profile"  # The topic of the summary that describes the person.


def current_profile(caller: Caller) -> Memo | None:
    """Return the summary of the person, unless there is none or it is stale."""
    summary = current(caller, PROFILE)
    return summary if summary and not is_stale(caller, summary, clock.now()) else None


def current(caller: Caller, topic: str) -> Memo | None:
    """Return the latest summary of a topic, even if it is stale or archived."""
    filters = caller.here._replace(archived=True)
    ids = caller.store.memos.with_key(key_of(topic), filters, clock.now())
    return caller.store.memos.get(ids).get(ids[0]) if ids else None


def key_of(topic: str) -> str:
    """Return the key under which a topic's summary is stored."""
    return f"summary:{id_for(topic.lower())}"


def is_summary(memo: Memo) -> bool:
    """Tell whether a memo is a note that a model wrote from other memos."""
    has_sources = isinstance(memo.metadata.get("sources"), list)
    return memo.type is MemoType.NOTE and has_sources and bool(memo.metadata.get("derived"))


def is_stale(caller: Caller, summary: Memo, now: int) -> bool:
    """Tell whether a note is a summary that cites a memo which is no longer current."""
    if not is_summary(summary):
        return False
    sources = caller.store.memos.get([str(source_id) for source_id in summary.metadata["sources"]])
    return not all(memo.is_current(now) for memo in sources.values())
