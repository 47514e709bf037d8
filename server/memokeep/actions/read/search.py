"""Searching and fetching memos: build a filter, rank, then load the memos that ranked."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.read import conclusions, ordering, outdated
from memokeep.actions.read.caveats import Caveats, for_memos
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import STANDING, TURNS_AND_NOTES, Filter, Memo, MemoType
from memokeep.rules.subjects.conclusion import Quote
from memokeep.search import relevance
from memokeep.search.query import Match, Query
from memokeep.store.index import Span
from memokeep.text import dates, overlap, words
from memokeep.text.dates import Period
from memokeep.text.passages import passages

# Anything longer comes back as the passage that matched, so ten results fit in one reply.
WHOLE_CHARS = 4000
# Words that name no subject, as in "what happened in March".
_GENERIC_TERMS = frozenset(
    ("say", "said", "tell", "told", "happen", "happened", "memo", "memos", "anything", "everything")
)


class Hit(NamedTuple):
    """One search result, with all that is shown beside it."""

    memo: Memo
    match: Match
    replaced: Sequence[Memo]  # The memos that this one replaced.
    project: str  # The name of the memo's project, if that is not the caller's.
    caveats: Caveats
    around: Sequence[Memo] = ()  # For a turn, on request: itself among its neighbours.
    conclusion: Sequence[Quote] = ()  # For a turn: how its stretch of talk ended.

    @property
    def is_passage(self) -> bool:
        """Tell whether the memo is so long that only the matching passage is shown."""
        return len(self.memo.content) > WHOLE_CHARS

    @property
    def is_close(self) -> bool:
        """Tell whether the match is good enough for a context pack."""
        return relevance.worth_packing(self.match)

    @property
    def text(self) -> str:
        """Return the text to show: the whole memo, or the passage that matched."""
        span = self.match.span
        return self.memo.content[span.start : span.stop] if self.is_passage else self.memo.content


class Results(NamedTuple):
    """The hits of one search, best first."""

    hits: list[Hit]
    by_meaning: bool  # False if the search had to fall back on keywords alone.
    notice: str  # What the search had to do without, if anything.


def build_filter(
    caller: Caller,
    *,
    all_projects: bool = False,
    archived: bool = False,
    types: Sequence[MemoType] = (),
    tags: Sequence[str] = (),
    times: Mapping[str, str | None] = {},
) -> Filter:
    """Build a filter from the arguments of a command, tool or route.

    `times` maps `as_of`, `known_at`, `since` and `until` to times as a person types them. A time
    that names a period stands for its start in `since`, and for its end in the others.
    """
    now = clock.now()
    moments = {}
    for name, text in times.items():
        if text:
            period = dates.typed_period(text, now)
            moments[name] = period.first if name == "since" else period.last
    since, until = moments.get("since"), moments.get("until")
    if since is not None and until is not None and since > until:
        raise Refused("The period ends before it begins. Swap `since` and `until`.")
    scope = Filter(caller.namespace, None) if all_projects else caller.here
    return scope._replace(
        types=tuple(types),
        tags=tuple(tags),
        as_of=moments.get("as_of"),
        known_at=moments.get("known_at"),
        since=since,
        until=until,
        archived=archived,
    )


def search(caller: Caller, query: Query) -> Results:
    """Return the best hits for a query. One that names only a time lists what was said then."""
    caller.require_enabled()
    if not query.text.strip():
        raise Refused("The query is empty. Say what to look for.")
    if len(query.text) > limits.QUERY_CHARS:
        raise Refused(f"A query takes at most {limits.QUERY_CHARS:,} characters. Shorten it.")
    check_limit(query.limit)
    query = query._replace(text=query.text.encode(errors="replace").decode())
    if dated := _match_by_date(caller, query):
        hits = build_hits(caller, dated[: query.limit], query.filters, query.limit)
        return Results(hits, by_meaning=True, notice="")

    ranking = caller.find(caller.store, query)
    matches = _worth_listing(ranking.matches)
    memos = _memos_of(caller, matches)
    ordered = ordering.order_matches(caller, query, matches, memos)
    if len(matches) == query.limit and len(ordered) < len(matches):
        # Ordering dropped some, and there may be more to take their places.
        deeper = caller.find(caller.store, query._replace(limit=3 * query.limit))
        matches = _worth_listing(deeper.matches)
        memos = _memos_of(caller, matches, memos)
        ordered = ordering.order_matches(caller, query, matches, memos)
    hits = build_hits(caller, ordered[: query.limit], query.filters, query.limit, memos)
    hits.sort(key=lambda hit: caller.is_beside(hit.memo))
    _mark_used(caller, hits)
    return Results(hits, ranking.by_meaning, ranking.notice)


def retrieve(caller: Caller, memo_id: str) -> tuple[Memo, list[Memo], Caveats]:
    """Return any version by its id, with the memos that it replaced and its caveats."""
    caller.require_enabled()
    memo = caller.memo(memo_id)
    caveats = for_memos(caller, [memo], caller.here)[memo.id]
    return memo, caller.store.memos.predecessors([memo.id]), caveats


def newest(caller: Caller, filters: Filter, limit: int, skip: int = 0) -> list[Memo]:
    """Return one page of the memos that pass a filter, newest first."""
    caller.require_enabled()
    check_limit(limit)
    return caller.store.memos.newest(filters, clock.now(), limit, skip)


def count(caller: Caller, filters: Filter) -> int:
    """Count the memos that pass a filter."""
    return caller.store.memos.count_visible(filters, clock.now())


def check_limit(limit: int) -> None:
    """Raise Refused unless this many results may be asked for."""
    if not 1 <= limit <= limits.RESULTS:
        raise Refused(f"A limit of {limit} is out of range. Choose one from 1 to {limits.RESULTS}.")


def with_neighbours(caller: Caller, results: Results, count: int) -> Results:
    """Give each turn among the results up to `count` turns on each side of it."""
    hits = [hit._replace(around=neighbours_of(caller, hit.memo, count)) for hit in results.hits]
    return results._replace(hits=hits)


def with_conclusions(caller: Caller, results: Results, query: Query) -> Results:
    """Give the first few turns among the results the end of their stretch of talk."""
    turns = [hit.memo for hit in results.hits if hit.memo.conversation and hit.is_close]
    found = conclusions.of_turns(caller, turns, query)
    hits = [hit._replace(conclusion=found.get(hit.memo.id, ())) for hit in results.hits]
    return results._replace(hits=hits)


def neighbours_of(caller: Caller, memo: Memo, count: int) -> list[Memo]:
    """Return a turn with up to `count` turns on each side, less any that repeat a forgotten memo.

    The list is empty if `count` is 0 or the memo is not part of a conversation.
    """
    if not 0 <= count <= limits.NEIGHBOURS:
        raise Refused(f"Ask for 0 to {limits.NEIGHBOURS} neighbours.")
    if not (count and memo.conversation):
        return []
    filters = caller.here._replace(project=None, archived=True)
    forgotten = [each.content for each in outdated.recently_forgotten(caller)]
    return [
        turn
        for turn in caller.store.turns.around(memo, filters, clock.now(), count, count)
        if turn is memo or not any(overlap.repeats(turn.content, text) for text in forgotten)
    ]


def as_hits(caller: Caller, memos: Sequence[Memo], filters: Filter) -> list[Hit]:
    """Return just these memos as hits, in this order, each with what a search would say of it."""
    matches = [_unranked_match(memo) for memo in memos]
    hits = {hit.memo.id: hit for hit in build_hits(caller, matches, filters)}
    return [hits[memo.id] for memo in memos if memo.id in hits]


def build_hits(
    caller: Caller,
    matches: Sequence[Match],
    filters: Filter,
    places: int = 0,
    loaded: Mapping[str, Memo] = {},
) -> list[Hit]:
    """Load the memos that matched, with their caveats and the memos that they replaced.

    The two sides of a conflict stand together, newer first. A side that did not match is added
    only if the matches leave one of `places` free.
    """
    memos = _memos_of(caller, matches, loaded)
    caveats = for_memos(caller, list(memos.values()), filters)
    entries = _with_conflicts(matches, memos, caveats, places - len(memos))
    listed = [memo for memo, _ in entries]
    if added := [memo for memo in listed if memo.id not in caveats]:
        caveats |= for_memos(caller, added, filters)

    # A note's old text is not shown: it is what its author took out of the file.
    older = caller.store.memos.predecessors([memo.id for memo in listed if memo.type in STANDING])
    project_names = _other_project_names(caller, listed)
    hits = []
    for memo, match in entries:
        replaced = [
            old
            for old in older
            if old.state.replaced_by == memo.id
            and old.content != memo.content
            and not old.is_withheld
        ]
        project = project_names.get(memo.state.project, "")
        hits.append(Hit(memo, match, replaced, project, caveats[memo.id]))
    return hits


def _memos_of(
    caller: Caller, matches: Sequence[Match], loaded: Mapping[str, Memo] = {}
) -> dict[str, Memo]:
    """Return the memos that matched, less any just erased. Those in `loaded` are not read."""
    ids = dict.fromkeys(match.span.memo for match in matches)
    missing = [key for key in ids if key not in loaded]
    found = caller.store.memos.get(missing) if missing else {}
    return found | {key: loaded[key] for key in ids if key in loaded}


def _with_conflicts(
    matches: Sequence[Match],
    memos: Mapping[str, Memo],
    caveats: Mapping[str, Caveats],
    free_places: int,
) -> list[tuple[Memo, Match]]:
    """Pair each memo with its match, and put the latest memo that it conflicts with beside it."""
    own_matches = {match.span.memo: match for match in matches}
    entries: dict[str, tuple[Memo, Match]] = {}
    for match in matches:
        if match.span.memo not in memos:
            continue
        group = [memos[match.span.memo], *caveats[match.span.memo].conflicts[:1]]
        for memo in sorted(group, key=lambda each: -each.said_at):
            if memo.id in own_matches:
                entries.setdefault(memo.id, (memo, own_matches[memo.id]))
            elif free_places > 0 and memo.id not in entries:
                free_places -= 1
                borrowed = match._replace(
                    span=_first_passage(memo), reasons={"its rival": match.score}
                )
                entries[memo.id] = (memo, borrowed)
    return list(entries.values())


def _other_project_names(caller: Caller, memos: Iterable[Memo]) -> dict[str | None, str]:
    """Return, by id, the names of these memos' projects, other than the caller's."""
    ids = {memo.state.project for memo in memos} - {None, caller.project.id}
    if not ids:
        return {}
    return {key: project.name for key, project in caller.store.projects.all().items() if key in ids}


def _worth_listing(matches: Sequence[Match]) -> list[Match]:
    return [match for match in matches if relevance.worth_listing(match)]


def _match_by_date(caller: Caller, query: Query) -> list[Match]:
    """Return what was said in the period, if a query names one and nothing else. Memos go first."""
    period = _bare_period(query.text)
    if not period or query.filters.since or query.filters.until:
        return []
    filters = query.filters._replace(since=period.first, until=period.last)
    store, now = caller.store, clock.now()
    memos = store.memos.newest(filters._replace(types=filters.types or STANDING), now, query.limit)
    memos += [memo for memo in store.memos.newest(filters, now, query.limit) if memo not in memos]
    return [_unranked_match(memo) for memo in memos]


def _bare_period(text: str) -> Period | None:
    """Return the period of a query like "what happened in March", with nothing else to match."""
    period, rest = dates.split_period(text, clock.now())
    return period if period and _GENERIC_TERMS.issuperset(words.query_terms(rest)) else None


def _unranked_match(memo: Memo) -> Match:
    """Make a perfect match for a memo that was chosen by its date and not by a ranking."""
    span = _first_passage(memo)
    return Match(span, score=1.0, closeness=None, coverage=1.0, shared=1, reasons={"date": 1.0})


def _first_passage(memo: Memo) -> Span:
    return Span(memo.id, *passages(memo.content)[0])


def _mark_used(caller: Caller, hits: Sequence[Hit]) -> None:
    """Record that these turns and notes were returned, which keeps them from being archived."""
    now = clock.now()
    if ids := [hit.memo.id for hit in hits if hit.memo.type in TURNS_AND_NOTES]:
        with suppress(StoreUnavailable):
            caller.store.memos.mark_used(ids, now, since=now - clock.DAY)
