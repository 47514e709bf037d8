"""What each page shows. Each has the template of its name."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from memokeep import clock
from memokeep.actions.admin import status
from memokeep.actions.derive.graph import starts, walk
from memokeep.actions.edit import revert
from memokeep.actions.erase import erase
from memokeep.actions.journal import conversations
from memokeep.actions.read import history, search
from memokeep.doors.render import replies
from memokeep.doors.ui import graph_layout
from memokeep.doors.ui.request import PageRequest
from memokeep.errors import NotFound, Refused
from memokeep.memo import ALL_BUT_TURNS, Filter, MemoType, Source, as_id
from memokeep.search.query import Query
from memokeep.text import display

Values = Mapping[str, object]
WAITING = "/waiting"
_LISTED = 50
_ENTITIES, _NODES = 40, 22


def memos(visit: PageRequest) -> Values:
    caller, text, filters = visit.caller, visit.field("q"), _wanted(visit)
    then = filters.as_of or filters.known_at
    if memo_id := as_id(text):
        with suppress(NotFound):
            return {"hits": search.as_hits(caller, [caller.memo(memo_id)], filters)}
    if text.strip():
        hits, _, notice = search.search(caller, Query(text, filters, _LISTED, is_being_typed=True))
        close, loose = ([hit for hit in hits if hit.is_close is side] for side in (True, False))
        found = {"hits": close, "loose": loose, "is_cut": len(close) == _LISTED}
        return found | {"notice": notice, "then": then}
    filters = filters._replace(types=filters.types or ALL_BUT_TURNS)
    listed = search.newest(caller, filters, _LISTED + 1, skip := _skip(visit))
    hits = search.as_hits(caller, listed[:_LISTED], filters)
    return {"hits": hits, "then": then, **_paging(skip, len(listed))}


def memo(visit: PageRequest) -> Values:
    caller, found = visit.about()
    found, _, caveats = search.retrieve(caller, found.id)
    turn = found if found.conversation else conversations.source_turn(caller, found)
    reversals = []
    with suppress(Refused):
        reversals = revert.candidates(caller, found.id)[0] if not found.conversation else []
    return {
        "memo": found,
        "home": caller.project.name if caller.project != visit.caller.project else "",
        "caveats": caveats,
        "history": history.history(caller, found.id),
        "turn": turn,
        "talk": turn and (search.neighbours_of(caller, turn, 2) or [turn]),
        "injections": history.injections(caller, found),
        "reversal": next(iter(reversals), None),
    }


def erasing(visit: PageRequest) -> Values:
    caller, found = visit.about()
    return {"memo": found, "doomed": erase.preview(caller, found.id)}


def timeline(visit: PageRequest) -> Values:
    events = history.timeline(visit.caller, visit.caller.here, _LISTED + 1, skip := _skip(visit))
    return {"events": events[:_LISTED], **_paging(skip, len(events))}


def review(visit: PageRequest) -> Values:
    return {"queue": status.review_queue(visit.caller), "has_folder": bool(visit.caller.folder)}


def waiting(visit: PageRequest) -> Values:
    return {"count": sum(status.review_queue(visit.caller).counts.values())}


def graph(visit: PageRequest) -> Values:
    caller, start = visit.caller, visit.field("start").strip()
    found = walk(caller, start, 2, _NODES) if start else None
    if found and len(found.reached) > 1:
        return {"walk": found, "picture": graph_layout.lay_out(found)}
    return {"starts": starts(caller, _ENTITIES)}


def brief(visit: PageRequest) -> Values:
    caller, settings = visit.caller, visit.settings.choices
    found = status.next_brief(caller, settings) if caller.project.id else None
    text = replies.render("brief", brief=found) if found else ""
    cost = display.tokens(text) if text else 0
    ids = [memo.id for memo in found.memos] if found else []
    return {"text": text, "ids": ids, "cost": cost, "budget": settings.brief_tokens}


def _wanted(visit: PageRequest) -> Filter:
    kinds = [kind for kind in MemoType if kind == visit.field("type")]
    moment = "as_of" if visit.field("hindsight") else "known_at"
    filters = search.build_filter(visit.caller, types=kinds, times={moment: visit.field("date")})
    if (filters.as_of or filters.known_at or 0) > clock.now():  # The end of today is yet to come.
        filters = filters._replace(as_of=None, known_at=None)
    source = visit.field("origin")
    return filters._replace(
        source=source if source in tuple(Source) else None, retired=bool(visit.field("retired"))
    )


def _skip(visit: PageRequest) -> int:
    text = visit.field("skip")
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else 0


def _paging(skip: int, count: int) -> Values:
    return {
        "skip": skip,
        "newer": max(skip - _LISTED, 0),
        "older": (count > _LISTED) * (skip + _LISTED),
    }


PAGES: dict[str, Callable[[PageRequest], Values]] = {
    "/": memos,
    "/memo/{id}": memo,
    "/memo/{id}/erase": erasing,
    "/timeline": timeline,
    "/review": review,
    WAITING: waiting,
    "/graph": graph,
    "/brief": brief,
}
