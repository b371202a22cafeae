"""What the families share as parts of a request."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from cutwise.contract.errors import InputError
from cutwise.contract.fields import Number
from cutwise.contract.models import Model, Range, examples
from cutwise.distributions.law import Law
from cutwise.distributions.laws.analytic import AnalyticLaw
from cutwise.distributions.laws.conditioning import conditioned
from cutwise.distributions.numerics.stable import Real

# Below this, much of the mass lies nearer to zero than any double; above it, the spread is lost in rounding.
ShapeParameter = Annotated[Number, Field(ge=0.01, le=1e12)]

_FEWEST_STEPS = 16


def example(family: str, **parameters: Any) -> ConfigDict:
    return examples({"family": family, **parameters})


def require_resolvable(spread: float, position: float, field: str) -> None:
    """Refuse a distribution so narrow that only a handful of doubles lie within it."""
    if spread < _FEWEST_STEPS * math.ulp(position):
        raise InputError(
            f"A spread of {spread:g} around {position:g} is lost in rounding: numbers there are "
            f"{math.ulp(position):g} apart. Subtract a nominal value from the measurements, or widen the spread.",
            field,
        )


class Family(Model):
    """A distribution as a user states it. Each has a `law()`, which gives its density, masses and quantiles."""

    setup_cost: ClassVar[float] = math.inf
    """The work of making its law and finding a few quantiles, beyond reading its lists, where a normal's is 1. It
    multiplies that of the distributions inside it. A server leaves a family that does not say to its pool."""
    is_elementwise: ClassVar[bool] = False
    """Whether a point's density is the same to the last digit, whichever points are evaluated along with it."""

    family: str

    def component_count(self) -> int:
        """How many mixture components it holds, at any depth."""
        return 0

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy without what was cached, which an update would leave stale."""
        copy = super().model_copy(update=update, deep=deep)
        for name in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[name]
        return copy


class Truncatable(Family):
    truncate: Range | None = None
    """Keep only the part between these ends (one or both), scaled up to a total of 1."""

    @property
    @abstractmethod
    def _whole(self) -> Law:
        """The law before truncation."""

    def check(self) -> None:
        """Refuse parameters that do not fit together."""

    def law(self) -> Law:
        return self._whole if self.truncate is None else self._truncated

    def truncated_to(self, kept: Range) -> Self:
        """A copy with another `truncate`, which shares the work that goes into the whole law."""
        copy = Model.model_copy(self, update={"truncate": kept})
        copy.__dict__.pop("_truncated", None)
        return copy

    @cached_property
    def _truncated(self) -> Law:
        assert self.truncate is not None
        if self._whole.discrete:
            raise InputError("Only a continuous distribution can be truncated. Remove truncate.", "truncate")
        lower, upper = self.truncate.ends
        with np.errstate(all="ignore"):
            _, law = conditioned(self._whole, lower, upper)
        if law is None:
            raise InputError(
                f"The truncation leaves nothing: none of the distribution lies from {lower:g} to {upper:g}, or too "
                "little to compute with. Move or widen truncate.",
                "truncate",
            )
        return law

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        self.check()
        if self.truncate is not None:
            self.law()
        return self


class AnalyticFamily(Truncatable, AnalyticLaw):
    """A family that has closed forms and so is its own law. Its methods ignore `truncate`, unlike those of `law()`."""

    is_elementwise = True

    @abstractmethod
    def log_density(self, x: Real) -> Real: ...

    @property
    def _whole(self) -> Law:
        return self
