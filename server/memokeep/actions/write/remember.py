"""Remembering new text, which becomes a new memo, a repeat, a correction or a quarantined memo."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.write import corrections, occurrences, policies, rewording
from memokeep.actions.write.build import build_memo, fingerprint, inherit_from, suspicion_of
from memokeep.actions.write.corrections import CorrectionResult
from memokeep.actions.write.insert import check_policy, insert_memo
from memokeep.actions.write.policies import Policy
from memokeep.actions.write.validation import check_text, validate
from memokeep.errors import Refused
from memokeep.memo import (
    Action,
    CodeSnapshot,
    Draft,
    Memo,
    Source,
    StateChange,
    Status,
    holds_in,
    is_id,
)
from memokeep.rules.credentials import find_credential
from memokeep.text.fingerprints import tombstone_of_text

_TYPED = "typed/"  # Stands in for a conversation, to hold the hashes of `/memos` commands.


class Outcome(StrEnum):
    """What became of a draft."""

    STORED = "stored"
    UNCHANGED = "unchanged"
    REPLACED = "replaced"
    QUARANTINED = "quarantined"


class Receipt(NamedTuple):
    """What storing a draft did: the memo that stands for it, and the others that it affected."""

    outcome: Outcome
    memo: Memo
    replaced: Sequence[Memo] = ()
    conflicts: Sequence[Memo] = ()


def remember(
    caller: Caller,
    draft: Draft,
    policy: Policy = policies.LIVE,
    snapshot: CodeSnapshot | None = None,
) -> Receipt:
    """Validate a draft and store it as a new memo, a repeat or a correction.

    Inside a write, pass a `snapshot` that was taken before it.
    """
    caller.require_enabled()
    check_text("namespace", caller.namespace, limits.NAME_CHARS)
    draft = validate(draft)
    receipt = store_validated(_with_true_author(caller, draft), draft, policy, snapshot)
    is_plain = receipt.outcome is Outcome.STORED and not (receipt.conflicts or draft.key)
    if is_plain and receipt.memo.state.status is Status.CURRENT:
        with _after_commit(caller):
            conflicts = corrections.flag_conflict_by_meaning(caller, receipt.memo)
            return receipt._replace(conflicts=conflicts)
    return receipt


@contextmanager
def _after_commit(caller: Caller) -> Iterator[None]:
    """Log any failure of a step that follows the write, since the memo is stored all the same."""
    try:
        yield
    except Exception as error:
        from memokeep.actions import errorlog

        errorlog.log(caller.home, f"after storing a memo: {errorlog.cause_of(error)}")


def receipt_for(caller: Caller, memo: Memo) -> Receipt:
    """Rebuild the receipt of a stored memo, for a caller that missed it."""
    old = caller.store.memos.predecessors([memo.id])
    pairs = caller.store.conflicts.pairs([memo.id], caller.here, clock.now())
    conflicts = [caller.memo(other_id) for _, other_id in pairs]
    return Receipt(Outcome.REPLACED if old else Outcome.STORED, memo, old, conflicts)


def replace(
    caller: Caller, memo_id: str, content: str, context: str = "", ttl: int | None = None
) -> Receipt:
    """Store new text as the next version of a memo."""
    return remember(caller, Draft(content, context=context, ttl=ttl, replaces=(memo_id,)))


def edit(caller: Caller, memo_id: str, content: str) -> Receipt:
    """Replace only the text: its context and its end stay as they are."""
    memo = caller.memo(memo_id)
    left = (memo.state.valid_to or 0) - clock.now()
    receipt = replace(caller, memo.id, content, memo.context, left if left > 0 else None)
    with _after_commit(caller), caller.store.writing():
        occurrences.carry_over(caller.store, receipt.replaced, receipt.memo)
    return receipt


def store_validated(
    caller: Caller, draft: Draft, policy: Policy, snapshot: CodeSnapshot | None = None
) -> Receipt:
    """Store a draft that has been validated, and count it if the person said it."""
    # The spool has only the clock's word for its times, which is no good while that lags the store.
    is_dated_now = draft.said_at is None
    if policy is policies.SPOOL and (now := caller.now()) > clock.now():
        draft, is_dated_now = draft._replace(said_at=now), True
    check_policy(caller, draft, policy)  # A draft that is skipped must not count as a repeat.
    memo = build_memo(caller, draft, clock.now(), snapshot)
    with caller.store.writing():
        if is_dated_now:  # Of two writers, the one that gets the lock last is the newer.
            memo = _restamped(memo, caller.now(), draft.ttl)
        receipt = _store(caller, memo, draft, policy)
        is_repeat = receipt.outcome is Outcome.UNCHANGED
        if said := occurrences.find(caller, draft, memo.said_at, is_repeat=is_repeat):
            occurrences.record(caller, receipt.memo, said, is_new=receipt.memo.id == memo.id)
        return receipt


def _store(caller: Caller, memo: Memo, draft: Draft, policy: Policy) -> Receipt:
    """Decide whether a memo is suspect, a duplicate or new, and store it accordingly."""
    named = [_replaceable(caller, memo_id) for memo_id in dict.fromkeys(draft.replaces)]
    if memo.suspicion:
        return _quarantine(caller, memo, policy)
    if named:
        memo = inherit_from(memo, named, draft)
    duplicate = _duplicate(caller, memo, anywhere_here=bool(named))
    if not duplicate:
        if not named:
            return store_new(caller, memo, draft, _corrections(caller, memo, draft), policy)
        memo, correction = rewording.keep_warnings(caller, memo, named)
        return store_new(caller, memo, draft, correction, policy)
    others = [each for each in named if each.id != duplicate.id]
    if caller.may_alter(duplicate) and _adds_to(duplicate, memo, named):
        memo, correction = rewording.keep_warnings(caller, memo, [duplicate, *others])
        return store_new(caller, memo, draft, correction, policy)
    if others:
        return _take_over(caller, duplicate, memo, others)
    return _repeat(caller, duplicate, memo, draft)


def repeat(caller: Caller, memo_id: str, draft: Draft) -> Receipt:
    """Count a quote of the person's as a repeat of a memo. Any other draft is stored as usual."""
    memo = caller.current(memo_id)
    adds_more = draft.pinned or draft.triggers or draft.key or draft.is_sensitive
    said = None if adds_more else occurrences.find(caller, draft, clock.now(), is_repeat=True)
    if not said or occurrences.is_by_another(caller.store, memo) or caller.is_beside(memo):
        return remember(caller, draft)
    with caller.store.writing():
        occurrences.record(caller, memo, said, is_new=False)
    return Receipt(Outcome.UNCHANGED, memo)


