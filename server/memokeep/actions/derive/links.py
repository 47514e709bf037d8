"""Storing and listing links: typed relations between memos and entities.

A link lives in the metadata of a note, so it is forgotten, erased and exported like any other note.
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

SAME_AS = "same_as"  # The relation that makes two names one entity.


class Link(NamedTuple):
    """A relation between two ends, each of which is a memo's id or an entity's name."""

    source: str
    relation: str
    target: str
    stated_by: str  # The id of the memo whose metadata holds it.


def link(caller: Caller, source: str, relation: str, target: str) -> Receipt:
    """Store a link as a note.

    The note is sensitive if a memo at either end is, and global if both ends are global memos.
    """
    for name, text in {"source": source, "relation": relation, "target": target}.items():
        check_text(name, text, limits.NAME_CHARS)
        if not text.strip():
            raise Refused(f"The {name} is empty. Give a link like: billing depends_on Postgres.")
    relation = "_".join(re.split(r"[\s_-]+", relation.strip().lower()))
    source, target = _normalize_end(source), _normalize_end(target)
    if source == target:
        raise Refused("Both ends are the same. Link it to something else.")
    memos = [caller.current(end) for end in (source, target) if as_id(end)]
    is_sensitive = any(memo.is_sensitive for memo in memos)
    draft = Draft(
        f"{source} {relation} {target}",
        MemoType.NOTE,
        tags=("link", SENSITIVE) if is_sensitive else ("link",),
        metadata={"links": [{"from": source, "relation": relation, "to": target}]},
        everywhere=len(memos) == 2 and all(memo.state.project is None for memo in memos),
    )
    return remember(caller, draft)


def stated(caller: Caller) -> Iterator[Link]:
    """Yield every well-formed link, newest first. One with no `from` starts at its own memo."""
    filters = caller.here._replace(archived=True)
    for memo_id, items in caller.store.memos.links(filters, clock.now()):
        for item in items:
            if not isinstance(item, dict):
                continue
            source = item.get("from", memo_id)
            relation, target = item.get("relation", ""), item.get("to", "")
            if all(isinstance(part, str) and part for part in (source, relation, target)):
                yield Link(source, relation, target, stated_by=memo_id)


def _normalize_end(end: str) -> str:
    return as_id(end) or " ".join(end.split())
