"""The bases of all requests and answers, and the small models that many of them use."""

import math
from collections.abc import Collection
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, create_model, model_validator
from pydantic_core import CoreSchema

from cutwise.contract.descriptions import descriptions_of
from cutwise.contract.errors import InputError, InvalidModelError
from cutwise.contract.fields import Number
from cutwise.contract.reading import TAGS, read

if TYPE_CHECKING:
    # Type checkers find a constructor's keywords through pydantic's own metaclass.
    from pydantic._internal._model_construction import ModelMetaclass as _ReadsItsArguments
else:

    class _ReadsItsArguments(type(BaseModel)):
        """A model built by hand is read as a request is. An `__init__` would also run, slowly, for parts of JSON."""

        def __call__(cls, /, *unnamed, **fields):
            if unnamed:
                names = ", ".join(name for name in cls.model_fields if name not in TAGS)
                raise TypeError(f"{cls.__name__}() takes its fields by name: {names}.")
            try:
                return read(cls, fields)
            except InputError as error:
                raise InvalidModelError.of(error.faults) from None


_ITEMS_SHOWN, _REPR_LENGTH = 6, 400


class _Base(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, text in descriptions_of(cls).items():
            properties.get(cls.model_fields[name].alias or name, {})["description"] = text
        return schema

    def __eq__(self, other: object) -> bool:
        """By the fields alone, arrays included."""
        fields = type(self).model_fields
        return type(other) is type(self) and all(_equal(getattr(self, name), getattr(other, name)) for name in fields)


class Model(_Base, metaclass=_ReadsItsArguments):
    """A request or a part of one. Unknown fields are refused; absent ones are left out of its JSON."""

    model_config = ConfigDict(extra="forbid")

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """A union's tag has a default for Python's constructors alone."""
        schema = super().__get_pydantic_json_schema__(core_schema, handler)
        for tag in cls.model_fields.keys() & TAGS:
            own = handler.resolve_ref_schema(schema)
            own["required"] = list(dict.fromkeys([tag, *own.get("required", [])]))
            own["properties"][tag].setdefault("description", f"The {tag}'s name.")
        return schema


def examples(*requests: dict[str, Any]) -> ConfigDict:
    """A model's `model_config`, with these for OpenAPI to show."""
    return ConfigDict(json_schema_extra={"examples": [*requests]})


def omitted() -> Any:
    """The default of a field that is None unless it applies, and is then left out of the JSON."""
    return Field(None, exclude_if=lambda value: value is None)


def with_fields_of(request: type[Model], name: str, kept: Collection[str]) -> Any:
    """A base for another request, which has these of its fields and none of its checks."""
    fields: dict[str, Any] = {key: (each.annotation, each) for key, each in request.model_fields.items() if key in kept}
    return create_model(name, __base__=Model, fields_from=(ClassVar[type], request), **fields)


class Result(_Base):
    """An answer or a part of one. Every field is written, null included, unless it is `omitted`."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._summary())})"

    def __str__(self) -> str:
        return " ".join(self._summary())

    def _summary(self) -> list[str]:
        """The fields that fit in a few lines."""
        shown, room = [], _REPR_LENGTH
        for name, value in self.__repr_args__():
            if len(text := f"{name}={_abridged(value)}") <= room:
                shown.append(text)
                room -= len(text)
        return shown if len(shown) == len(type(self).model_fields) else [*shown, "..."]


def _abridged(value: Any) -> str:
    if isinstance(value, Model):
        return f"{type(value).__name__}(...)"
    if isinstance(value, str) or not isinstance(value, Collection):
        return repr(value.item() if isinstance(value, np.generic) else value)
    first = islice(value, _ITEMS_SHOWN)
    items = [f"{key!r}: {_abridged(value[key])}" for key in first] if isinstance(value, dict) else map(_abridged, first)
    text = ", ".join([*items, "..."] if len(value) > _ITEMS_SHOWN else items)
    return f"{{{text}}}" if isinstance(value, dict) else f"[{text}]"


def _equal(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return type(first) is type(second) and np.array_equal(first, second, equal_nan=True)
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_equal(item, second[key]) for key, item in first.items())
    return bool(first == second)


class Range(Model):
    """A stretch of the number line."""

    lower: Number | None = None
    """The lower end; null for none."""
    upper: Number | None = None
    """The upper end; null for none."""

    @model_validator(mode="after")
    def _ascends(self) -> Self:
        lower, upper = self.ends
        if lower >= upper:
            raise InputError(f"lower ({lower}) must be below upper ({upper}). Swap or widen them.")
        return self

    @property
    def ends(self) -> tuple[float, float]:
        return -math.inf if self.lower is None else self.lower, math.inf if self.upper is None else self.upper


class Bounds(Result):
    """The two ends of an interval."""

    lower: float | None
    """The lower end; null where there is none."""
    upper: float | None
    """The upper end; null where there is none."""

    @classmethod
    def of(cls, lower: float, upper: float) -> Self:
        return cls(lower=finite_or_none(lower), upper=finite_or_none(upper))

    def in_words(self) -> str:
        return " to ".join("no bound" if end is None else f"{end:.6g}" for end in (self.lower, self.upper))


class Notice(Result):
    """Something worth knowing about a right answer."""

    code: str
    """A stable name for the kind of warning."""
    detail: str
    """What was found, and what can be done about it."""
    order: list[str] | None = omitted()
    """With `tail_reversal`: the `order` that removes the reversal."""
    cost: float | None = omitted()
    """The expected cost per observation that the warning is about."""
    thresholds: list[float] | None = omitted()
    """With `tied_optima`: the other cutoffs that are as good."""


def finite_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
