"""Finding the summaries that a model wrote. One holds only while all its memos do."""

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.memo import Memo, id_for

PROFILE = "profile"


def current_profile(caller: Caller) -> Memo | None:
    found = current(caller, PROFILE)
    return found if found and not is_stale(caller, found, clock.now()) else None


def current(caller: Caller, topic: str) -> Memo | None:
    filters = caller.here._replace(archived=True)
    ids = caller.store.memos.with_key(key_of(topic), filters, clock.now())
    return caller.store.memos.get(ids).get(ids[0]) if ids else None


def key_of(topic: str) -> str:
    return f"summary:{id_for(topic.lower())}"


def is_stale(caller: Caller, summary: Memo, now: int) -> bool:
    cited = summary.metadata.get("sources")
    if not (summary.metadata.get("derived") and isinstance(cited, list)):
        return False
    sources = caller.store.memos.get(list(map(str, cited)))
    return not all(memo.is_current(now) for memo in sources.values())
