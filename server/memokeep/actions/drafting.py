"""From a screened draft to the memo it becomes: its origin, trust, anchors and triggers."""

import json
import os
from collections.abc import Sequence

from memokeep.actions import anchors
from memokeep.actions.caller import Caller
from memokeep.memo import (
    HISTORY,
    Draft,
    Grounding,
    Memo,
    MemoType,
    Source,
    State,
    Status,
    Trigger,
    TriggerKind,
    new_id,
)
from memokeep.rules import quarantine, sameness, triggers
from memokeep.worktree import Worktree

TRUST = {Source.USER: 1.0, Source.TEAM: 0.8, Source.AGENT: 0.7, Source.IMPORT: 0.6}
_OF_THE_MOMENT = ("timestamp", "sessionId")


def drafted(caller: Caller, draft: Draft, now: int) -> Memo:
    """It reads the project's files, so call it before taking the write lock."""
    source = caller.origin.source
    said_at = now if draft.said_at is None else draft.said_at
    state = State(
        Status.CURRENT,
        valid_from=min(said_at, now),
        valid_to=None if draft.ttl is None else now + draft.ttl,
        project=None if draft.everywhere else caller.project.id,
        trust=TRUST[source],
        pinned=bool(draft.pinned),
        due=draft.due,
    )
    described = (draft.type, draft.content, draft.context, draft.tags, draft.metadata)
    memo = Memo(
        draft.id or new_id(), caller.namespace, *described, caller.origin, said_at, state, draft.key
    )
    if source is not Source.USER and (suspicion := suspicion_of(draft)):
        memo = memo._replace(suspicion=suspicion, state=state._replace(status=Status.QUARANTINED))
    return memo if draft.type in HISTORY else _tied(caller, memo, draft.triggers)


def suspicion_of(memo: Memo | Draft) -> str:
    about = json.dumps(memo.metadata, ensure_ascii=False) if memo.metadata else ""
    parts = (
        memo.content,
        memo.context,
        " ".join(memo.tags),
        about,
        memo.key,
        *(each.pattern for each in memo.triggers),
    )
    return next(filter(None, map(quarantine.suspicion, filter(None, parts))), "")


def succeeding(memo: Memo, old: Sequence[Memo], draft: Draft) -> Memo:
    """A new version keeps what it does not give anew, except when and where the old was said."""
    first = old[0]
    lasting = {key: value for key, value in first.metadata.items() if key not in _OF_THE_MOMENT}
    everywhere = any(each.state.project is None for each in (memo, *old))
    # A trigger that was read from the old wording goes with it, but one given by name stays.
    named = [trigger for trigger in first.triggers if trigger.named and not draft.triggers]
    return memo._replace(
        type=first.type if draft.type is MemoType.FACT else draft.type,
        tags=memo.tags or first.tags,
        metadata=lasting | dict(memo.metadata),
        key=memo.key or first.key,
        triggers=tuple(dict.fromkeys((*named, *memo.triggers))),
        state=memo.state._replace(
            project=None if everywhere else first.state.project,
            pinned=any(each.state.pinned for each in old) if draft.pinned is None else draft.pinned,
            due=memo.state.due or first.state.due,
        ),
    )


def fingerprint(memo: Memo | Draft) -> str:
    # "Thanks!" said twice is two turns, so history is the same only in the same setting.
    if memo.type in HISTORY:
        return sameness.fingerprint("", json.dumps([memo.content, memo.metadata], sort_keys=True))
    return sameness.fingerprint(memo.content, str(memo.metadata.get("speaker") or ""))


def _named(caller: Caller, trigger: Trigger) -> Trigger:
    """A file's pattern is kept from the top of the project, as paths are matched."""
    pattern = trigger.pattern.strip().removeprefix("./")
    if trigger.kind is TriggerKind.FILE:
        pattern = pattern.removeprefix(os.path.join(Worktree(caller.folder).top, ""))
    return Trigger(
        trigger.kind, pattern, trigger.hold and caller.origin.source is Source.USER, named=True
    )


def _tied(caller: Caller, memo: Memo, named: Sequence[Trigger]) -> Memo:
    source, grounding = caller.origin.source, Grounding()
    searching = source is not Source.IMPORT
    if memo.state.project and (searching or "/" in memo.content or "`" in memo.content):
        grounding = anchors.ground(Worktree(caller.folder), memo.content, searching=searching)
    is_own = source is Source.USER
    found = [
        *(_named(caller, trigger) for trigger in named),
        *triggers.inferred(memo.content, may_hold=is_own),
        *anchors.file_triggers(grounding),
    ]
    return memo._replace(grounding=grounding, triggers=tuple(dict.fromkeys(found)))
