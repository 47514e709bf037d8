"""The one road for new text: screening, quarantine, duplicate or correction, one transaction."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions import correct, occurrences, trust
from memokeep.actions.caller import Caller
from memokeep.actions.correct import Bearing
from memokeep.actions.drafting import drafted, fingerprint, succeeding
from memokeep.actions.inserting import insert
from memokeep.actions.screening import check_text, screened
from memokeep.errors import Refused
from memokeep.memo import SENSITIVE, Action, Draft, Memo, Source, Status


class Outcome(StrEnum):
    STORED = "stored"
    UNCHANGED = "unchanged"
    REPLACED = "replaced"
    QUARANTINED = "quarantined"


class Receipt(NamedTuple):
    outcome: Outcome
    memo: Memo
    replaced: Sequence[Memo] = ()
    conflicts: Sequence[Memo] = ()


def remember(caller: Caller, draft: Draft) -> Receipt:
    caller.require_enabled()
    check_text("namespace", caller.namespace, limits.NAME_CHARS)
    draft = screened(draft)
    receipt = admit(trust.as_its_author(caller, draft), draft)
    is_plain = receipt.outcome is Outcome.STORED and not (receipt.conflicts or draft.key)
    if is_plain and receipt.memo.state.status is Status.CURRENT:
        return receipt._replace(conflicts=correct.by_meaning(caller, receipt.memo))
    return receipt


def receipt_for(caller: Caller, memo: Memo) -> Receipt:
    """What storing this memo did, for a caller that was not there to be told."""
    old = caller.store.memos.predecessors([memo.id])
    pairs = caller.store.ties.rivals([memo.id], caller.here, clock.now())
    rivals = [caller.memo(rival) for _, rival in pairs]
    return Receipt(Outcome.REPLACED if old else Outcome.STORED, memo, old, rivals)


def replace(
    caller: Caller, memo_id: str, content: str, context: str = "", ttl: int | None = None
) -> Receipt:
    return remember(caller, Draft(content, context=context, ttl=ttl, replaces=(memo_id,)))


def edit(caller: Caller, memo_id: str, content: str) -> Receipt:
    """Replace only the text: its context and its end stay as they are."""
    memo = caller.memo(memo_id)
    left = (memo.state.valid_to or 0) - clock.now()
    receipt = replace(caller, memo.id, content, memo.context, left if left > 0 else None)
    with caller.store.writing():
        occurrences.carry_over(caller.store, receipt.replaced, receipt.memo)
    return receipt


def admit(caller: Caller, draft: Draft) -> Receipt:
    """Store a draft that has been screened, and count it if the person said it."""
    memo = drafted(caller, draft, clock.now())
    with caller.store.writing():
        if draft.said_at is None:  # Of two writers, the one that gets the lock last is the newer.
            memo = _restamped(memo, clock.now())
        receipt = _admit(caller, memo, draft)
        is_repeat = receipt.outcome is Outcome.UNCHANGED
        if said := occurrences.find(caller, draft, memo.said_at, is_repeat=is_repeat):
            occurrences.record(caller, receipt.memo, said, is_new=receipt.memo.id == memo.id)
        return receipt


def _admit(caller: Caller, memo: Memo, draft: Draft) -> Receipt:
    named = [_replaceable(caller, memo_id) for memo_id in dict.fromkeys(draft.replaces)]
    if memo.suspicion:
        return _quarantine(caller, memo)
    memo = succeeding(memo, named, draft) if named else memo
    twin = _twin(caller, memo, anywhere_here=bool(named))
    if twin and caller.may_alter(twin) and _adds_to(twin, memo, named):
        named, twin = list({each.id: each for each in (twin, *named)}.values()), None
    if twin:
        old = [each for each in named if each.id != twin.id]
        return _take_over(caller, twin, memo, old) if old else _repeat(caller, twin, memo, draft)
    bearing = Bearing(named) if named else _bearing(caller, memo, draft)
    return store_new(caller, memo, draft, bearing)


def repeat(caller: Caller, memo_id: str, draft: Draft) -> Receipt:
    """Count a quote of the person's as a repeat of a memo. Any other draft is stored as usual."""
    memo = caller.current(memo_id)
    adds_more = draft.pinned or draft.triggers or draft.key or SENSITIVE in draft.tags
    said = None if adds_more else occurrences.find(caller, draft, clock.now(), is_repeat=True)
    if not said or occurrences.is_note(caller.store, memo):
        return remember(caller, draft)
    with caller.store.writing():
        occurrences.record(caller, memo, said, is_new=False)
    return Receipt(Outcome.UNCHANGED, memo)


