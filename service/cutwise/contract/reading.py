"""JSON or Python data as a request model, or an `InputError` that points at each fault."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json

from cutwise.contract.errors import Fault, InputError, MalformedJsonError, Path, quoted, unknown

M = TypeVar("M", bound=BaseModel)

# The fields that tell the members of a union apart.
TAGS = ("family", "type")

_FAULTS_SHOWN = 20
_NETWORK_AS_PROBLEM = (
    "This is a network, and this call needs one problem. Send it to /v1/networks/solve or, in the field 'network', to "
    "/v1/classify, /v1/networks/query or /v1/charts/network. Python has solve_network and NetworkClassifier."
)
_FAULTS_READ = 100_000
_RETRIES = 20


def read_json(model: type[M], text: bytes | str) -> M:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        details = _details(error)
    if details[0]["type"] == "json_invalid":
        raise MalformedJsonError(f"{details[0]['msg']}. Send one complete JSON object, in UTF-8.")
    return _retry_or_refuse(model, from_json(text), details, _RETRIES)


def read(model: type[M], data: Any, retries: int = _RETRIES) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        details = _details(error)
    return _retry_or_refuse(model, data, details, retries)


def read_amended(model: type[M], request: Any, fields: dict[str, Any]) -> M:
    """A whole request, as a dict or a model, with `fields` in place of its own."""
    if fields and isinstance(request, Mapping | BaseModel):
        return read(model, dict(request) | fields)
    return request if isinstance(request, model) else read(model, request)


def _details(error: ValidationError) -> list[ErrorDetails]:
    if error.error_count() > _FAULTS_READ:
        raise InputError(
            f"The request has {error.error_count():,} faults. Compare its shape with an example."
        ) from None
    return error.errors(include_url=False)


def _retry_or_refuse(model: type[M], data: Any, details: list[ErrorDetails], retries: int) -> M:
    """Null means absent. Dropping nulls only once they have failed keeps that off the usual path."""
    nulls = {
        tuple(0 if isinstance(step, int) else step for step in path)
        for detail in details
        if detail["input"] is None and detail["type"] != "extra_forbidden"
        if (path := _path(data, detail)) and isinstance(path[-1], str)
    }
    if nulls and retries:
        return read(model, reduce(_without_null, nulls, data), retries - 1)
    # A misspelt field is also a missing one; the misspelling says more.
    details.sort(key=lambda detail: detail["type"] != "extra_forbidden")
    faults = [fault for detail in details[:_FAULTS_SHOWN] for fault in faults_at(model, data, detail)]
    raise InputError.of(list(dict.fromkeys(faults)))


def _without_null(data: Any, path: Path) -> Any:
    """Drops it from every item of a list on the way, since a list may report only its first fault."""
    step, rest = path[0], path[1:]
    if isinstance(step, int) and isinstance(data, list | tuple):
        return [_without_null(item, rest) for item in data]
    if not isinstance(data, Mapping) or step not in data:
        return data
    if rest:
        return {**data, step: _without_null(data[step], rest)}
    return data if data[step] is not None else {key: value for key, value in data.items() if key != step}


def _path(data: Any, detail: ErrorDetails) -> Path:
    """pydantic's location without its union tags, which name no place in the request."""
    path: list[str | int] = []
    location = detail["loc"]
    for position, step in enumerate(location):
        if isinstance(data, Mapping):
            is_tag = position + 1 < len(location) and step in map(data.get, TAGS)
            if step in data and not (is_tag and not isinstance(data[step], Mapping | list)):
                path.append(step)
                data = data[step]
        elif isinstance(step, int):
            path.append(step)
            data = data[step] if isinstance(data, list | tuple) and step < len(data) else None
    return tuple(path)


def faults_at(model: type[BaseModel], data: Any, detail: ErrorDetails) -> list[Fault]:
    path, context = _path(data, detail), detail.get("ctx", {})
    if isinstance(cause := context.get("error"), InputError):
        return [Fault((*path, *fault.path), fault.detail) for fault in cause.faults]
    match detail["type"]:
        case "model_type" | "model_attributes_type" | "union_tag_not_found" if isinstance(detail["input"], type):
            name = detail["input"].__name__
            return [Fault(path, f"Expected an object, not the class {name}. Call it: {name}(...).")]
        case "missing":
            return [Fault((*path, detail["loc"][-1]), f"The field {quoted(detail['loc'][-1])} is missing. Add it.")]
        case "extra_forbidden" if detail["loc"][-1] == "nodes" and "classes" in _fields_at(model, detail["loc"][:-1]):
            return [Fault(path, _NETWORK_AS_PROBLEM)]
        case "model_type" if context["class_name"] == "Problem" and hasattr(detail["input"], "nodes"):
            return [Fault(path, _NETWORK_AS_PROBLEM)]
        case "extra_forbidden":
            return [Fault(path, unknown("field", detail["loc"][-1], _fields_at(model, detail["loc"][:-1])))]
        case "union_tag_invalid":
            field = context["discriminator"].strip("'")
            known = context["expected_tags"].replace("'", "").split(", ")
            return [Fault((*path, field), unknown(field, context["tag"], known))]
        case "union_tag_not_found":
            field = context["discriminator"].strip("'")
            return [Fault((*path, field), f"The field {quoted(field)} is missing. Add it.")]
        case "literal_error":
            known = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return [Fault(path, unknown("value", detail["input"], known))]
        case "greater_than_equal" if 0 < context["ge"] < 1e-9 and detail["input"] <= 0:
            return [Fault(path, f"Expected a number above 0, not {quoted(detail['input'])}.")]
        case "greater_than_equal" | "less_than_equal":
            side, bound = ("least", context["ge"]) if "ge" in context else ("most", context["le"])
            return [Fault(path, f"Expected a number of at {side} {bound:g}, not {quoted(detail['input'])}.")]
        case "model_attributes_type" if path[-1:] == ("criterion",) and isinstance(detail["input"], str):
            return [Fault(path, f"Expected an object. Put {quoted(detail['input'])} in its field 'type'.")]
        case "model_type" | "model_attributes_type" | "dict_type":
            return [Fault(path, f"Expected an object, not {quoted(detail['input'])}.")]
        case "too_short" | "too_long" | "value_error":
            return [Fault(path, f"{detail['msg'].replace(' after validation', '')}.")]
    return [Fault(path, f"{detail['msg']}, not {quoted(detail['input'])}.")]


def _fields_at(model: type[BaseModel], location: Path) -> list[str]:
    """The fields that the object at a pydantic location may have."""
    models = list(_models_in(_fields(model)["root"])) if "root" in model.model_fields else [model]
    for step in location:
        fields = [_fields(candidate) for candidate in models]
        tagged = [
            candidate
            for candidate, own in zip(models, fields, strict=True)
            if step == f"({candidate.__name__.lower()})" or any(step in get_args(own.get(tag)) for tag in TAGS)
        ]
        models = tagged or [inner for own in fields for inner in _models_in(own.get(str(step)))] or models
    return list(dict.fromkeys(name for candidate in models for name in _fields(candidate)))


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    model.model_rebuild()
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(getattr(annotation, "__value__", annotation)):
        yield from _models_in(argument)
