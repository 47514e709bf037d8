"""Choosing what is written to a synced folder."""

from collections.abc import Container, Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.transfer.versions import ProjectRef, Version
from memokeep.actions.write.build import suspicion_of, tombstone_hash
from memokeep.git.checkout import FOLDER, REMOTE, ROOT
from memokeep.memo import (
    Memo,
    MemoType,
    Source,
)
from memokeep.store import sensitive


class Reason(Enum):
    """Why a memo is not written."""

    SUSPECT = auto()
    REPEATS_SENSITIVE = auto()
    REPEATS_ERASED = auto()  # Another machine was told the same, and has erased its own memo.


class Withheld(NamedTuple):
    """A memo that stays on this machine, though the person would not expect it to."""

    id: str
    reason: Reason


def outgoing_versions(caller: Caller, in_folder: Container[str]) -> Iterator[Version | Withheld]:
    """Yield each version to write. For a memo that stays here unexpectedly, say why.

    `in_folder` has the ids that the folder holds already.
    """
    store = caller.store
    projects = store.projects.all()

    @cache
    def project_ref(project_id: str) -> ProjectRef:
        aliases = store.projects.aliases(project_id)
        lasting = [each for each in aliases if each.startswith((REMOTE, ROOT))]
        named = lasting or [each for each in aliases if each.startswith(FOLDER)] or aliases
        return ProjectRef(projects[project_id].name, tuple(named))

    memos = [m for m in store.memos.everything(turns=False) if m.namespace == caller.namespace]
    held_back = sensitive.find(store, caller.namespace)
    for memo in memos:
        is_new = memo.id not in in_folder
        if _is_local(memo) or (is_new and memo.id in held_back.ids):
            continue
        if is_new and held_back.covers(memo):
            yield Withheld(memo.id, Reason.REPEATS_SENSITIVE)
            continue
        if memo.suspicion or (is_new and suspicion_of(memo)):
            yield Withheld(memo.id, Reason.SUSPECT)
            continue
        if is_new and store.erasures.contains(
            memo.namespace, "", tombstone_hash(memo), since=memo.said_at
        ):
            yield Withheld(memo.id, Reason.REPEATS_ERASED)
            continue
        anywhere = caller.here._replace(project=None, switched_off=True)
        pairs = store.conflicts.pairs([memo.id], anywhere, clock.now())
        conflicts = sorted(other_id for _, other_id in pairs)
        ref = project_ref(memo.state.project) if memo.state.project in projects else None
        history, said = store.memos.history(memo.id), store.occurrences.of(memo.id)
        yield Version(memo, history, ref, conflicts, occurrences=said)


def _is_local(memo: Memo) -> bool:
    """Tell whether a memo comes from the journal, or from files that each machine reads itself."""
    is_filed = memo.type is MemoType.NOTE and "file" in memo.metadata
    return is_filed or bool(memo.commit) or memo.is_fix or memo.origin.source is Source.TEAM