def _restamped(memo: Memo, now: int) -> Memo:
    end = memo.state.valid_to
    state = memo.state._replace(valid_from=now, valid_to=end and end + now - memo.said_at)
    return memo._replace(said_at=now, state=state)


def _bearing(caller: Caller, memo: Memo, draft: Draft) -> Bearing:
    # A file's undated row may be of any age, so it is no evidence against what is here.
    undated = caller.origin.source is Source.IMPORT and draft.said_at is None
    found = correct.by_key(caller, memo) if memo.key else Bearing()
    if not (undated or any(found)):
        found = correct.by_wording(caller, memo)
    # What a model wrote replaces nothing, nor what was picked from talk without a review.
    is_picked = "turn" in memo.metadata and caller.origin.source is not Source.USER
    is_derived = is_picked or bool(memo.metadata.get("derived"))
    if undated or is_derived or not all(map(caller.may_alter, found.replaces)):
        return Bearing(rivals=[*found.replaces, *found.rivals])
    return found


def store_new(caller: Caller, memo: Memo, draft: Draft, bearing: Bearing) -> Receipt:
    """Insert a memo that is no duplicate, with its replacements and conflicts. Call in a write."""
    old, rivals, newer = bearing
    if old:
        memo = succeeding(memo, old, draft)
    if newer:
        memo = memo._replace(
            state=memo.state.replaced(newer.id, min(newer.said_at, newer.state.valid_from))
        )
    insert(caller, memo)
    for rival in rivals:
        caller.store.ties.add_conflict(memo.id, rival.id)
    retired = record_change(caller, memo, old, memo.state.valid_from)
    return Receipt(Outcome.REPLACED if old else Outcome.STORED, memo, retired, rivals)


def _quarantine(caller: Caller, memo: Memo) -> Receipt:
    wanted = caller.here._replace(status=Status.QUARANTINED)
    if held := caller.store.memos.twins(fingerprint(memo), wanted, clock.now()):
        return Receipt(Outcome.QUARANTINED, held[0])
    if released := _twin(caller, memo, anywhere_here=False):
        return Receipt(Outcome.UNCHANGED, released)
    insert(caller, memo)
    record_change(caller, memo, (), memo.said_at)
    return Receipt(Outcome.QUARANTINED, memo)


def _twin(caller: Caller, memo: Memo, *, anywhere_here: bool) -> Memo | None:
    """A current memo that says the same, wherever the new one would be seen."""
    project = memo.state.project or (caller.project.id if anywhere_here else None)
    wanted = caller.here._replace(project=project)
    twins = caller.store.memos.twins(fingerprint(memo), wanted, clock.now())
    alike = (twin for twin in twins if twin.state.due == memo.state.due)
    return next((twin for twin in alike if twin.state.project in (project, None)), None)


def _adds_to(twin: Memo, memo: Memo, named: Sequence[Memo]) -> bool:
    """Whether the same words still make a new version: a new spelling, key, trigger or guard."""
    respelt = twin in named and memo.content != twin.content
    triggered = any(
        (each.named or each.hold) and each not in twin.triggers for each in memo.triggers
    )
    guarded = memo.is_sensitive and not twin.is_sensitive
    return respelt or triggered or guarded or memo.key not in ("", twin.key)


def _take_over(caller: Caller, twin: Memo, wanted: Memo, old: Sequence[Memo]) -> Receipt:
    """A memo that already says the new text gets the old one's pin and global scope."""
    pinned = twin.state.pinned or wanted.state.pinned
    state = twin.state._replace(pinned=pinned, project=twin.state.project and wanted.state.project)
    memo = twin._replace(state=state)
    return Receipt(Outcome.REPLACED, memo, record_change(caller, memo, old, clock.now()))


def _repeat(caller: Caller, twin: Memo, again: Memo, draft: Draft) -> Receipt:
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
    return Receipt(Outcome.UNCHANGED, twin._replace(state=state))


def record_change(caller: Caller, memo: Memo, old: Sequence[Memo], at: int) -> list[Memo]:
    """Log that a memo stands, in place of any old ones, and return those. Call inside a write."""
    retired = [each._replace(state=each.state.replaced(memo.id, at)) for each in old]
    change = caller.change(Action.REPLACE if old else Action.STORE)
    caller.record(change, [(each.id, each.state) for each in (*retired, memo)])
    return retired


def _replaceable(caller: Caller, memo_id: str) -> Memo:
    memo = caller.memo(memo_id)
    if memo.state.status is Status.REPLACED:
        raise Refused(
            f"{memo.id} was already replaced by {memo.state.replaced_by}. Replace that one instead."
        )
    if memo.state.status is not Status.CURRENT:
        raise Refused(f"{memo.id} is {memo.state.status}. Store the new text as a memo of its own.")
    caller.respect_hold(memo)
    return memo
