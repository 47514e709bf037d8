"""The one place where a memo enters the store, whatever its source."""

from collections.abc import Container, Iterable, Sequence

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write.build import fingerprint, tombstone_hash
from memokeep.actions.write.policies import Duplicates, Erased, Policy
from memokeep.errors import Refused
from memokeep.memo import PACKAGE, TURNS_AND_NOTES, Draft, Memo, StateChange, holds_in
from memokeep.store import Store, derived
from memokeep.text.fingerprints import tombstone_of_conversation
from memokeep.text.quotations import tombstones_quoted

_PAGE = 500


class Skipped(Refused):
    """The source's policy keeps a memo out. Nothing was written."""


class ErasedEarlier(Skipped):
    """Its id or its text was erased."""


class AlreadyKnown(Skipped):
    """The store has its id or its text."""


def insert_memo(
    caller: Caller,
    memo: Memo,
    history: Sequence[StateChange],
    policy: Policy,
    *,
    retires: Sequence[Memo] = (),
    conflicts: Iterable[str] = (),
    ignored_tombstones: Container[str] = (),
) -> None:
    """Add a validated memo with its history, its conflicts and its full-text rows.

    Call it inside a write. It raises `Skipped` if the policy keeps the memo out. The memo's first
    change also gives each memo in `retires` the state that it is passed with. Vectors are made
    later, so that no write waits for a model.
    """
    check_policy(caller, memo, policy, ignored_tombstones)
    store = caller.store
    store.memos.add(memo, fingerprint(memo))
    if policy.is_indexed:
        store.index.add(memo)
        if memo.triggers:
            from memokeep.actions import trigger_index  # Late, since no turn has triggers.

            trigger_index.publish(caller, memo)
    first, *later = history
    retired = [(each.id, each.state) for each in retires]
    caller.record(first.change, [*retired, (memo.id, first.state)])
    for change, state in later:
        caller.record(change, [(memo.id, state)])
    for other_id in conflicts:
        store.conflicts.add(memo.id, other_id)


def check_policy(
    caller: Caller, memo: Memo | Draft, policy: Policy, ignored_tombstones: Container[str] = ()
) -> None:
    """Raise `Skipped` if a policy keeps a memo out.

    `insert_memo` always does this. Call it beforehand for a preview, or to spare other work.
    """
    is_stored = memo.id and caller.store.memos.get([memo.id])
    if not is_stored and _is_erased(caller, memo, policy.erased, ignored_tombstones):
        raise ErasedEarlier("That was erased. To keep it after all, say it again.")
    if is_stored or _has_duplicate(caller, memo, policy.duplicates):
        raise AlreadyKnown("That is stored already. Search to find it.")


def index_missing(store: Store) -> None:
    """Index every memo that has no full-text rows. Call inside a write."""
    ids = derived.unindexed(store)
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        memos = store.memos.get(page)
        for memo_id in page:
            store.index.add(memos[memo_id])


def tombstone_hashes(memo: Memo | Draft) -> list[str]:
    """List the tombstones that would mean that a memo's text was erased.

    A turn or a note is also erased by its conversation's tombstone, or that of a memo it quotes.
    """
    hashes = [tombstone_hash(memo)]
    if memo.type in TURNS_AND_NOTES:
        hashes += tombstones_quoted(memo.content)
        hashes.append(tombstone_of_conversation(str(memo.metadata.get("sessionId"))))
    return hashes


def _is_erased(caller: Caller, memo: Memo | Draft, rule: Erased, ignored: Container[str]) -> bool:
    erasures = caller.store.erasures
    if not erasures.any():
        return False
    hashes = [] if rule is Erased.ALLOW else tombstone_hashes(memo)
    hashes = [each for each in hashes if each not in ignored]
    since = (memo.said_at or 0) if rule is Erased.ALLOW_IF_SAID_LATER else 0
    return erasures.contains(caller.namespace, memo.id or "", *hashes, since=since)


def _has_duplicate(caller: Caller, memo: Memo | Draft, rule: Duplicates) -> bool:
    if rule is Duplicates.NONE:
        return False
    now = clock.now()
    filters = caller.here._replace(retired=rule is not Duplicates.CURRENT, outer=())
    package = str(memo.metadata.get(PACKAGE) or "")
    found = caller.store.memos.duplicates(fingerprint(memo), filters, now)
    found = [each for each in found if holds_in(each.package, package)]
    if rule is Duplicates.ANY_IN_SAME_SCOPE:
        return any(each.state.project == filters.project for each in found)
    if rule is Duplicates.ANY_BUT_OWN_RETIRED:
        return any(each.is_current(now) or each.origin != caller.origin for each in found)
    return bool(found)
