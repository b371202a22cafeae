"""The bases of all requests and answers, and the small models that many of them use."""

import math
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cutwise.contract.errors import InputError
from cutwise.contract.fields import Number

_COMMON = ConfigDict(
    frozen=True,
    use_attribute_docstrings=True,
    validate_by_name=True,
    serialize_by_alias=True,
    defer_build=True,
)


class Model(BaseModel):
    """A request or a part of one. Unknown fields are refused; absent ones are left out of its JSON."""

    model_config = _COMMON | ConfigDict(extra="forbid")


class Result(BaseModel):
    """An answer or a part of one. Every field is written, null included."""

    model_config = _COMMON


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


class Notice(Result):
    """Something worth knowing about a right answer."""

    code: str
    """A stable name for the kind of warning."""
    detail: str
    """What was found, and what can be done about it."""
    order: list[str] | None = Field(None, exclude_if=lambda value: value is None)
    """With `tail_reversal`: the `order` that removes the reversal."""
    cost: float | None = Field(None, exclude_if=lambda value: value is None)
    """The expected cost per observation that the warning is about."""
    thresholds: list[float] | None = Field(None, exclude_if=lambda value: value is None)
    """With `tied_optima`: the other cutoffs that are as good."""


def finite_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
