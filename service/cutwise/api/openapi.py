"""The OpenAPI description of the endpoints. `python -m cutwise.api.openapi` prints it."""

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import orjson
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema
from pydantic_core.core_schema import WithDefaultSchema

from cutwise.api import routes
from cutwise.api.endpoint import FORM, Endpoint, Outcome, Parameters
from cutwise.api.errors import PROBLEM_JSON, ErrorDetails
from cutwise.api.forms import field_kinds
from cutwise.api.reply import JSON

Schema = dict[str, Any]
References = dict[Any, Schema]

_INTRODUCTION = """Where to put a cutoff, and what it will cost.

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
_FIRST_TAGS = ("Solve", "Fit", "Stored classifiers")
_REFERENCE = "#/components/schemas/{model}"
_FIRST_NAMES = ("solve", "classify", "fit", "store_classifier", "classify_stored")
_LAST_TAG = "Operations"


def describe(endpoints: Sequence[Endpoint]) -> Schema:
    references, schemas = _model_schemas(endpoints)
    endpoints = sorted(endpoints, key=_place)
    paths: dict[str, Schema] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint, references, schemas)
    error_content = {PROBLEM_JSON: {"schema": references[ErrorDetails]}}
    key = {"type": "http", "scheme": "bearer", "description": "Needed once the server has `CUTWISE_API_KEY` set."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "cutwise", "version": "1", "description": _INTRODUCTION},
        "tags": [{"name": tag} for tag in dict.fromkeys(endpoint.tag for endpoint in endpoints)],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": {
                f"Error{status}": {"description": text, "content": error_content} for status, text in _ERRORS.items()
            },
            "securitySchemes": {"key": key},
        },
    }


@cache
def document() -> bytes:
    return orjson.dumps(describe(routes.endpoints()), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


class _ForGenerators(GenerateJsonSchema):
    """Leaves out what client generators trip on: fields' titles, which collide, and defaults that are objects."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: WithDefaultSchema) -> Schema:
        described = super().default_schema(schema)
        return {key: part for key, part in described.items() if not (key == "default" and isinstance(part, dict))}


def _without_recursion(name: str, schema: Schema) -> Schema:
    """Generators can nest a model in itself, but not a list: its inner levels are left open."""
    itself = orjson.dumps({"$ref": _REFERENCE.format(model=name)})
    return schema if "properties" in schema else dict(orjson.loads(orjson.dumps(schema).replace(itself, b"{}")))


def _model_schemas(endpoints: Sequence[Endpoint]) -> tuple[References, Schema]:
    """One schema per model, whichever way it travels: a problem in an answer can be sent back as it is."""
    models: list[type[BaseModel] | None] = [ErrorDetails]
    for endpoint in endpoints:
        models += [endpoint.body, *(model for each in endpoint.outcomes.values() for model in each.content.values())]
    references, definitions = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(models) if model],
        ref_template=_REFERENCE,
        schema_generator=_ForGenerators,
    )
    schemas = {name: _without_recursion(name, schema) for name, schema in definitions["$defs"].items()}
    return {model: reference for (model, _), reference in references.items()}, schemas


def _place(endpoint: Endpoint) -> tuple[bool, int, str, int]:
    """The order to read them in: the main job first, and storing a classifier before using it."""
    tag_rank = [*_FIRST_TAGS, endpoint.tag].index(endpoint.tag)
    return endpoint.tag == _LAST_TAG, tag_rank, endpoint.tag, [*_FIRST_NAMES, endpoint.name].index(endpoint.name)


def _operation(endpoint: Endpoint, references: References, schemas: Schema) -> Schema:
    errors = set(endpoint.errors)
    errors |= {401, 403} if endpoint.access != "open" else set()
    errors |= {422, 503} if endpoint.path.startswith("/v1") else set()
    errors |= {408, 413, 415} if endpoint.body else set()
    errors |= {400} if endpoint.body and endpoint.body_type == JSON else set()
    responses = {str(status): _response(outcome, references) for status, outcome in endpoint.outcomes.items()}
    responses |= {str(status): {"$ref": f"#/components/responses/Error{status}"} for status in sorted(errors)}
    operation: Schema = {
        "operationId": endpoint.name,
        "tags": [endpoint.tag],
        "summary": endpoint.summary,
        "description": endpoint.description,
        "parameters": [
            *_parameters(endpoint.parameters, endpoint.path),
            *({"name": name, "in": "header", **header} for name, header in _headers(endpoint.headers).items()),
        ],
        "responses": responses,
        "security": [] if endpoint.access in ("open", "page") else [{"key": []}, {}],
    }
    if endpoint.body:
        reference = references[endpoint.body]
        schema = schemas[reference["$ref"].rpartition("/")[2]]
        if endpoint.body_type == FORM:
            content = _form(schema, field_kinds(endpoint.body))
        else:
            examples = enumerate(schema.get("examples", []), start=1)
            content = {"schema": reference, "examples": {f"example{n}": {"value": value} for n, value in examples}}
        operation["requestBody"] = {"required": True, "content": {endpoint.body_type: content}}
    return operation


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


def _parameters(model: type[Parameters], path: str) -> list[Schema]:
    schema = model.model_json_schema()
    described = []
    for name, field in schema["properties"].items():
        field = _never_null(field)
        if "$ref" in field:
            field = schema["$defs"][field.pop("$ref").rpartition("/")[2]] | field
        place = "path" if f"{{{name}}}" in path else "query"
        parameter = {"name": name, "in": place, "required": name in schema.get("required", [])}
        parameter |= {"description": field.pop("description", ""), "schema": field}
        described.append(parameter | ({"example": field.pop("examples")[0]} if "examples" in field else {}))
    return described


def _response(outcome: Outcome, references: References) -> Schema:
    def schema(media_type: str, model: type[BaseModel] | None) -> Schema:
        if model:
            return references[model]
        return {"type": "object"} if media_type.endswith("json") else {"type": "string", "format": "binary"}

    content = {media_type: {"schema": schema(media_type, model)} for media_type, model in outcome.content.items()}
    parts = {"description": outcome.description, "content": content, "headers": _headers(outcome.headers)}
    return {key: part for key, part in parts.items() if part}


def _headers(descriptions: Mapping[str, str]) -> Schema:
    return {name: {"description": text, "schema": {"type": "string"}} for name, text in descriptions.items()}


if __name__ == "__main__":
    sys.stdout.buffer.write(document())
