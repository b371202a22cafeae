"""FastAPI's OpenAPI document, made fit for client generators. `python -m cutwise.api.openapi` prints it."""

from functools import lru_cache
from typing import Any

import orjson
from fastapi import FastAPI, Response

from cutwise.api.access import least_access
from cutwise.api.bodies import FORM
from cutwise.api.errors import PROBLEM_JSON, ErrorDetails
from cutwise.api.reply import JSON
from cutwise.api.workers.forms import field_kinds

Schema = dict[str, Any]

INTRODUCTION = """Where to put a cutoff, and what it will cost.

A **problem** states the classes, how their observations are distributed, and what each mistake costs. Solving it
gives a **solution**: thresholds, error areas and expected cost. The solution **classifies** observations, directly or
as a stored, versioned classifier.

Payoff tables have a row for each true class and a column for each action. An observation equal to a threshold belongs
to the region above it. In a request, `null` means absent. Errors follow RFC 9457 and point at the field at fault."""

_ERRORS = {
    400: "The body is not JSON.",
    401: "The server has a key, and the request has none or a wrong one.",
    403: "The key does not allow this call or, on a server with no key, the Host or Origin is foreign.",
    404: "There is no such classifier or version.",
    408: "The body stopped arriving.",
    412: "The classifier is not at the version that `If-Match` or `If-None-Match` requires.",
    413: "The body is over the limit.",
    415: "The body is compressed.",
    422: "The request cannot be answered as it stands. `errors` points at each fault.",
    503: "The queue is full, the work passed its deadline, or the database is away. See `Retry-After`.",
}
_SCHEMAS = "#/components/schemas/"
_KEY = {"type": "http", "scheme": "bearer", "description": "Needed once the server has `CUTWISE_API_KEY` set."}


def errors(*statuses: int) -> dict[int | str, Schema]:
    """A route's `responses`, for errors beyond those that follow from its path and body."""
    return {status: {} for status in statuses}


def one_of_media(*media_types: str) -> dict[str, Any]:
    """The options of a route whose answer has no model."""
    binary = {"type": "string", "format": "binary"}
    content = {name: {"schema": {"type": "object"} if name == JSON else binary} for name in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@lru_cache(8)
def document(app: FastAPI, server: str) -> bytes:
    described: Schema = orjson.loads(orjson.dumps(app.openapi()))
    components = described["components"]
    schemas = components["schemas"]
    details = ErrorDetails.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schemas |= details.pop("$defs") | {"ErrorDetails": details}
    # FastAPI's own form of a 422 is never sent.
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    for name, schema in schemas.items():
        _simplify(name, schema)
    for path, operations in described["paths"].items():
        for operation in operations.values():
            _complete(path, operation, schemas)
    content = {PROBLEM_JSON: {"schema": {"$ref": f"{_SCHEMAS}ErrorDetails"}}}
    components["responses"] = {f"Error{n}": {"description": text, "content": content} for n, text in _ERRORS.items()}
    components["securitySchemes"] = {"key": _KEY}
    described |= {"servers": [{"url": server}]} if server else {}
    return orjson.dumps(described, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _simplify(name: str, schema: Schema) -> None:
    """Generators trip on fields' titles, which collide, on defaults that are objects, and on a list within itself."""
    for field in schema.get("properties", {}).values():
        field.pop("title", None)
        if isinstance(field.get("default"), dict):
            del field["default"]
    if "properties" not in schema:
        schema |= orjson.loads(orjson.dumps(schema).replace(orjson.dumps({"$ref": _SCHEMAS + name}), b"{}"))


def _complete(path: str, operation: Schema, schemas: Schema) -> None:
    """Add the key, the errors and the examples."""
    access, responses = least_access(path), operation["responses"]
    statuses = {int(status) for status in responses if int(status) >= 400 and status != "422"}
    statuses |= {401, 403} if access != "open" else set()
    statuses |= {422, 503} if path.startswith("/v1") else set()
    statuses |= {404} if "{name}" in path else set()
    for parameter in operation.setdefault("parameters", []):
        statuses |= {412} if parameter["name"] == "If-Match" else set()
        schema = parameter["schema"] = _never_null(parameter["schema"])
        schema.pop("title", None)
        parameter |= {"example": schema.pop("examples")[0]} if "examples" in schema else {}
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        statuses |= {408, 413, 415} if media_type == FORM else {400, 408, 413, 415}
        (body["schema"],) = body["schema"]["allOf"]
        schema = schemas[body["schema"]["$ref"].removeprefix(_SCHEMAS)]
        examples = {_title(value) or operation["summary"]: {"value": value} for value in schema.get("examples", [])}
        body |= _form(schema, field_kinds(schema, schemas)) if media_type == FORM else {"examples": examples}
    responses.pop("422", None)
    responses |= {str(status): {"$ref": f"#/components/responses/Error{status}"} for status in sorted(statuses)}
    operation["security"] = [] if access in ("open", "page") else [{"key": []}, {}]


def _title(example: Schema) -> str | None:
    """An example is named after the classes or the nodes in it."""
    subject = example.get("problem") or example.get("network") or example
    for field, kind in ("classes", "Classes"), ("nodes", "A network"):
        if names := [each["name"] for each in subject.get(field, ()) if isinstance(each, dict)]:
            features = f", by {' and '.join(subject['features'])}" if "features" in subject else ""
            return f"{kind}: {', '.join(names)}{features}"
    return None


def _form(schema: Schema, kinds: dict[str, set[str]]) -> Schema:
    """A form's fields are text: names as they are, and anything structured as JSON."""
    example: Schema = next(iter(schema.get("examples", [])), {})
    properties: Schema = {"file": {"type": "string", "format": "binary", "description": "The table to read."}}
    for name, field in schema["properties"].items():
        field = _never_null(dict(field))
        description, shown = field.get("description", ""), example.get(name)
        if kinds[name] == {"names"}:
            field = {"type": "array", "items": {"type": "string"}, "description": f"{description} Repeat it for each."}
        elif kinds[name] & {"object", "array", "names"}:
            field = {"type": "string", "description": f"{description} Send an object or a list as JSON text."}
            shown = orjson.dumps(shown).decode() if isinstance(shown, dict | list) else shown
        # Swagger UI fills a field that has no example with a placeholder, which would be sent.
        blank: object = [] if kinds[name] == {"names"} else field.get("default") or ""
        properties[name] = field | {"example": blank if shown is None else shown}
    required = ["file", *schema.get("required", [])]
    return {
        "schema": {"type": "object", "properties": properties, "required": required, "additionalProperties": False},
        "encoding": {name: {"explode": True} for name in kinds if kinds[name] == {"names"}},
    }


def _never_null(field: Schema) -> Schema:
    """A form field or a parameter is text or absent."""
    options = [option for option in field.pop("anyOf", []) if option != {"type": "null"}]
    merged = field | ({"anyOf": options} if len(options) > 1 else next(iter(options), {}))
    return {key: part for key, part in merged.items() if part is not None}
