"""The JSON API's routes: reading a request, doing it once, and naming what went wrong."""

import json
import sys

from anyio.to_thread import run_sync
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memokeep.actions import errorlog
from memokeep.actions.admin import idempotency
from memokeep.actions.erase import scrub
from memokeep.doors.http import openapi
from memokeep.doors.http.openapi import HEALTH, READY, SCHEMA
from memokeep.doors.http.operations import OPERATIONS, Operation, erase_memo
from memokeep.doors.http.state import AuthedRequest
from memokeep.doors.render.records import Record
from memokeep.errors import Forbidden, NotFound, Refused, StoreUnavailable
from memokeep.rules.credentials import mask_credentials
from memokeep.sources.exporting import dumps
from memokeep.sources.fields import explain
from memokeep.sources.rows import given

OPEN_PATHS = (HEALTH, READY, SCHEMA)
_STATUSES = {NotFound: 404, Forbidden: 403, Refused: 422, StoreUnavailable: 503}


def routes() -> list[Route]:
    async def is_up(_: Request) -> Response:
        return _json({"status": "ok"})

    async def schema(_: Request) -> Response:
        return _json(openapi.document())

    return [
        Route(HEALTH, is_up),
        Route(READY, is_up),
        Route(SCHEMA, schema),
        *map(_route, OPERATIONS),
    ]


def problem(status: int, message: str, wait: int = 0) -> Response:
    response = _json({"error": mask_credentials(message)}, status)
    if wait:
        response.headers["Retry-After"] = str(wait)
    return response


async def no_such_route(_: Request, error: Exception) -> Response:
    return problem(getattr(error, "status_code", 404), f"There is no such route. See {SCHEMA}.")


def _route(operation: Operation) -> Route:
    async def answer(request: Request) -> Response:
        try:
            return _json(await run_sync(_do, operation, request, await request.body()))
        except ValidationError as error:
            return problem(422, explain(error))
        except (Refused, StoreUnavailable) as error:
            status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
            return problem(status, str(error), wait=status == 503)
        except Exception as error:
            print(f"{operation.path}: {errorlog.unexpected(error)}", file=sys.stderr)
            return problem(500, "Memokeep failed. The server's log says where.")

    return Route(operation.path, answer, methods=[operation.method])


def _do(operation: Operation, request: Request, body: bytes) -> Record:
    authed: AuthedRequest = request.scope["guest"]
    if operation.writes:
        authed.require_writing()
    query = {name: value for name, value in request.query_params.items() if name != "project"}
    asked = operation.asked.model_validate(query | _fields(body))
    memo_id = request.path_params.get("id", "")
    with authed.open_caller("http", asked.namespace) as caller:
        if not operation.writes:
            return operation.do(caller, asked, memo_id)
        what = idempotency.digest_of(operation.path, memo_id, authed.project, asked.model_dump())
        with caller.store.writing():
            if (reply := idempotency.saved_reply(caller, authed.retry, what)) is None:
                reply = operation.do(caller, asked, memo_id)
                idempotency.save_reply(caller, authed.retry, what, reply)
        if operation.do is erase_memo:  # What this leaves undone is resumed like any erasure.
            reply["scrubbed"] = not scrub.scrub(caller.store, caller.home)
        return reply


def _fields(body: bytes) -> Record:
    try:
        fields = json.loads(body or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Refused("The body is not a JSON object. Send one, in UTF-8.")
    return given(fields)


def _json(record: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(dumps(record), status, headers, "application/json")