def _restamped(memo: Memo, now: int, ttl: int | None) -> Memo:
    """Date a memo now. Its end is by the clock, which is what it will be compared with."""
    end = None if ttl is None else max(min(now, clock.now()) + ttl, now)
    state = memo.state._replace(valid_from=now, valid_to=end)
    return memo._replace(said_at=now, state=state)


def _corrections(caller: Caller, memo: Memo, draft: Draft) -> CorrectionResult:
    """Find what a memo corrects. Where its author may not replace those, they are conflicts."""
    # A file's undated row may be of any age, so it is no evidence against what is here.
    undated = caller.origin.source is Source.IMPORT and draft.said_at is None and not draft.turn
    found = corrections.find_by_key(caller, memo) if memo.key else CorrectionResult()
    if not (undated or any(found)):
        found = corrections.find_by_wording(caller, memo)
    may_replace = draft.may_replace and not (undated or _is_unreviewed_proposal(caller, memo))
    if not (may_replace and all(map(caller.may_alter, found.replaces))):
        return CorrectionResult(conflicts=[*found.replaces, *found.conflicts])
    return found


def _is_unreviewed_proposal(caller: Caller, memo: Memo) -> bool:
    """Tell whether an agent picked a memo out of a stored turn, which may quote anyone."""
    turn_id = str(memo.metadata.get("turn"))
    is_named = is_id(turn_id) and caller.origin.source is not Source.USER
    return is_named and bool(caller.store.memos.get([turn_id]))


def store_new(
    caller: Caller, memo: Memo, draft: Draft, correction: CorrectionResult, policy: Policy
) -> Receipt:
    """Insert a memo that is no duplicate, with its replacements and conflicts. Call in a write."""
    old, conflicts, newer = correction
    if old:
        memo = inherit_from(memo, old, draft)
    if newer:
        memo = memo._replace(
            state=memo.state.replaced(newer.id, min(newer.said_at, newer.state.valid_from))
        )
    retired = _retired(old, memo, memo.state.valid_from)
    history = [StateChange(caller.change(Action.REPLACE if old else Action.STORE), memo.state)]
    conflict_ids = [each.id for each in conflicts]
    insert_memo(caller, memo, history, policy, retires=retired, conflicts=conflict_ids)
    return Receipt(Outcome.REPLACED if old else Outcome.STORED, memo, retired, conflicts)


