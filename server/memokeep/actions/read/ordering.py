"""Ordering search matches so that turns and notes do not crowd out memos.

Turns and notes far outnumber memos, and they describe things as they once were.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from memokeep import clock
from memokeep.actions.caller import Caller
from memokeep.actions.read import summaries, superseded
from memokeep.actions.read.outdated import recently_forgotten
from memokeep.memo import STANDING, TURNS_AND_NOTES, Memo, MemoType
from memokeep.rules import turns
from memokeep.search import relevance
from memokeep.search.query import Match, Query
from memokeep.text import overlap, words

_SMALL_TALK_CHARS = 60  # A turn up to this long, with no content words, is small talk.
_IDENTIFIER = r"\b(?=\w{0,60}(?:[^\W_]_[^\W_]|[a-z][A-Z]))\w+"  # In snake case or camel case.


class _RelatedMemos(NamedTuple):
    """The memos, other than turns and notes, that are relevant to a query."""

    matches: list[Match]  # Best first, of current and outdated memos alike.
    current: dict[str, Memo]
    outdated: list[Memo]


def order_matches(
    caller: Caller, query: Query, matches: list[Match], memos: dict[str, Memo]
) -> list[Match]:
    """Reorder matches that include turns or notes, and drop those that add nothing.

    Up to half the places are reserved for relevant memos, and a close one goes first.
    """
    if not any(memo.type in TURNS_AND_NOTES for memo in memos.values()):
        return matches
    now = clock.now()
    related = _find_related(caller, query, now)
    reserved = _reserved_matches(caller, query, related, now)
    reserved_memos = [related.current[match.span.memo] for match in reserved]

    useful = []
    for match in matches:
        memo = memos.get(match.span.memo)  # It may have been erased since it was ranked.
        if not memo or _repeats_a_memo(memo, match, reserved_memos, related):
            continue
        if not _is_redundant(caller, memo, now):
            useful.append(match)
    merged = _merge(reserved, _without_noise(useful, memos), query.limit)
    loaded = memos | related.current
    ordered = _named_first(query.text, merged, loaded)
    return superseded.successors_first(caller, query.filters, ordered, loaded)


def _find_related(caller: Caller, query: Query, now: int) -> _RelatedMemos:
    """Search again among memos alone, retired ones too, of any tag, date or source."""
    wider_filters = query.filters._replace(
        types=STANDING, tags=(), since=None, until=None, source=None, retired=True
    )
    wider_query = query._replace(filters=wider_filters, limit=2 * query.limit, thorough=False)
    ranking = caller.find(caller.store, wider_query)
    matches = [match for match in ranking.matches if relevance.worth_packing(match)]
    memos = caller.store.memos.get([match.span.memo for match in matches])

    is_about_the_past = query.filters.as_of is not None or query.filters.known_at is not None
    if is_about_the_past:
        return _RelatedMemos(matches, memos, [])
    current = {memo.id: memo for memo in memos.values() if memo.is_current(now)}
    outdated = [memo for memo in memos.values() if memo.id not in current and not memo.is_withheld]
    return _RelatedMemos(matches, current, outdated + recently_forgotten(caller))


def _reserved_matches(
    caller: Caller, query: Query, related: _RelatedMemos, now: int
) -> list[Match]:
    """Return the best related memos that pass the query's own filters, for half the places."""
    visible = caller.store.memos.visible_among(list(related.current), query.filters, now)
    matches = [match for match in related.matches if match.span.memo in visible]
    return matches[: (query.limit + 1) // 2]


def _merge(reserved: list[Match], others: list[Match], limit: int) -> list[Match]:
    """Fill the places that are not reserved, and sort by score, with close memos first."""
    by_id = {match.span.memo: match for match in (*reserved, *others)}
    if not reserved:
        return list(by_id.values())
    reserved_ids = {match.span.memo for match in reserved}
    leading_ids = {match.span.memo for match in reserved if relevance.worth_leading(match)}
    other_ids = [memo_id for memo_id in by_id if memo_id not in reserved_ids]
    ids = [*reserved_ids, *other_ids[: limit - len(reserved_ids)]]
    ids.sort(key=lambda memo_id: (memo_id not in leading_ids, -by_id[memo_id].score, memo_id))
    return [by_id[memo_id] for memo_id in ids]


def _named_first(query: str, matches: list[Match], memos: Mapping[str, Memo]) -> list[Match]:
    """Put first the matches that have an identifier from the query, if no standing memo has it.

    A memo with the parts of `test_write_timeout` would otherwise lead the turn that names it.
    """
    found = [memos[match.span.memo] for match in matches]
    standing = [memo.content for memo in found if memo.type in STANDING]
    names = [n for n in re.findall(_IDENTIFIER, query) if not any(n in text for text in standing)]
    if not (standing and names):
        return matches
    return sorted(matches, key=lambda m: not any(n in memos[m.span.memo].content for n in names))


def _without_noise(matches: list[Match], memos: Mapping[str, Memo]) -> list[Match]:
    """Drop turns that are exact repeats, small talk, or from unrelated conversations."""
    relevant_conversations = {
        memos[match.span.memo].conversation for match in matches if relevance.stands_alone(match)
    }
    distinct: dict[object, Match] = {}
    for match in matches:
        memo = memos[match.span.memo]
        if not memo.conversation:
            distinct[memo.id] = match
        elif match.shared or (
            memo.conversation in relevant_conversations and _may_answer(memo, match)
        ):
            distinct.setdefault((memo.content, str(memo.metadata.get("speaker"))), match)
    return list(distinct.values())


def _may_answer(turn: Memo, match: Match) -> bool:
    """Tell whether a turn that shares no word with the query may still be part of the answer."""
    is_small_talk = len(turn.content) <= _SMALL_TALK_CHARS and not words.query_terms(turn.content)
    return not is_small_talk and relevance.may_answer(match)


def _repeats_a_memo(turn: Memo, match: Match, shown: list[Memo], related: _RelatedMemos) -> bool:
    """Tell whether a turn only repeats a memo that is shown, or brings back an outdated one."""
    if turn.type is not MemoType.TURN:
        return False
    if any(overlap.adds_nothing(turn.content, memo.content) for memo in shown):
        return True
    passage = turn.content[match.span.start : match.span.stop]
    if not any(overlap.repeats(passage, memo.content) for memo in related.outdated):
        return False
    return not any(overlap.repeats(passage, memo.content) for memo in related.current.values())


def _is_redundant(caller: Caller, memo: Memo, now: int) -> bool:
    """Tell whether this is a summary of memos that have changed, or the prompt being answered."""
    if memo.type is MemoType.NOTE:
        return summaries.is_stale(caller, memo, now)
    if not memo.conversation or memo.conversation != caller.origin.conversation:
        return False
    if memo.metadata.get("speaker") != turns.PERSON:
        return False
    return memo in caller.store.turns.of(memo.conversation, caller.here, now, 1)
