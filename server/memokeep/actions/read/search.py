"""The one road for reads: a filter, a ranking, then the stored text of what ranked."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.read import ordering
from memokeep.actions.read.caveats import Caveats, for_memos
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, TURNS_AND_NOTES, Filter, Memo, MemoType
from memokeep.search import relevance
from memokeep.search.query import Match, Query
from memokeep.store.index import Span
from memokeep.text import dates, overlap, words
from memokeep.text.dates import Period
from memokeep.text.passages import passages

# Anything longer comes back as the passage that matched, so ten results fit in one reply.
WHOLE_CHARS = 4000
_ABOUT_ANYTHING = frozenset(
    ("say", "said", "tell", "told", "happen", "happened", "memo", "memos", "anything", "everything")
)


class Hit(NamedTuple):
    memo: Memo
    match: Match
    replaced: Sequence[Memo]
    project: str  # The name of the memo's project, if it is another than the caller's.
    caveats: Caveats
    around: Sequence[Memo] = ()  # For a turn, on request: itself among its neighbours.

    @property
    def is_passage(self) -> bool:
        return len(self.memo.content) > WHOLE_CHARS

    @property
    def is_close(self) -> bool:
        return relevance.worth_packing(self.match)

    @property
    def text(self) -> str:
        span = self.match.span
        return self.memo.content[span.start : span.stop] if self.is_passage else self.memo.content


class Results(NamedTuple):
    hits: list[Hit]
    by_meaning: bool
    notice: str


def build_filter(
    caller: Caller,
    *,
    all_projects: bool = False,
    archived: bool = False,
    types: Sequence[MemoType] = (),
    tags: Sequence[str] = (),
    times: Mapping[str, str | None] = {},
) -> Filter:
    """A filter from a door's arguments. `times` has `as_of`, `known_at`, `since` or `until`."""
    now = clock.now()
    named = {name: dates.typed_period(text, now) for name, text in times.items() if text}
    moments = {name: when.first if name == "since" else when.last for name, when in named.items()}
    if moments.keys() >= {"since", "until"} and moments["since"] > moments["until"]:
        raise Refused("The period ends before it begins. Swap `since` and `until`.")
    project = None if all_projects else caller.here.project
    as_of, known_at, since, until = map(moments.get, ("as_of", "known_at", "since", "until"))
    return Filter(
        caller.namespace,
        project,
        tuple(types),
        tuple(tags),
        as_of,
        known_at,
        since,
        until,
        archived=archived,
    )


def search(caller: Caller, query: Query) -> Results:
    caller.require_enabled()
    if not query.text.strip():
        raise Refused("The query is empty. Say what to look for.")
    if len(query.text) > limits.QUERY_CHARS:
        raise Refused(f"A query takes at most {limits.QUERY_CHARS:,} characters. Shorten it.")
    check_limit(query.limit)
    text = query.text.encode(errors="replace").decode()
    if (period := _only_a_time(text)) and (dated := _said_in(caller, query, period)):
        return Results(
            build_hits(caller, dated, query.filters)[: query.limit], by_meaning=True, notice=""
        )
    query = query._replace(text=text)
    ranking = caller.find(caller.store, query)
    listed = [match for match in ranking.matches if relevance.worth_listing(match)]
    arranged = ordering.order_matches(caller, query, listed)
    if len(arranged) < len(listed) == query.limit:  # Some were passed over, and there may be more.
        more = caller.find(caller.store, query._replace(limit=3 * query.limit)).matches
        arranged = ordering.order_matches(
            caller, query, list(filter(relevance.worth_listing, more))
        )
    found = build_hits(caller, arranged[: query.limit], query.filters)[: query.limit]
    _note_use(caller, found)
    return Results(found, ranking.by_meaning, ranking.notice)


def with_neighbours(caller: Caller, results: Results, count: int) -> Results:
    found = [hit._replace(around=neighbours_of(caller, hit.memo, count)) for hit in results.hits]
    return results._replace(hits=found)


def neighbours_of(caller: Caller, memo: Memo, count: int) -> list[Memo]:
    """A turn among its neighbours, or nothing."""
    if not 0 <= count <= limits.NEIGHBOURS:
        raise Refused(f"Ask for 0 to {limits.NEIGHBOURS} neighbours.")
    if not (count and memo.conversation):
        return []
    filters = caller.here._replace(project=None, archived=True)
    hidden = [each.content for each in ordering.recently_forgotten(caller)]
    return [
        turn
        for turn in caller.store.turns.around(memo, filters, clock.now(), count)
        if turn is memo or not any(overlap.repeats(turn.content, text) for text in hidden)
    ]


