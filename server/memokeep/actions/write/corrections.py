"""Finding the stored memos that a new one corrects. `rules/corrections` judges the English."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.write.build import fingerprint
from memokeep.errors import StoreUnavailable
from memokeep.memo import CORRECTABLE, Filter, Memo, are_siblings, holds_in
from memokeep.rules.corrections import LONGEST, Verdict, judge, reworded, tells_of_change, wording
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.store import sensitive

_COMPARED = 20
_COMPARED_BY_MEANING = 5
_MOST_CONFLICTS = 3
# Among 748 statements from real talk, this spares two false conflicts of three.
_LEAST_LEAD = 0.05


class CorrectionResult(NamedTuple):
    """What a new memo does to the stored ones."""

    replaces: Sequence[Memo] = ()
    conflicts: Sequence[Memo] = ()
    superseded_by: Memo | None = None  # A newer memo that already replaces this late arrival.

    @property
    def all_memos(self) -> list[Memo]:
        """List every memo that the new one disagrees with, whichever of them would win."""
        newer = [self.superseded_by] if self.superseded_by else []
        return [*self.replaces, *self.conflicts, *newer]


def find_by_key(caller: Caller, memo: Memo) -> CorrectionResult:
    """Find the memos of the same scope that have a new memo's key. The latest said wins."""
    ids = caller.store.memos.with_key(memo.key, caller.here, clock.now())
    keyed = [
        old
        for old in caller.store.memos.get(ids).values()
        if old.state.project == memo.state.project and holds_in(old.package, memo.package)
    ]
    newer = [old for old in keyed if _said_at(old) > _said_at(memo)]
    return CorrectionResult(superseded_by=newer[0]) if newer else CorrectionResult(keyed)


def find_by_wording(caller: Caller, memo: Memo) -> CorrectionResult:
    """Find the memos that a new one replaces or conflicts with, going by their words."""
    if (
        memo.type not in CORRECTABLE
        or len(memo.content) > LONGEST
        or memo.content.startswith(("{", "["))
    ):
        return CorrectionResult()
    text = wording.search_text(memo.content)
    matches = keyword.find(caller.store, Query(text, _correctable(caller), _COMPARED)).matches
    others = caller.store.memos.get([match.span.memo for match in matches])
    ranked = [others[match.span.memo] for match in matches]
    ranked = [other for other in ranked if not caller.is_beside(other)]
    verdicts = [(other, _verdict(memo, other)) for other in ranked if _may_correct(memo, other)]
    sure = [other for other, verdict in verdicts if verdict is Verdict.REPLACES]
    # One sentence that seems to retire several memos has been misread for some of them.
    # Copies of one text count as one memo.
    is_single = len({fingerprint(other) for other in sure}) == 1
    if is_single and all(_may_replace(memo, other) for other in sure):
        if _said_at(sure[0]) > _said_at(memo):
            return CorrectionResult(superseded_by=sure[0])
        return CorrectionResult(replaces=sure)
    unsure = [other for other, verdict in verdicts if verdict is Verdict.CONFLICTS]
    return CorrectionResult(conflicts=[*sure, *unsure][:_MOST_CONFLICTS])


def flag_conflict_by_meaning(caller: Caller, memo: Memo) -> list[Memo]:
    """Put a stored memo in conflict with its nearest in meaning, if it seems to correct that.

    It returns the other memo, or nothing.
    """
    if memo.type not in CORRECTABLE:
        return []
    if not (tells_of_change(memo.content) and wording.may_disagree("", memo.content)):
        return []
    if sum(caller.store.memos.count(_correctable(caller), clock.now()).values()) < 2:
        return []
    with suppress(StoreUnavailable):  # The memo itself is safe already.
        if sensitive.find(caller.store).covers(memo):
            return []  # Its text would be the query, which an endpoint may see.
        other, closeness = _nearest(caller, memo)
        if (
            other
            and _may_correct(memo, other)
            and _verdict(memo, other, closeness) is not Verdict.COEXISTS
        ):
            with caller.store.writing():
                caller.store.conflicts.add(memo.id, other.id)
            return [other]
    return []


def _nearest(caller: Caller, memo: Memo) -> tuple[Memo | None, float]:
    """Find the nearest other memo in meaning, and how near it is to the news in this one.

    In a large store something is always near, so it must also stand out from the next.
    """
    near = _closeness_by_id(caller, memo.content)
    near.pop(memo.id, None)
    ids = sorted(near, key=lambda each: -near[each])
    if not ids or (len(ids) > 1 and near[ids[0]] - near[ids[1]] < _LEAST_LEAD):
        return None, 0
    other = caller.store.memos.get(ids[:1]).get(ids[0])
    if other and (news := reworded.news_in(memo.content, other.content)) != memo.content:
        near = _closeness_by_id(caller, news)
    return other, near.get(ids[0], 0)


def _closeness_by_id(caller: Caller, text: str) -> dict[str, float]:
    ranking = caller.find(caller.store, Query(text, _correctable(caller), _COMPARED_BY_MEANING))
    return {each.span.memo: each.closeness for each in ranking.matches if each.closeness}


def _said_at(memo: Memo) -> int:
    """Return when a memo was said. A time far ahead would beat every update, so it is ignored."""
    said_at = min(memo.said_at, memo.state.valid_from)
    return 0 if said_at > clock.now() + clock.MAX_SKEW else said_at


def _correctable(caller: Caller) -> Filter:
    return caller.here._replace(types=CORRECTABLE)


def _verdict(one: Memo, other: Memo, closeness: float = 0.0) -> Verdict:
    older, newer = (one, other) if _said_at(one) < _said_at(other) else (other, one)
    verdict = judge(
        wording.in_first_person(older.content), wording.in_first_person(newer.content), closeness
    )
    if verdict is Verdict.CONFLICTS and not wording.may_disagree(older.content, newer.content):
        return Verdict.COEXISTS
    return verdict


def _may_correct(memo: Memo, other: Memo) -> bool:
    """Tell whether two memos bear on each other. Two speakers, keys or packages never do."""
    if memo.state.project == other.state.project and are_siblings(memo.package, other.package):
        return False
    speakers = [each.metadata.get("speaker") for each in (memo, other)]
    return (not all(speakers) or speakers[0] == speakers[1]) and not (memo.key and other.key)


def _may_replace(memo: Memo, other: Memo) -> bool:
    """Tell whether a memo may retire another outright, and not merely conflict with it.

    A project's rule may be an exception to a global one, as a package's may be to its project's
    unless it tells of a change. A temporary fact will pass.
    """
    is_personal = other.state.project is None and wording.is_about_speaker(memo.content)
    is_same_place = memo.package == other.package or (
        holds_in(other.package, memo.package) and tells_of_change(memo.content)
    )
    in_scope = (memo.state.project == other.state.project and is_same_place) or is_personal
    by_one_person = memo.metadata.get("speaker") == other.metadata.get("speaker")
    return (
        in_scope
        and by_one_person
        and (memo.state.valid_to is None or other.state.valid_to is not None)
    )
