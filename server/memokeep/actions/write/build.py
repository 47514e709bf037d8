"""Building a memo from a validated draft: its origin, trust, quarantine, anchors and triggers."""

import json
from collections.abc import Sequence

from memokeep.actions.caller import Caller
from memokeep.memo import (
    PACKAGE,
    PASTED,
    SCRIPTED,
    SENSITIVE,
    TURNS_AND_NOTES,
    CodeSnapshot,
    Draft,
    Memo,
    MemoType,
    Source,
    State,
    Status,
    new_id,
)
from memokeep.text import fingerprints

TRUST = {Source.USER: 1.0, Source.TEAM: 0.8, Source.AGENT: 0.7, Source.IMPORT: 0.6}
WITHHELD_TRUST = 0.2  # Below what may be shown unasked.
# Metadata about when and where a version was said, which the next version does not inherit.
_NOT_INHERITED = (
    "timestamp",
    "sessionId",
    "turn",
    "derived",
    "sources",
    "subject",
    "read_by",
    "firm",
    PASTED,
)


def build_memo(
    caller: Caller, draft: Draft, now: int, snapshot: CodeSnapshot | None = None
) -> Memo:
    """Build the memo that a draft becomes. Suspect text is quarantined unless the person wrote it.

    Without a `snapshot` it takes one, which may run git, so call it before taking the write lock.
    """
    source = caller.origin.source
    said_at = now if draft.said_at is None else draft.said_at
    is_scripted = draft.type is MemoType.TURN and draft.metadata.get(SCRIPTED) is True
    state = State(
        Status.CURRENT,
        valid_from=min(said_at, now),
        valid_to=None if draft.ttl is None else now + draft.ttl,
        project=None if draft.everywhere else caller.project.id or None,
        trust=WITHHELD_TRUST if is_scripted else TRUST[source],
        pinned=bool(draft.pinned),
        due=draft.due,
    )
    memo = Memo(
        id=draft.id or new_id(),
        namespace=caller.namespace,
        type=draft.type,
        content=draft.content,
        context=draft.context,
        tags=draft.tags,
        metadata=draft.metadata,
        origin=caller.origin,
        said_at=said_at,
        state=state,
        key=draft.key,
    )
    if source is not Source.USER and (suspicion := suspicion_of(draft)):
        memo = memo._replace(suspicion=suspicion, state=state._replace(status=Status.QUARANTINED))
    if draft.type in TURNS_AND_NOTES:
        return memo
    # A file's rows were not said where it is imported, but a paste was.
    was_said_here = source in (Source.USER, Source.AGENT) or bool(draft.turn)
    if caller.package and state.project and was_said_here:
        memo = memo._replace(metadata={**memo.metadata, PACKAGE: caller.package})
    from memokeep.actions.write import attach  # Late, since every prompt passes here as a turn.

    snapshot = snapshot or attach.snapshot_for(caller, draft)
    return attach.attach_anchors_and_triggers(caller, memo, draft.triggers, snapshot)


def suspicion_of(memo: Memo | Draft) -> str:
    """Return why a memo's text or fields should be quarantined, or an empty string."""
    from memokeep.rules import quarantine

    for text in (memo.content, *secondary_texts(memo)):
        if suspicion := quarantine.suspicion(text):
            return suspicion
    return ""


def secondary_texts(memo: Memo | Draft) -> list[str]:
    """List all that a memo's author wrote besides its text."""
    about = json.dumps(memo.metadata, ensure_ascii=False) if memo.metadata else ""
    patterns = (each.pattern for each in memo.triggers)
    return list(filter(None, (memo.context, " ".join(memo.tags), about, memo.key, *patterns)))


def inherit_from(memo: Memo, old: Sequence[Memo], draft: Draft) -> Memo:
    """Give a new version the type, tags, metadata, scope and pin that it does not set itself.

    It keeps the package too, wherever the change was made.
    """
    first = old[0]
    lasting = {key: value for key, value in first.metadata.items() if key not in _NOT_INHERITED}
    everywhere = any(each.state.project is None for each in (memo, *old))
    # A trigger that was read from the old wording goes with it, but one given by name stays.
    named = [trigger for trigger in first.triggers if trigger.named and not draft.triggers]
    tags = memo.tags or first.tags
    if any(each.is_sensitive for each in old):
        tags = tuple(dict.fromkeys((*tags, SENSITIVE)))
    return memo._replace(
        type=first.type if draft.type is MemoType.FACT and not draft.is_type_given else draft.type,
        tags=tags,
        metadata=lasting | {key: value for key, value in memo.metadata.items() if key != PACKAGE},
        key=memo.key or first.key,
        triggers=tuple(dict.fromkeys((*named, *memo.triggers))),
        state=memo.state._replace(
            project=None if everywhere else first.state.project,
            pinned=any(each.state.pinned for each in old) if draft.pinned is None else draft.pinned,
            due=memo.state.due or first.state.due,
        ),
    )


def tombstone_hash(memo: Memo | Draft) -> str:
    """Return the hash that is all that is kept of a memo once it is erased."""
    conversation_id = memo.metadata.get("sessionId") if memo.type is MemoType.TURN else None
    return fingerprints.tombstone_of_turn(memo.content, str(conversation_id or ""))


def fingerprint(memo: Memo | Draft) -> str:
    """Return the digest by which a memo's duplicates are found.

    "Thanks!" said twice is two turns, so a turn or a note must match in its metadata too.
    """
    if memo.type in TURNS_AND_NOTES:
        exactly = json.dumps([memo.content, memo.metadata], sort_keys=True)
        return fingerprints.fingerprint("", exactly)
    return fingerprints.fingerprint(memo.content, str(memo.metadata.get("speaker") or ""))
