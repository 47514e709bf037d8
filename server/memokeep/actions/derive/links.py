"""Typed relations between memos and entities.

A link is a note that states it in its metadata, so it is forgotten, erased and exported like any.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.write.remember import Receipt, remember
from memokeep.actions.write.validation import check_text
from memokeep.errors import Refused
from memokeep.memo import SENSITIVE, Draft, MemoType, as_id

SAME_AS = "same_as"


class Link(NamedTuple):
    """Each end is a memo's id or an entity's name."""

    source: str
    relation: str
    target: str
    stated_by: str


def link(caller: Caller, source: str, relation: str, target: str) -> Receipt:
    for name, text in {"source": source, "relation": relation, "target": target}.items():
        check_text(name, text, limits.NAME_CHARS)
        if not text.strip():
            raise Refused(f"The {name} is empty. Give a link like: billing depends_on Postgres.")
    relation = "_".join(re.split(r"[\s_-]+", relation.strip().lower()))
    source, target = (as_id(end) or " ".join(end.split()) for end in (source, target))
    if source == target:
        raise Refused("Both ends are the same. Link it to something else.")
    memos = [caller.current(end) for end in (source, target) if as_id(end)]
    draft = Draft(
        f"{source} {relation} {target}",
        MemoType.NOTE,
        tags=("link", *[SENSITIVE] * any(memo.is_sensitive for memo in memos)),
        metadata={"links": [{"from": source, "relation": relation, "to": target}]},
        everywhere=len(memos) == 2 and all(memo.state.project is None for memo in memos),
    )
    return remember(caller, draft)


def stated(caller: Caller) -> Iterator[Link]:
    """Newest first. A link without a `from` starts at the memo that states it."""
    filters = caller.here._replace(archived=True)
    for memo_id, listed in caller.store.memos.links(filters, clock.now()):
        for each in (each for each in listed if isinstance(each, dict)):
            parts = (each.get("from", memo_id), each.get("relation"), each.get("to"))
            if all(isinstance(part, str) and part for part in parts):
                yield Link._make((*parts, memo_id))
