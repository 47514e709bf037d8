"""Memory laid out for a person to read: by project, then by type, file or conversation."""

from collections.abc import Iterator
from typing import NamedTuple

from memokeep import clock
from memokeep.memo import Memo, MemoType
from memokeep.store import Store

_PAGE = 500
Entry = tuple[Memo, list[Memo]]  # A memo, and the versions before it.


class ProjectMemos(NamedTuple):
    namespace: str
    project: str  # Empty for global memos.
    sections: Iterator[tuple[str, Iterator[Entry]]]


def memos_by_project(store: Store) -> Iterator[ProjectMemos]:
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
        yield from map(store.memos.get(page).__getitem__, page)


def _earlier(store: Store, memo: Memo) -> list[Memo]:
    found: dict[str, Memo] = {}
    last = [memo]
    while last := [m for m in store.memos.predecessors([e.id for e in last]) if m.id not in found]:
        found |= {each.id: each for each in last}
    return [each for each in found.values() if not each.is_withheld]
