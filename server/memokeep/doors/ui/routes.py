"""From a request to a page or a deed, and from a failure to a page that says what to do."""

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from anyio.to_thread import run_sync
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from memokeep.actions import errorlog, projects
from memokeep.actions.read import search
from memokeep.doors.ui import markup, pages
from memokeep.doors.ui.commands import DEEDS
from memokeep.doors.ui.request import Address, PageRequest, Rooms
from memokeep.errors import MemokeepError, NotFound, Refused
from memokeep.rules.credentials import mask_credentials

_STATUSES = {NotFound: 404, Refused: 422, MemokeepError: 503}
Answer = Callable[[PageRequest, Address], Response]


def of(rooms: Rooms) -> list[Route]:
    def route(path: str, answer: Answer, method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            form = parse_qsl((await request.body()).decode(errors="replace"))
            asked = {**request.query_params, **dict(form), **request.path_params}
            return await run_sync(_answered, rooms, answer, asked, path == pages.WAITING)

        return Route(path, endpoint, methods=[method])

    shown = [route(path, _showing(page), "GET") for path, page in pages.PAGES.items()]
    return [*shown, route("/do/{deed}", _doing, "POST")]


async def no_such_page(request: Request, _: Exception) -> Response:
    return _failure(_address(request.query_params), 404, "There is no such page.")


def _answered(rooms: Rooms, answer: Answer, asked: Mapping[str, str], aside: bool) -> Response:
    try:
        with rooms.visiting(asked, aside=aside) as visit:
            return answer(visit, _address(asked))
    except MemokeepError as error:
        status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
        return _failure(_address(asked), status, str(error))
    except Exception as error:
        print(cause := errorlog.unexpected(error), file=sys.stderr)
        return _failure(_address(asked), 500, f"Memokeep failed. {cause}")


def _showing(page: Callable[[PageRequest], Mapping[str, object]]) -> Answer:
    def answer(visit: PageRequest, url: Address) -> Response:
        frame: dict[str, object] = {
            "url": url,
            "asked": visit.asked,
            "project": visit.caller.project,
        }
        frame |= {
            "projects": projects.list_projects(visit.caller),
            "namespace": visit.caller.namespace,
        }
        if done_to := visit.field("to"):
            with suppress(Refused):
                frame["subject"] = search.retrieve(visit.caller, done_to)[:2]
        try:
            return HTMLResponse(markup.render(page.__name__, frame | dict(page(visit))))
        except Refused as error:  # With the frame, so that another project can be chosen.
            return _failure(url, 404 if isinstance(error, NotFound) else 422, str(error), frame)

    return answer


def _doing(visit: PageRequest, url: Address) -> Response:
    """It leads back to the page that asked, with word of what was done and how to undo it."""
    if not (deed := DEEDS.get(visit.field("deed"))):
        raise NotFound("There is no such page.")
    done, back = deed(visit), urlsplit(visit.field("back")).path
    path = back if back in pages.PAGES else f"/memo/{done.memo}" if done.memo else "/"
    return RedirectResponse(
        url(path, done=done.what, to=done.memo, undo=done.undo, note=done.note), 303
    )


def _address(asked: Mapping[str, str]) -> Address:
    return Address(asked.get("token", ""), asked.get("project", ""))


def _failure(url: Address, status: int, cause: str, frame: Mapping[str, object] = {}) -> Response:
    values = {"url": url, "asked": {}, "projects": [], **frame, "cause": mask_credentials(cause)}
    return HTMLResponse(markup.render("failure", values), status)
