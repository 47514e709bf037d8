"""The OpenAPI document, made from the very operations and shapes that are served."""

from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from memokeep.doors.http.operations import OPERATIONS, Operation
from memokeep.doors.http.schemas import Asked, Health, Problem

HEALTH, READY, SCHEMA = "/v1/health", "/v1/ready", "/v1/openapi.json"
_REFERENCE = "#/components/schemas/{model}"
_PROBLEMS = {
    "401": "No key, or one that is unknown or revoked.",
    "403": "The key is read-only, or for another namespace.",
    "404": "There is no such memo in the key's namespace.",
    "413": "The body is too large.",
    "422": "It was understood and refused. Nothing changed.",
    "429": "Too many requests. See Retry-After.",
    "503": "The store cannot be used just now. Try again.",
}


@cache
def document() -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {
        HEALTH: _probe("The server is running.", {}),
        READY: _probe("The store answers.", {"503": _reply(_PROBLEMS["503"], Problem)}),
    }
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _described(operation)
    used: list[type[BaseModel]] = [Health, Problem]
    used += [each.asked for each in OPERATIONS] + [each.reply for each in OPERATIONS]
    _, schemas = models_json_schema([(m, "validation") for m in used], ref_template=_REFERENCE)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Memokeep", "version": "1"},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _described(operation: Operation) -> dict[str, Any]:
    parameters = [_parameter("project", "query", "A git remote, like github.com/acme/shop.")]
    if "{id}" in operation.path:
        parameters.append(_parameter("id", "path", "A memo's id.") | {"required": True})
    if operation.writes:
        why = "A retry with the same key within a day gets the first reply, and does nothing."
        parameters.append(_parameter("Idempotency-Key", "header", why))
    problems = {status: _reply(why, Problem) for status, why in _PROBLEMS.items()}
    body = _reply("", operation.asked) | {"required": operation.asked is not Asked}
    return {
        "operationId": operation.do.__name__,
        "summary": operation.do.__doc__,
        "parameters": parameters,
        "responses": {"200": _reply("It is done.", operation.reply), **problems},
    } | ({"requestBody": body} if operation.method == "POST" else {})


def _probe(meaning: str, problems: dict[str, Any]) -> dict[str, Any]:
    responses = {"200": _reply(meaning, Health), **problems}
    return {"get": {"summary": meaning, "security": [], "responses": responses}}


def _parameter(name: str, place: str, why: str) -> dict[str, Any]:
    return {"name": name, "in": place, "description": why, "schema": {"type": "string"}}


def _reply(why: str, shape: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(model=shape.__name__)}
    return {"description": why, "content": {"application/json": {"schema": schema}}}
