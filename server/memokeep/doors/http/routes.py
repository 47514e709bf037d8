"""The JSON API's routes: parsing a request, running its operation, and reporting errors."""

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
from memokeep.doors.http.openapi import HEALTH_PATH, READY_PATH, SCHEMA_PATH
from memokeep.doors.http.operations import OPERATIONS, Operation, erase_memo
from memokeep.doors.http.state import AuthedRequest
from memokeep.doors.render.records import Record
from memokeep.errors import Forbidden, NotFound, Refused, StoreUnavailable
from memokeep.rules.credentials import mask_credentials
from memokeep.sources.fields import explain
from memokeep.sources.json_export import dumps
from memokeep.sources.rows import without_nulls

PUBLIC_PATHS = (HEALTH_PATH, READY_PATH, SCHEMA_PATH)
_STATUSES = {NotFound: 404, Forbidden: 403, Refused: 422, StoreUnavailable: 503}


def all_routes() -> list[Route]:
    """Return the routes of the probes, the OpenAPI document and each operation."""

    async def probe(_: Request) -> Response:
        return _json({"status": "ok"})

    async def schema(_: Request) -> Response:
        return _json(openapi.document())

    return [
        Route(HEALTH_PATH, probe),
        Route(READY_PATH, probe),
        Route(SCHEMA_PATH, schema),
        *map(_route, OPERATIONS),
    ]


def error_response(status: int, message: str, retry_after: int = 0) -> Response:
    """Return an error as JSON. `retry_after` is in seconds."""
    response = _json({"error": mask_credentials(message)}, status)
    if retry_after:
        response.headers["Retry-After"] = str(retry_after)
    return response


async def not_found(_: Request, error: Exception) -> Response:
    """Answer a request for a path or a method that has no route."""
    return error_response(
        getattr(error, "status_code", 404), f"There is no such route. See {SCHEMA_PATH}."
    )


def _route(operation: Operation) -> Route:
    async def answer(request: Request) -> Response:
        try:
            return _json(await run_sync(_run, operation, request, await request.body()))
        except ValidationError as error:
            return error_response(422, explain(error))
        except (Refused, StoreUnavailable) as error:
            status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
            return error_response(status, str(error), retry_after=1 if status == 503 else 0)
        except Exception as error:
            print(f"{operation.path}: {errorlog.unexpected(error)}", file=sys.stderr)
            return error_response(500, "Memokeep failed. The server's log says where.")

    return Route(operation.path, answer, methods=[operation.method])


def _run(operation: Operation, request: Request, body: bytes) -> Record:
    """Run an operation. A write that is retried with its Idempotency-Key gets the first reply."""
    authed: AuthedRequest = request.scope["authed"]
    if operation.writes:
        authed.require_writing()
    query = {name: value for name, value in request.query_params.items() if name != "project"}
    parsed = operation.request_schema.model_validate(query | _parse_body(body))
    memo_id = request.path_params.get("id", "")
    with authed.open_caller("http", parsed.namespace) as caller:
        if not operation.writes:
            return operation.handler(caller, parsed, memo_id)
        digest = idempotency.digest_of(operation.path, memo_id, authed.project, parsed.model_dump())
        with caller.store.writing():
            reply = idempotency.saved_reply(caller, authed.idempotency_key, digest)
            if reply is None:
                reply = operation.handler(caller, parsed, memo_id)
                idempotency.save_reply(caller, authed.idempotency_key, digest, reply)
        if operation.handler is erase_memo:  # A scrub that fails is tried again later.
            reply["scrubbed"] = not scrub.scrub(caller.store, caller.home)
        return reply


def _parse_body(body: bytes) -> Record:
    try:
        fields = json.loads(body or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Refused("The body is not a JSON object. Send one, in UTF-8.")
    return without_nulls(fields)


def _json(record: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(dumps(record), status, headers, "application/json")
