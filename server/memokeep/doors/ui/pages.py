"""The UI's pages. Each function returns the values for the template that has its name."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from memokeep import clock
from memokeep.actions.admin import activity, status
from memokeep.actions.derive.graph import starts, walk
from memokeep.actions.edit import revert
from memokeep.actions.edit import review as decisions
from memokeep.actions.erase import erase
from memokeep.actions.journal import conversations
from memokeep.actions.read import history, search
from memokeep.doors.render import brief as brief_wording
from memokeep.doors.ui import graph_layout, markup
from memokeep.doors.ui.request import PageRequest
from memokeep.errors import NotFound, Refused
from memokeep.memo import ALL_BUT_TURNS, Filter, MemoType, Source, as_id
from memokeep.search.query import Query
from memokeep.text import display

Values = Mapping[str, object]
Page = Callable[[PageRequest], Values]
REVIEW_COUNT_PATH = "/waiting"
_PAGE_SIZE = 50
_MAX_STARTS = 40  # Entities offered as places to start the graph from.
_MAX_NODES = 22


def memos(request: PageRequest) -> Values:
    """Show the memo with an id, the results of a search, or else the newest memos."""
    caller, text, filters = request.caller, request.field("q"), _filters(request)
    past_time = filters.as_of or filters.known_at
    if memo_id := as_id(text):
        with suppress(NotFound):
            return {"hits": search.as_hits(caller, [caller.memo(memo_id)], filters)}
    if text.strip():
        results = search.search(caller, Query(text, filters, _PAGE_SIZE, is_being_typed=True))
        close_hits = [hit for hit in results.hits if hit.is_close]
        return {
            "hits": close_hits,
            "weak_hits": [hit for hit in results.hits if not hit.is_close],
            "is_truncated": len(close_hits) == _PAGE_SIZE,
            "notice": results.notice,
            "past_time": past_time,
        }
    filters = filters._replace(types=filters.types or ALL_BUT_TURNS)
    skip = _skip(request)
    newest = search.newest(caller, filters, _PAGE_SIZE + 1, skip)
    hits = search.as_hits(caller, newest[:_PAGE_SIZE], filters)
    return {"hits": hits, "past_time": past_time, **_paging(skip, len(newest))}


def memo(request: PageRequest) -> Values:
    """Show one memo, with its versions, where it was said, and when agents were shown it."""
    caller, found = request.memo_with_caller()
    found, _, caveats = search.retrieve(caller, found.id)
    turn = found if found.conversation else conversations.source_turn(caller, found)
    reversals = []
    if not found.conversation:
        with suppress(Refused):
            reversals = revert.candidates(caller, found.id)[0]
    return {
        "memo": found,
        "caveats": caveats,
        "history": history.with_successors(caller, found),
        "turn": turn,
        "turns": (search.neighbours_of(caller, turn, 2) or [turn]) if turn else [],
        "injections": history.injections(caller, found),
        "reversal": reversals[0] if reversals else None,
    }


def confirm_erase(request: PageRequest) -> Values:
    """Show what erasing a memo would destroy, and ask."""
    caller, found = request.memo_with_caller()
    return {"memo": found, "preview": erase.preview(caller, found.id)}


def timeline(request: PageRequest) -> Values:
    """Show the latest changes, newest first."""
    skip = _skip(request)
    events = history.timeline(request.caller, request.caller.here, _PAGE_SIZE + 1, skip)
    return {"events": events[:_PAGE_SIZE], **_paging(skip, len(events))}


def review(request: PageRequest) -> Values:
    """Show what needs a decision."""
    return {
        "queue": status.review_queue(request.caller),
        "has_folder": bool(request.caller.folder),
        "why_not_preferred": decisions.why_not_preferred,
    }


def learned(request: PageRequest) -> Values:
    """Show what was lately learned from conversations, and has yet to be looked over."""
    found, total = activity.learned_lately(request.caller, _PAGE_SIZE)
    is_reader_on = request.settings.choices.learn
    return {"learned": found, "total": total, "days": activity.LATELY_DAYS, "learns": is_reader_on}


def week(request: PageRequest) -> Values:
    """Show what agents were shown in the last seven days, and what that and the reader cost."""
    return {"week": activity.week(request.caller), "learns": request.settings.choices.learn}


def review_count(request: PageRequest) -> Values:
    """Show only how many things need a decision. The script puts it in the header."""
    return {"count": sum(status.review_queue(request.caller).counts.values())}


def graph(request: PageRequest) -> Values:
    """Show what is connected to a memo or an entity, or else entities to start from."""
    caller, start = request.caller, request.field("start").strip()
    found = walk(caller, start, 2, _MAX_NODES) if start else None
    if found and len(found.reached) > 1:
        return {"walk": found, "layout": graph_layout.lay_out(found)}
    return {"starts": starts(caller, _MAX_STARTS)}


def brief(request: PageRequest) -> Values:
    """Show what the next conversation will be told, and what that costs."""
    caller, choices = request.caller, request.settings.choices
    found = status.next_brief(caller, choices, for_claude=True) if caller.project.id else None
    text = brief_wording.brief_text(found) if found else ""
    return {
        "pieces": markup.split_brief(text, found) if found else [],
        "cost": display.tokens(text) if text else 0,
        "budget": choices.brief_tokens,
    }


def left_out(request: PageRequest) -> Values:
    """Show the memos that the next conversation is not told."""
    request.caller.require_enabled()
    skip = _skip(request)
    found = status.left_out_of_brief(request.caller, request.settings.choices, _PAGE_SIZE + 1, skip)
    return {"left_out": found[:_PAGE_SIZE], **_paging(skip, len(found))}


def _filters(request: PageRequest) -> Filter:
    kinds = [kind for kind in MemoType if kind == request.field("type")]
    time_field = "as_of" if request.field("hindsight") else "known_at"
    filters = search.build_filter(
        request.caller, types=kinds, times={time_field: request.field("date")}
    )
    if (filters.as_of or filters.known_at or 0) > clock.now():  # The end of today is yet to come.
        filters = filters._replace(as_of=None, known_at=None)
    source = request.field("origin")
    return filters._replace(
        source=source if source in tuple(Source) else None, retired=bool(request.field("retired"))
    )


def _skip(request: PageRequest) -> int:
    """Return how many rows come before this page. Anything but a small number counts as 0."""
    text = request.field("skip")
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else 0


def _paging(skip: int, count: int) -> Values:
    """Return the offsets for the paging links. `count` is over a page's size if more follow."""
    return {
        "skip": skip,
        "newer": max(skip - _PAGE_SIZE, 0),
        "older": skip + _PAGE_SIZE if count > _PAGE_SIZE else 0,
    }


PAGES: dict[str, Page] = {
    "/": memos,
    "/memo/{id}": memo,
    "/memo/{id}/erase": confirm_erase,
    "/learned": learned,
    "/timeline": timeline,
    "/review": review,
    REVIEW_COUNT_PATH: review_count,
    "/graph": graph,
    "/brief": brief,
    "/brief/left-out": left_out,
    "/week": week,
}
