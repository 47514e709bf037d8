"""The one road for new text: screening, then duplicate or replacement, in one transaction."""

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from memokeep import limits
from memokeep.actions.caller import Caller
from memokeep.actions.screening import check_text, screened
from memokeep.errors import Refused
from memokeep.memo import (
    HISTORY,
    Action,
    Draft,
    Memo,
    MemoType,
    Source,
    State,
    Status,
    new_id,
)
from memokeep.rules import sameness, words
from memokeep.rules.passages import passages
from memokeep.store import Store
from memokeep.store.index import Span

TRUST = {Source.USER: 1.0, Source.TEAM: 0.8, Source.AGENT: 0.7, Source.IMPORT: 0.6}
_OF_THE_MOMENT = ("timestamp", "sessionId")


class Outcome(StrEnum):
    STORED = "stored"
    UNCHANGED = "unchanged"
    REPLACED = "replaced"


class Receipt(NamedTuple):
    outcome: Outcome
    memo: Memo
    replaced: Sequence[Memo] = ()
    conflicts: Sequence[Memo] = ()


def remember(caller: Caller, draft: Draft) -> Receipt:
    caller.require_enabled()
    check_text("namespace", caller.namespace, limits.NAME_CHARS)
    return admit(caller, screened(draft))


def admit(caller: Caller, draft: Draft) -> Receipt:
    """Store a draft that has been screened."""
    with caller.store.writing():
        change = caller.change(Action.STORE)
        old = [_replaceable(caller, memo_id) for memo_id in dict.fromkeys(draft.replaces)]
        memo = _drafted(caller, draft, old, change.at)
        twin = _twin(caller, memo, change.at, anywhere_here=bool(old))
        if twin and twin in old and memo.content != twin.content:
            twin = None  # Naming a memo replaces it even if only its spelling changes.
        old = [each for each in old if each != twin]
        if twin and not old:
            return Receipt(Outcome.UNCHANGED, _repeated(caller, twin, memo, draft))
        start = change.at if twin else memo.state.valid_from
        if twin:
            memo = _succeeding(twin, memo.state)
        else:
            insert(caller.store, memo)
        retired = [each._replace(state=_replaced(each.state, memo.id, start)) for each in old]
        change = change._replace(action=Action.REPLACE) if old else change
        caller.record(change, [(each.id, each.state) for each in (*retired, memo)])
    return Receipt(Outcome.REPLACED if old else Outcome.STORED, memo, retired)


def replace(
    caller: Caller, memo_id: str, content: str, context: str = "", ttl: int | None = None
) -> Receipt:
    return remember(caller, Draft(content, context=context, ttl=ttl, replaces=(memo_id,)))


def insert(store: Store, memo: Memo) -> None:
    """Add screened text and its full-text rows. Vectors follow, so no write awaits a model."""
    store.memos.add(memo, fingerprint(memo))
    about = words.terms(" ".join([memo.context, *memo.tags]))
    for start, stop in passages(memo.content):
        terms = words.terms(memo.content[start:stop])
        store.index.add(Span(memo.id, start, stop), terms if start else terms + about)


def fingerprint(memo: Memo | Draft) -> str:
    # "Thanks!" said twice is two turns, so history is the same only in the same setting.
    if memo.type in HISTORY:
        return sameness.fingerprint("", json.dumps([memo.content, memo.metadata], sort_keys=True))
    return sameness.fingerprint(memo.content, str(memo.metadata.get("speaker") or ""))


def _drafted(caller: Caller, draft: Draft, old: Sequence[Memo], now: int) -> Memo:
    draft = _inheriting(draft, old[0]) if old else draft
    said_at = now if draft.said_at is None else draft.said_at
    everywhere = draft.everywhere or any(each.state.project is None for each in old)
    project = old[0].state.project if old else caller.project.id
    state = State(
        Status.CURRENT,
        valid_from=min(said_at, now),
        valid_to=None if draft.ttl is None else now + draft.ttl,
        project=None if everywhere else project,
        trust=TRUST[caller.origin.source],
        pinned=any(each.state.pinned for each in old) if draft.pinned is None else draft.pinned,
    )
    described = (draft.type, draft.content, draft.context, draft.tags, draft.metadata)
    return Memo(draft.id or new_id(), caller.namespace, *described, caller.origin, said_at, state)


def _inheriting(draft: Draft, old: Memo) -> Draft:
    """A new version keeps what it does not give anew, except when and where the old was said."""
    lasting = {key: value for key, value in old.metadata.items() if key not in _OF_THE_MOMENT}
    return draft._replace(
        type=old.type if draft.type is MemoType.FACT else draft.type,
        tags=draft.tags or old.tags,
        metadata=lasting | dict(draft.metadata),
    )


def _twin(caller: Caller, memo: Memo, now: int, *, anywhere_here: bool) -> Memo | None:
    """A current memo that says the same, wherever the new one would be seen."""
    project = memo.state.project or (caller.project.id if anywhere_here else None)
    twins = caller.store.memos.twins(fingerprint(memo), caller.here._replace(project=project), now)
    return next((twin for twin in twins if twin.state.project in (project, None)), None)


def _succeeding(twin: Memo, wanted: State) -> Memo:
    """A memo that already says the new text takes over the old one's pin and global scope."""
    project = twin.state.project and wanted.project
    state = twin.state._replace(pinned=twin.state.pinned or wanted.pinned, project=project)
    return twin._replace(state=state)


def _repeated(caller: Caller, twin: Memo, again: Memo, draft: Draft) -> Memo:
    """A repeat adds no text, but it can pin a memo, make it last longer, or vouch for it."""
    old, new = twin.state, again.state
    state = old._replace(
        pinned=old.pinned if draft.pinned is None else draft.pinned,
        valid_to=max(old.valid_to, new.valid_to) if old.valid_to and new.valid_to else None,
        trust=new.trust if caller.origin.source is Source.USER else old.trust,
    )
    if state != old:
        pinning = Action.PIN if state.pinned else Action.UNPIN
        action = Action.CONFIRM if state.pinned == old.pinned else pinning
        caller.record(caller.change(action), [(twin.id, state)])
    return twin._replace(state=state)


def _replaceable(caller: Caller, memo_id: str) -> Memo:
    memo = caller.memo(memo_id)
    if memo.state.status is Status.REPLACED:
        raise Refused(
            f"{memo.id} was already replaced by {memo.state.replaced_by}. Replace that one instead."
        )
    if memo.state.status is not Status.CURRENT:
        raise Refused(f"{memo.id} is {memo.state.status}. Store the new text as a memo of its own.")
    return memo


def _replaced(state: State, by: str, at: int) -> State:
    return state.ended(Status.REPLACED, at)._replace(replaced_by=by)
