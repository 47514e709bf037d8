"""What each page shows. Each has the template of its name."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from memokeep import clock
from memokeep.actions import conversations, erase, history, overview, recall, reverting
from memokeep.actions.graph import starts, walk
from memokeep.doors import replies
from memokeep.doors.ui import picture
from memokeep.doors.ui.visit import Visit
from memokeep.errors import NotFound, Refused
from memokeep.memo import ALL_BUT_TURNS, Filter, MemoType, Source, as_id
from memokeep.rules import display
from memokeep.search.query import Query

Values = Mapping[str, object]
WAITING = "/waiting"
_LISTED = 50
_ENTITIES, _NODES = 40, 22


def memos(visit: Visit) -> Values:
    caller, text, wanted = visit.caller, visit.field("q"), _wanted(visit)
    then = wanted.as_of or wanted.known_at
    if memo_id := as_id(text):
        with suppress(NotFound):
            return {"hits": recall.as_hits(caller, [caller.memo(memo_id)], wanted)}
    if text.strip():
        hits, _, notice = recall.search(caller, Query(text, wanted, _LISTED, is_being_typed=True))
        close, loose = ([hit for hit in hits if hit.is_close is side] for side in (True, False))
        found = {"hits": close, "loose": loose, "is_cut": len(close) == _LISTED}
        return found | {"notice": notice, "then": then}
    wanted = wanted._replace(types=wanted.types or ALL_BUT_TURNS)
    listed = recall.newest(caller, wanted, _LISTED + 1, skip := _skip(visit))
    hits = recall.as_hits(caller, listed[:_LISTED], wanted)
    return {"hits": hits, "then": then, **_paging(skip, len(listed))}


def memo(visit: Visit) -> Values:
    caller, found = visit.about()
    found, _, caveats = recall.retrieve(caller, found.id)
    turn = found if found.conversation else conversations.source_of(caller, found)
    reversals = []
    with suppress(Refused):
        reversals = reverting.candidates(caller, found.id)[0] if not found.conversation else []
    return {
        "memo": found,
        "home": caller.project.name if caller.project != visit.caller.project else "",
        "caveats": caveats,
        "history": history.history(caller, found.id),
        "turn": turn,
        "talk": turn and (recall.around(caller, turn, 2) or [turn]),
        "injections": history.injections(caller, found),
        "reversal": next(iter(reversals), None),
    }


def erasing(visit: Visit) -> Values:
    caller, found = visit.about()
    return {"memo": found, "doomed": erase.erasable(caller, found.id)}


def timeline(visit: Visit) -> Values:
    events = history.timeline(visit.caller, visit.caller.here, _LISTED + 1, skip := _skip(visit))
    return {"events": events[:_LISTED], **_paging(skip, len(events))}


def review(visit: Visit) -> Values:
    return {"queue": overview.queue(visit.caller), "has_folder": bool(visit.caller.folder)}


def waiting(visit: Visit) -> Values:
    return {"count": sum(overview.queue(visit.caller).counts.values())}


def graph(visit: Visit) -> Values:
    caller, start = visit.caller, visit.field("start").strip()
    found = walk(caller, start, 2, _NODES) if start else None
    if found and len(found.reached) > 1:
        return {"walk": found, "picture": picture.drawn(found)}
    return {"starts": starts(caller, _ENTITIES)}


def brief(visit: Visit) -> Values:
    caller, chosen = visit.caller, visit.settings.choices
    found = overview.next_brief(caller, chosen) if caller.project.id else None
    text = replies.render("brief", brief=found) if found else ""
    cost = display.tokens(text) if text else 0
    ids = [memo.id for memo in found.memos] if found else []
    return {"text": text, "ids": ids, "cost": cost, "budget": chosen.brief_tokens}


def _wanted(visit: Visit) -> Filter:
    kinds = [kind for kind in MemoType if kind == visit.field("type")]
    moment = "as_of" if visit.field("hindsight") else "known_at"
    wanted = recall.narrowed(visit.caller, types=kinds, times={moment: visit.field("date")})
    if (wanted.as_of or wanted.known_at or 0) > clock.now():  # The end of today is yet to come.
        wanted = wanted._replace(as_of=None, known_at=None)
    source = visit.field("origin")
    return wanted._replace(
        source=source if source in tuple(Source) else None, retired=bool(visit.field("retired"))
    )


def _skip(visit: Visit) -> int:
    text = visit.field("skip")
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else 0


def _paging(skip: int, count: int) -> Values:
    return {
        "skip": skip,
        "newer": max(skip - _LISTED, 0),
        "older": (count > _LISTED) * (skip + _LISTED),
    }


PAGES: dict[str, Callable[[Visit], Values]] = {
    "/": memos,
    "/memo/{id}": memo,
    "/memo/{id}/erase": erasing,
    "/timeline": timeline,
    "/review": review,
    WAITING: waiting,
    "/graph": graph,
    "/brief": brief,
}
