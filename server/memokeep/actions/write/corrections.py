"""What a new memo does to the ones before it: replace one, conflict with some, or neither."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.errors import StoreUnavailable
from memokeep.memo import CORRECTABLE, Filter, Memo
from memokeep.rules.corrections import LONGEST, Verdict, judge, tells_of_change, wording
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.store import sensitive

_COMPARED = 20
_MOST_CONFLICTS = 3


class CorrectionResult(NamedTuple):
    replaces: Sequence[Memo] = ()
    conflicts: Sequence[Memo] = ()
    superseded_by: Memo | None = None  # A newer memo that already replaces this late arrival.

    @property
    def all_memos(self) -> list[Memo]:
        """List every memo that the new one disagrees with, whichever of them would win."""
        newer = [self.superseded_by] if self.superseded_by else []
        return [*self.replaces, *self.conflicts, *newer]


def find_by_key(caller: Caller, memo: Memo) -> CorrectionResult:
    ids = caller.store.memos.with_key(memo.key, caller.here, clock.now())
    held = [
        old
        for old in caller.store.memos.get(ids).values()
        if old.state.project == memo.state.project
    ]
    newer = [old for old in held if _said(old) > _said(memo)]
    return CorrectionResult(superseded_by=newer[0]) if newer else CorrectionResult(held)


def find_by_wording(caller: Caller, memo: Memo) -> CorrectionResult:
    if (
        memo.type not in CORRECTABLE
        or len(memo.content) > LONGEST
        or memo.content.startswith(("{", "["))
    ):
        return CorrectionResult()
    text = wording.search_text(memo.content)
    matches = keyword.find(caller.store, Query(text, _correctable(caller), _COMPARED)).matches
    others = caller.store.memos.get([match.span.memo for match in matches])
    ranked = (others[match.span.memo] for match in matches)
    verdicts = [(other, _verdict(memo, other)) for other in ranked if _same_voice(memo, other)]
    sure = [other for other, verdict in verdicts if verdict is Verdict.REPLACES]
    # One sentence that seems to retire several memos has been misread for some of them.
    if len(sure) == 1 and _may_settle(memo, sure[0]):
        return (
            CorrectionResult(superseded_by=sure[0])
            if _said(sure[0]) > _said(memo)
            else CorrectionResult(sure)
        )
    unsure = [other for other, verdict in verdicts if verdict is Verdict.CONFLICTS]
    return CorrectionResult(conflicts=[*sure, *unsure][:_MOST_CONFLICTS])


def flag_conflict_by_meaning(caller: Caller, memo: Memo) -> list[Memo]:
    """Flag a stored memo's nearest in meaning, if it reads as a reworded correction of that."""
    if (
        memo.type not in CORRECTABLE
        or not tells_of_change(memo.content)
        or not wording.may_disagree("", memo.content)
    ):
        return []
    if sum(caller.store.memos.count(_correctable(caller), clock.now()).values()) < 2:
        return []
    with suppress(StoreUnavailable):  # The memo itself is safe already.
        if sensitive.find(caller.store).covers(memo):
            return []  # Its text would be the query, which an endpoint may see.
        matches = caller.find(caller.store, Query(memo.content, _correctable(caller), 5)).matches
        near = [
            (m.closeness, m.span.memo) for m in matches if m.closeness and m.span.memo != memo.id
        ]
        (closest, other_id), (chance, _), *_ = [*sorted(near, reverse=True), (0, ""), (0, "")]
        other = caller.store.memos.get([other_id]).get(other_id)
        # In a large store something is always near, so only the lead over the next counts.
        lead = closest - max(chance, 0)
        if (
            other
            and _same_voice(memo, other)
            and _verdict(memo, other, lead) is not Verdict.COEXISTS
        ):
            with caller.store.writing():
                caller.store.conflicts.add(memo.id, other.id)
            return [other]
    return []


def _said(memo: Memo) -> int:
    """A time in the future counts as the moment of storing, or it would beat every later update."""
    return min(memo.said_at, memo.state.valid_from)


def _correctable(caller: Caller) -> Filter:
    return caller.here._replace(types=CORRECTABLE)


def _verdict(one: Memo, other: Memo, closeness: float = 0.0) -> Verdict:
    older, newer = (one, other) if _said(one) < _said(other) else (other, one)
    verdict = judge(
        wording.in_first_person(older.content), wording.in_first_person(newer.content), closeness
    )
    if verdict is Verdict.CONFLICTS and not wording.may_disagree(older.content, newer.content):
        return Verdict.COEXISTS
    return verdict


def _same_voice(memo: Memo, other: Memo) -> bool:
    """What Ana says of herself does not correct what Ben said, nor one key another."""
    speakers = [each.metadata.get("speaker") for each in (memo, other)]
    return (not all(speakers) or speakers[0] == speakers[1]) and not (memo.key and other.key)


def _may_settle(memo: Memo, other: Memo) -> bool:
    """A project's rule may be an exception to a global one, and a temporary fact will pass."""
    is_personal = other.state.project is None and wording.is_about_speaker(memo.content)
    in_scope = memo.state.project == other.state.project or is_personal
    by_one_person = memo.metadata.get("speaker") == other.metadata.get("speaker")
    return (
        in_scope
        and by_one_person
        and (memo.state.valid_to is None or other.state.valid_to is not None)
    )