def _only_a_time(text: str) -> Period | None:
    """The period of a query like "what happened in March", which gives nothing else to match."""
    period, rest = dates.split_period(text, clock.now())
    return period if period and _ABOUT_ANYTHING.issuperset(words.query_terms(rest)) else None


def _said_in(caller: Caller, query: Query, period: Period) -> list[Match]:
    if query.filters.since or query.filters.until:
        return []
    filters = query.filters._replace(since=period.first, until=period.last)
    memos, now = caller.store.memos, clock.now()
    said = memos.newest(filters._replace(types=filters.types or STANDING), now, query.limit)
    said += [memo for memo in memos.newest(filters, now, query.limit) if memo not in said]
    return list(map(_by_date, said))


def as_hits(caller: Caller, memos: Sequence[Memo], filters: Filter) -> list[Hit]:
    """Just these memos, in this order, each with what a search would say of it."""
    found = {hit.memo.id: hit for hit in build_hits(caller, list(map(_by_date, memos)), filters)}
    return [found[memo.id] for memo in memos if memo.id in found]


def _by_date(memo: Memo) -> Match:
    return Match(_opening(memo), 1.0, None, 1.0, 1, {"date": 1.0})


def build_hits(caller: Caller, matches: Sequence[Match], filters: Filter) -> list[Hit]:
    """A memo that is in a conflict brings its rivals, and they stand together, newer first."""
    memos, ranked = caller.store.memos, {match.span.memo: match for match in matches}
    stored = memos.get(list(ranked))  # One may have been erased since it was ranked.
    noted = for_memos(caller, list(stored.values()), filters)
    listed: dict[str, tuple[Memo, Match]] = {}
    for match in (match for match in matches if match.span.memo in stored):
        together = [stored[match.span.memo], *noted[match.span.memo].conflicts]
        for memo in sorted(together, key=lambda each: -each.said_at):
            its = ranked.get(memo.id) or match._replace(
                span=_opening(memo), reasons={"its rival": match.score}
            )
            listed.setdefault(memo.id, (memo, its))
    if brought := [memo for memo, _ in listed.values() if memo.id not in noted]:
        noted |= for_memos(caller, brought, filters)

    # A note's old text is what its author took out of the file.
    older = memos.predecessors([key for key, (memo, _) in listed.items() if memo.type in STANDING])
    others = {memo.state.project for memo, _ in listed.values()} - {None, caller.project.id}
    projects = caller.store.projects.all() if others else {}
    names: dict[str | None, str] = {key: projects[key].name for key in projects if key in others}
    return [
        Hit(
            memo,
            match,
            [old for old in older if old.state.replaced_by == memo.id and not old.is_withheld],
            names.get(memo.state.project, ""),
            noted[memo.id],
        )
        for memo, match in listed.values()
    ]


def _opening(memo: Memo) -> Span:
    return Span(memo.id, *passages(memo.content)[0])


def _note_use(caller: Caller, found: Sequence[Hit]) -> None:
    """History that searches still return is not archived."""
    now = clock.now()
    if history := [hit.memo.id for hit in found if hit.memo.type in TURNS_AND_NOTES]:
        with suppress(StoreUnavailable):
            caller.store.memos.mark_used(history, now, since=now - clock.DAY)


def retrieve(caller: Caller, memo_id: str) -> tuple[Memo, list[Memo], Caveats]:
    """Any version by its id, with what it replaced and what speaks against it."""
    caller.require_enabled()
    memo = caller.memo(memo_id)
    noted = for_memos(caller, [memo], caller.here)[memo.id]
    return memo, caller.store.memos.predecessors([memo.id]), noted


def newest(caller: Caller, filters: Filter, limit: int, skip: int = 0) -> list[Memo]:
    caller.require_enabled()
    check_limit(limit)
    return caller.store.memos.newest(filters, clock.now(), limit, skip)


def check_limit(limit: int) -> None:
    if not 1 <= limit <= limits.RESULTS:
        raise Refused(f"A limit of {limit} is out of range. Choose one from 1 to {limits.RESULTS}.")
