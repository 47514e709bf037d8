"""Choosing what may leave this machine, for the person's others or for a model."""

from collections.abc import Container, Iterator, Sequence
from functools import cache

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.transfer.versions import ProjectRef, Version
from memokeep.actions.write.build import suspicion_of
from memokeep.git.checkout import FOLDER, REMOTE, ROOT
from memokeep.memo import (
    Memo,
    MemoType,
    Source,
)
from memokeep.text import overlap


def outgoing_versions(caller: Caller, gone_before: Container[str]) -> Iterator[Version | Memo]:
    """Each version that travels. A bare memo is one that stays home because it is suspect."""
    store = caller.store
    projects = store.projects.all()

    @cache
    def place(project_id: str) -> ProjectRef:
        aliases = store.projects.aliases(project_id)
        lasting = [each for each in aliases if each.startswith((REMOTE, ROOT))]
        named = lasting or [each for each in aliases if each.startswith(FOLDER)] or aliases
        return ProjectRef(projects[project_id].name, tuple(named))

    memos = [m for m in store.memos.everything(turns=False) if m.namespace == caller.namespace]
    texts = guarded(caller)
    for memo in memos:
        is_new = memo.id not in gone_before
        if _is_local(memo) or (is_new and memo.content in texts):
            continue
        if memo.suspicion or (is_new and suspicion_of(memo)):
            yield memo
            continue
        anywhere = caller.here._replace(project=None, switched_off=True)
        conflicts = sorted(
            pair[1] for pair in store.conflicts.pairs([memo.id], anywhere, clock.now())
        )
        where = place(memo.state.project) if memo.state.project in projects else None
        steps, said = store.memos.history(memo.id), store.occurrences.of(memo.id)
        yield Version(memo, steps, where, conflicts, occurrences=said)


def guarded(caller: Caller) -> set[str]:
    """The text of every version of a sensitive memo."""
    store = caller.store
    versions = (each for key in store.index.sensitive_texts() for each in store.memos.lineage(key))
    return {each.content for each in versions if each.namespace == caller.namespace}


def shareable(caller: Caller, memos: Sequence[Memo]) -> list[Memo]:
    """Keep the memos and turns that a model may be sent: those that repeat nothing sensitive."""
    secrets = guarded(caller) | set(caller.store.index.sensitive_texts().values())
    return [
        memo
        for memo in memos
        if not (memo.is_sensitive or any(overlap.repeats(memo.content, text) for text in secrets))
    ]


def _is_local(memo: Memo) -> bool:
    """Each machine reads these for itself, from its own files and repositories."""
    is_filed = memo.type is MemoType.NOTE and "file" in memo.metadata
    return is_filed or memo.origin.source is Source.TEAM
