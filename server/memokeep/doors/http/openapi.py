"""The OpenAPI document, built from the operations and schemas that are served."""

from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from memokeep.doors.http.operations import OPERATIONS, Operation
from memokeep.doors.http.schemas import Health, Problem

HEALTH_PATH = "/v1/health"
READY_PATH = "/v1/ready"
SCHEMA_PATH = "/v1/openapi.json"
_REFERENCE = "#/components/schemas/{model}"
_ERRORS = {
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
    """Return the OpenAPI document of the JSON API."""
    paths: dict[str, dict[str, Any]] = {
        HEALTH_PATH: _probe("The server is running.", {}),
        READY_PATH: _probe("The store answers.", {"503": _json_content(_ERRORS["503"], Problem)}),
    }
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _describe(operation)
    used: list[type[BaseModel]] = [Health, Problem]
    used += [each.request_schema for each in OPERATIONS] + [
        each.reply_schema for each in OPERATIONS
    ]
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


def _describe(operation: Operation) -> dict[str, Any]:
    parameters = [_parameter("project", "query", "A git remote, like github.com/acme/shop.")]
    if "{id}" in operation.path:
        parameters.append(_parameter("id", "path", "A memo's id.") | {"required": True})
    if operation.writes:
        description = (
            "A retry with the same key within a day gets the first reply, and does nothing."
        )
        parameters.append(_parameter("Idempotency-Key", "header", description))
    errors = {
        status: _json_content(description, Problem) for status, description in _ERRORS.items()
    }
    described: dict[str, Any] = {
        "operationId": operation.handler.__name__,
        "summary": operation.handler.__doc__,
        "parameters": parameters,
        "responses": {"200": _json_content("It is done.", operation.reply_schema), **errors},
    }
    if operation.method == "POST":
        fields = operation.request_schema.model_fields.values()
        is_required = any(field.is_required() for field in fields)
        body = _json_content("", operation.request_schema)
        described["requestBody"] = body | {"required": is_required}
    return described


def _probe(meaning: str, errors: dict[str, Any]) -> dict[str, Any]:
    responses = {"200": _json_content(meaning, Health), **errors}
    return {"get": {"summary": meaning, "security": [], "responses": responses}}


def _parameter(name: str, location: str, description: str) -> dict[str, Any]:
    return {"name": name, "in": location, "description": description, "schema": {"type": "string"}}


def _json_content(description: str, model: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(model=model.__name__)}
    return {"description": description, "content": {"application/json": {"schema": schema}}}
