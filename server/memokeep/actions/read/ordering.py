"""Memos before history. Turns and notes are many, and they tell of things as they once were."""

from collections.abc import Mapping

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import summaries
from memokeep.memo import STANDING, TURNS_AND_NOTES, Memo, MemoType
from memokeep.rules import turns
from memokeep.search import relevance
from memokeep.search.query import Match, Query
from memokeep.text import overlap, words

_OPENING_CHARS = 60
_LATELY = 50


def order_matches(caller: Caller, query: Query, matches: list[Match]) -> list[Match]:
    """Up to half the places are held for relevant memos, and a close one goes first."""
    found = caller.store.memos.get([match.span.memo for match in matches])
    if not any(memo.type in TURNS_AND_NOTES for memo in found.values()):
        return matches
    filters = query.filters
    anything = filters._replace(types=STANDING, tags=(), since=None, until=None, source=None)
    wider = query._replace(
        filters=anything._replace(retired=True), limit=2 * query.limit, thorough=False
    )
    near = caller.find(caller.store, wider).matches
    near = [match for match in near if relevance.worth_packing(match)]
    memos = caller.store.memos.get([match.span.memo for match in near])
    now, is_past = clock.now(), filters.as_of is not None or filters.known_at is not None
    in_use = {key: memo for key, memo in memos.items() if is_past or memo.is_current(now)}
    outdated = [memo for key, memo in memos.items() if key not in in_use and not memo.is_withheld]
    outdated += [] if is_past else recently_forgotten(caller)

    asked_for = caller.store.memos.visible_among(list(in_use), filters, now)
    admitted = [match for match in near if match.span.memo in asked_for]
    held = admitted[: (query.limit + 1) // 2]
    shown = [in_use[match.span.memo] for match in held]
    kept = [
        match
        for match in matches
        if (memo := found.get(match.span.memo))
        and not _is_echo(memo, match, shown, outdated, in_use)
        and not _is_redundant(caller, memo, now)
    ]
    ranked = {match.span.memo: match for match in (*held, *_informative(kept, found))}
    if not held:
        return list(ranked.values())
    sure = {match.span.memo for match in held}
    first = {match.span.memo for match in held if relevance.worth_leading(match)}
    others = [key for key in ranked if key not in sure][: query.limit - len(sure)]
    order = sorted([*sure, *others], key=lambda key: (key not in first, -ranked[key].score, key))
    return [ranked[key] for key in order]


def recently_forgotten(caller: Caller) -> list[Memo]:
    """The memos that the person has lately taken back, whose words no turn should show."""
    return caller.store.memos.forgotten(caller.here, clock.now(), _LATELY)


def _informative(matches: list[Match], found: Mapping[str, Memo]) -> list[Match]:
    """Less a turn that is said again word for word, small talk, and unrelated conversations."""
    listed = [(match, found[match.span.memo]) for match in matches]
    fitting = {memo.conversation for match, memo in listed if relevance.stands_alone(match)}
    distinct: dict[object, Match] = {}
    for match, memo in listed:
        if not memo.conversation:
            distinct[memo.id] = match
        elif match.shared or (memo.conversation in fitting and _may_belong(memo, match)):
            distinct.setdefault((memo.content, str(memo.metadata.get("speaker"))), match)
    return list(distinct.values())


def _may_belong(turn: Memo, match: Match) -> bool:
    says_something = len(turn.content) > _OPENING_CHARS or words.query_terms(turn.content)
    return bool(says_something) and relevance.may_answer(match)


def _is_echo(
    turn: Memo, match: Match, shown: list[Memo], outdated: list[Memo], in_use: Mapping[str, Memo]
) -> bool:
    """Whether a turn only repeats a memo that is shown, or would bring back one out of use."""
    if turn.type is not MemoType.TURN:
        return False
    if any(overlap.adds_nothing(turn.content, memo.content) for memo in shown):
        return True
    passage = turn.content[match.span.start : match.span.stop]
    return any(overlap.repeats(passage, memo.content) for memo in outdated) and not any(
        overlap.repeats(passage, memo.content) for memo in in_use.values()
    )


def _is_redundant(caller: Caller, memo: Memo, now: int) -> bool:
    """A summary of memos that have since changed, or the very prompt that is being answered."""
    if memo.type is MemoType.NOTE:
        return summaries.is_stale(caller, memo, now)
    conversation_id = memo.conversation
    if (
        conversation_id != caller.origin.conversation
        or memo.metadata.get("speaker") != turns.PERSON
    ):
        return False
    return bool(conversation_id) and memo in caller.store.turns.of(
        conversation_id, caller.here, now, 1
    )
