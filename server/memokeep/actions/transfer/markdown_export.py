"""The Markdown export: memos by project, then by type, file or conversation.

The wording is in `templates/export.j2`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from memokeep import clock
from memokeep.memo import Memo, MemoType
from memokeep.store import Store

_PAGE = 500
Entry = tuple[Memo, list[Memo]]  # A memo, and the versions before it.


class ProjectMemos(NamedTuple):
    """One project's memos under their headings. They are read as they are iterated."""

    namespace: str
    project: str  # Empty for global memos.
    sections: Iterator[tuple[str, Iterator[Entry]]]


def memos_by_project(store: Store) -> Iterator[ProjectMemos]:
    """Yield every project's memos that are in use, from one snapshot of the store."""
    with store.reading():
        names = {key: project.name for key, project in store.projects.all().items()}
        for namespace, project in store.memos.scopes():
            yield ProjectMemos(
                namespace, names.get(project or "", ""), _sections(store, namespace, project)
            )


def _sections(
    store: Store, namespace: str, project: str | None
) -> Iterator[tuple[str, Iterator[Entry]]]:
    for kind in MemoType:
        sections: dict[str, list[str]] = {}
        for memo in _read(store, store.memos.in_use(namespace, project, kind, clock.now())):
            sections.setdefault(_heading(memo), []).append(memo.id)
        for heading, ids in sections.items():
            yield heading, ((memo, _earlier(store, memo)) for memo in _read(store, ids))


def _heading(memo: Memo) -> str:
    if memo.conversation:
        return f"Conversation {memo.conversation}"
    if memo.type is MemoType.NOTE and (file := memo.metadata.get("file")):
        return f"Notes from {file}"
    return f"{memo.type.capitalize()}s"


def _read(store: Store, ids: list[str]) -> Iterator[Memo]:
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        memos = store.memos.get(page)
        yield from (memos[memo_id] for memo_id in page)


def _earlier(store: Store, memo: Memo) -> list[Memo]:
    """List the versions before a memo, the latest first, less any that are quarantined."""
    found: dict[str, Memo] = {}
    ids = [memo.id]
    while ids:
        new = {each.id: each for each in store.memos.predecessors(ids) if each.id not in found}
        found |= new
        ids = list(new)
    return [each for each in found.values() if not each.is_withheld]