def _quarantine(caller: Caller, memo: Memo, policy: Policy) -> Receipt:
    filters = caller.here._replace(status=Status.QUARANTINED)
    if held := caller.store.memos.duplicates(fingerprint(memo), filters, clock.now()):
        return Receipt(Outcome.QUARANTINED, held[0])
    if released := _duplicate(caller, memo, anywhere_here=False):
        return Receipt(Outcome.UNCHANGED, released)
    insert_memo(caller, memo, [StateChange(caller.change(Action.STORE), memo.state)], policy)
    return Receipt(Outcome.QUARANTINED, memo)


def _duplicate(caller: Caller, memo: Memo, *, anywhere_here: bool) -> Memo | None:
    """Find a current memo that says the same, and is seen wherever the new one would be."""
    project = memo.state.project or (caller.project.id if anywhere_here else None)
    filters = caller.here._replace(project=project)
    for other in caller.store.memos.duplicates(fingerprint(memo), filters, clock.now()):
        is_seen = other.state.project in (project, None) and holds_in(other.package, memo.package)
        if is_seen and other.state.due == memo.state.due:
            return other
    return None


def _adds_to(duplicate: Memo, memo: Memo, named: Sequence[Memo]) -> bool:
    """Tell whether the same words still make a new version: by spelling, key, trigger or tag."""
    is_respelt = duplicate in named and memo.content != duplicate.content
    adds_trigger = any(
        (each.named or each.hold) and each not in duplicate.triggers for each in memo.triggers
    )
    becomes_sensitive = memo.is_sensitive and not duplicate.is_sensitive
    return is_respelt or adds_trigger or becomes_sensitive or memo.key not in ("", duplicate.key)


def _take_over(caller: Caller, duplicate: Memo, new: Memo, old: Sequence[Memo]) -> Receipt:
    """Let a memo that already says the new text replace the old ones, with their pin and scope."""
    state = duplicate.state._replace(
        pinned=duplicate.state.pinned or new.state.pinned,
        project=duplicate.state.project if new.state.project else None,
    )
    memo = duplicate._replace(state=state)
    return Receipt(Outcome.REPLACED, memo, record_replacement(caller, memo, old, caller.now()))


def _repeat(caller: Caller, duplicate: Memo, again: Memo, draft: Draft) -> Receipt:
    """Apply a repeat. It adds no text, but can pin a memo, make it last longer, or confirm it."""
    old, new = duplicate.state, again.state
    state = old._replace(
        pinned=old.pinned if draft.pinned is None else draft.pinned,
        valid_to=max(old.valid_to, new.valid_to) if old.valid_to and new.valid_to else None,
        trust=new.trust if caller.origin.source is Source.USER else old.trust,
    )
    if state != old:
        pinning = Action.PIN if state.pinned else Action.UNPIN
        action = Action.CONFIRM if state.pinned == old.pinned else pinning
        caller.record(caller.change(action), [(duplicate.id, state)])
    return Receipt(Outcome.UNCHANGED, duplicate._replace(state=state))


def record_replacement(caller: Caller, memo: Memo, old: Sequence[Memo], at: int) -> list[Memo]:
    """Let a stored memo replace older ones, and return those. Call inside a write."""
    retired = _retired(old, memo, at)
    states = [(each.id, each.state) for each in (*retired, memo)]
    caller.record(caller.change(Action.REPLACE), states)
    return retired


def _retired(old: Sequence[Memo], successor: Memo, at: int) -> list[Memo]:
    return [each._replace(state=each.state.replaced(successor.id, at)) for each in old]


def _replaceable(caller: Caller, memo_id: str) -> Memo:
    memo = caller.memo(memo_id)
    if memo.state.status is Status.REPLACED:
        raise Refused(
            f"{memo.id} was already replaced by {memo.state.replaced_by}. Replace that one instead."
        )
    if memo.state.status is not Status.CURRENT:
        raise Refused(f"{memo.id} is {memo.state.status}. Store the new text as a memo of its own.")
    caller.require_may_alter(memo)
    return memo


def note_typed(caller: Caller, text: str) -> None:
    """Note that the prompt hook saw the person type this text. No tool can make such a note."""
    if not find_credential(text[: limits.CONTENT_CHARS]):  # Even its hash could be guessed from.
        caller.store.injections.mark_shown(_TYPED, [tombstone_of_text(text)], clock.now())


def _with_true_author(caller: Caller, draft: Draft) -> Caller:
    """Credit the person with what they typed after `/memos`, though the agent stores it."""
    # Only the text was typed. Whatever the agent adds to it gets no pass.
    if caller.origin.source is not Source.AGENT or suspicion_of(draft._replace(content="")):
        return caller
    was_typed = caller.store.injections.take(_TYPED, tombstone_of_text(draft.content))
    return caller.as_source(Source.USER) if was_typed else caller
