"""The UI's routes: a GET renders a page, a POST runs a command, and a failure renders its cause."""

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qsl, urlencode, urlsplit

from anyio.to_thread import run_sync
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from memokeep.actions import errorlog, projects
from memokeep.actions.read import search
from memokeep.doors.ui import markup, pages
from memokeep.doors.ui.commands import COMMANDS
from memokeep.doors.ui.request import PageRequest, Sessions, UrlBuilder
from memokeep.errors import MemokeepError, NotFound, Refused, SwitchedOff, runnable
from memokeep.memo import as_id
from memokeep.rules.credentials import mask_credentials

Handler = Callable[[PageRequest, UrlBuilder], Response]
_VIEW_FIELDS = ("q", "type", "origin", "retired", "date", "hindsight", "skip", "start")
_SWITCHED_OFF = (
    "You switched Memokeep off for this project, so nothing is recorded or shown. Its memos are "
    "kept. To switch it on again, run `memokeep on` in its folder."
)


def all_routes(sessions: Sessions) -> list[Route]:
    """Return a route for each page, and one for the commands."""
    routes = [
        _route(sessions, "GET", path, partial(_render_page, path, page))
        for path, page in pages.PAGES.items()
    ]
    return [*routes, _route(sessions, "POST", "/do/{command}", _run_command)]


async def not_found(request: Request, _: Exception) -> Response:
    """Answer a request for a path that has no route."""
    return _error_page(_url_builder(request.query_params), 404, "There is no such page.")


def _route(sessions: Sessions, method: str, path: str, handler: Handler) -> Route:
    is_background = path == pages.REVIEW_COUNT_PATH

    async def endpoint(request: Request) -> Response:
        form = parse_qsl((await request.body()).decode(errors="replace"))
        fields = {**request.query_params, **dict(form), **request.path_params}
        return await run_sync(_respond, sessions, handler, fields, is_background)

    return Route(path, endpoint, methods=[method])


def _respond(
    sessions: Sessions, handler: Handler, fields: Mapping[str, str], is_background: bool
) -> Response:
    url = _url_builder(fields)
    try:
        with sessions.open_request(fields, is_background=is_background) as request:
            return handler(request, url)
    except MemokeepError as error:
        return _error_page(url, _status_of(error), _cause_of(error))
    except Exception as error:
        cause = errorlog.unexpected(error)
        print(cause, file=sys.stderr)
        return _error_page(url, 500, f"Memokeep failed. {cause}")


def _render_page(path: str, page: pages.Page, request: PageRequest, url: UrlBuilder) -> Response:
    view = urlencode(_view_fields(request.fields), errors="replace")
    base_values: dict[str, object] = {
        "url": url,
        "fields": request.fields,
        "project": request.caller.project,
        "projects": projects.list_projects(request.caller),
        "namespace": request.caller.namespace,
        "back": "" if "{id}" in path else f"{path}?{view}",  # Where a command returns to.
        "result": (result := request.results.get(request.field("done"))),
        "undoable": request.results.latest_undoable(),
    }
    if result and result.memo_id:
        with suppress(Refused):
            memo, replaced, _ = search.retrieve(request.caller, result.memo_id)
            base_values |= {"changed_memo": memo, "replaced_memos": replaced}
    try:
        return HTMLResponse(markup.render(page.__name__, {**base_values, **page(request)}))
    except Refused as error:  # The header is kept, so that another project can be chosen.
        return _error_page(url, _status_of(error), _cause_of(error), base_values)


def _run_command(request: PageRequest, url: UrlBuilder) -> Response:
    """Run a command, and redirect to a page that reports it and offers to undo it."""
    command = COMMANDS.get(request.field("command"))
    if not command:
        raise NotFound("There is no such page.")
    result = command(request)
    result = result._replace(came_from=as_id(request.field("id")) or "")
    back = urlsplit(request.field("back"))
    path, view = back.path, _view_fields(dict(parse_qsl(back.query)))
    if path not in pages.PAGES:
        path = f"/memo/{result.memo_id}" if result.memo_id else "/"
    return RedirectResponse(url(path, done=request.results.add(result), **view), 303)


def _view_fields(fields: Mapping[str, str]) -> dict[str, str]:
    """Return the fields that say what a list shows, such as its filters."""
    return {name: fields[name] for name in _VIEW_FIELDS if fields.get(name)}


def _cause_of(error: MemokeepError) -> str:
    return runnable(_SWITCHED_OFF) if isinstance(error, SwitchedOff) else str(error)


def _url_builder(fields: Mapping[str, str]) -> UrlBuilder:
    return UrlBuilder(fields.get("token", ""), fields.get("project", ""))


def _status_of(error: MemokeepError) -> int:
    if isinstance(error, NotFound):
        return 404
    return 422 if isinstance(error, Refused) else 503


def _error_page(
    url: UrlBuilder, status: int, cause: str, base_values: Mapping[str, object] = {}
) -> Response:
    values = {"url": url, "fields": {}, "projects": [], **base_values}
    values["cause"] = mask_credentials(cause)
    return HTMLResponse(markup.render("error", values), status)
