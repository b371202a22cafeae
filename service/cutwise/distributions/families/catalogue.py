"""Every family for one feature, and the two that are built from others."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from cutwise.contract import limits
from cutwise.contract.errors import InputError
from cutwise.contract.fields import Positive, Weight
from cutwise.contract.models import Model
from cutwise.contract.shares import require_one_unit
from cutwise.distributions.families.base import Truncatable, example
from cutwise.distributions.families.bounded import Beta, Triangular, Uniform
from cutwise.distributions.families.counts import Binomial, Poisson
from cutwise.distributions.families.measurement_noise import convolved
from cutwise.distributions.families.positive import Exponential, Gamma, Lognormal, Rayleigh, Weibull
from cutwise.distributions.families.tabulated import Empirical, Histogram, Kde
from cutwise.distributions.families.unbounded import Cauchy, Gumbel, Laplace, Logistic, Normal, StudentT
from cutwise.distributions.law import Law
from cutwise.distributions.laws.mixture import mixture_of


def _field(holder: Any, name: str) -> Any:
    """A field of raw data or of a model, or None. It reads `__dict__`, since a failed getattr is slow in pydantic."""
    return holder.get(name) if isinstance(holder, (dict, Mapping)) else getattr(holder, "__dict__", {}).get(name)


class _Composite(Truncatable):
    @model_validator(mode="before")
    @classmethod
    def _is_within_limits(cls, data: Any) -> Any:
        """Checked from the top and before anything else, so that no depth or size costs time or stack."""
        components, waiting = 0, [(data, 0, 0)]
        while waiting:
            inner, mixtures, readings = waiting.pop()
            if isinstance(listed := _field(inner, "components"), list | tuple):
                limits.NESTING.check(mixtures + 1)
                limits.COMPONENTS.check(components := components + len(listed), "components")
                waiting += [(_field(component, "distribution"), mixtures + 1, readings) for component in listed]
            if (true_value := _field(inner, "true_value")) is not None:
                limits.NESTING.check(readings + 1)
                waiting.append((true_value, mixtures, readings + 1))
        return data


class Component(Model):
    """One part of a mixture."""

    weight: Weight
    """Its share, in any unit: the weights are scaled to add up to 1."""
    distribution: "Distribution"
    """Its distribution."""


class Mixture(_Composite):
    """Several distributions, each with its share. They are all continuous or all discrete."""

    model_config = example(
        "mixture",
        components=[
            {"weight": 0.7, "distribution": {"family": "normal", "mean": 2, "sd": 1}},
            {"weight": 0.3, "distribution": {"family": "normal", "mean": 6, "sd": 0.5}},
        ],
    )
    setup_cost = 2

    family: Literal["mixture"] = "mixture"
    components: Annotated[list[Component], Field(min_length=1, fail_fast=True)]
    """The parts."""

    def check(self) -> None:
        if not any(component.weight for component in self.components):
            raise InputError("The weights are all 0. Give at least one component a weight above 0.", "components")
        if not limits.are_lifted():
            require_one_unit([component.weight for component in self.components], "The weights", ("components",))
        kinds = [component.distribution.law().discrete for component in self.components]
        if len(set(kinds)) > 1:
            detail = "A mixture cannot hold both discrete and continuous components. Use one kind."
            raise InputError(detail, "components", kinds.index(not kinds[0]), "distribution")

    def component_count(self) -> int:
        return sum(1 + component.distribution.component_count() for component in self.components)

    @cached_property
    def _whole(self) -> Law:
        return mixture_of([(component.weight, component.distribution.law()) for component in self.components])


class Measured(_Composite):
    """A true value read through a gauge that adds normal noise. It is continuous, whatever the true value is."""

    model_config = example("measured", true_value={"family": "uniform", "lower": 1, "upper": 4}, noise_sd=0.3)
    setup_cost = 100

    family: Literal["measured"] = "measured"
    true_value: "Distribution"
    """The distribution of the value itself, without the noise."""
    noise_sd: Positive
    """The standard deviation of the gauge's error, whose mean is 0."""

    def check(self) -> None:
        _ = self._whole  # Building it refuses a noise too fine for the true values.

    def component_count(self) -> int:
        return self.true_value.component_count()

    @cached_property
    def _whole(self) -> Law:
        with np.errstate(all="ignore"):
            return convolved(self.true_value.law(), self.noise_sd)


Distribution = Annotated[
    Normal
    | Lognormal
    | Exponential
    | Gamma
    | Weibull
    | Rayleigh
    | Beta
    | Uniform
    | Triangular
    | Laplace
    | Logistic
    | Cauchy
    | Gumbel
    | StudentT
    | Histogram
    | Mixture
    | Kde
    | Measured
    | Poisson
    | Binomial
    | Empirical,
    Field(discriminator="family"),
]
