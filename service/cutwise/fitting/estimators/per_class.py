"""Generative models of one feature, which fit each class by itself."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any, Self, cast

import numpy as np

from cutwise.contract.errors import InputError, quoted
from cutwise.contract.models import Notice
from cutwise.contract.reading import read
from cutwise.decision.classes import Class
from cutwise.decision.problem import Problem
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.data.design_effects import effective_size
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.base import CensoredAs, Estimator
from cutwise.fitting.estimators.censored_likelihood import WITHOUT_CENSORING, censored_fit
from cutwise.fitting.estimators.largest_gap import largest_gap
from cutwise.fitting.solving.censored import CensoredDensities
from cutwise.fitting.solving.estimates import Densities

# In units of the Kolmogorov statistic. With its parameters fitted, the right family passes it under once in a hundred.
_BEYOND_CHANCE = 1.3
_GAP_THAT_MATTERS = 0.01


@dataclass(frozen=True)
class PerClass(Estimator):
    estimate: Callable[..., dict[str, Any]]
    """Named after a family, it gives that family's fields for a `Sample`. Its further arguments are hyperparameters."""
    arguments: dict[str, Any] = field(default_factory=dict)
    remedy: str = "Use another model, such as empirical or auto."
    """What to tell a user whose rows the family does not suit."""

    def parameter_names(self) -> list[str]:
        return list(signature(self.estimate).parameters)[1:]

    def with_parameters(self, **values: Any) -> Self:
        return replace(self, arguments=values)

    def fit(self, rows: Rows) -> Densities:
        fitted = [self._distribution(*each, rows.censoring) for each in zip(rows.classes, rows.samples, strict=True)]
        return CensoredDensities(fitted, rows.censoring) if rows.censoring else Densities(fitted)

    @property
    def censored_as(self) -> CensoredAs:
        return None if self.estimate.__name__ in WITHOUT_CENSORING else "likelihood"

    def _distribution(self, name: str, sample: Sample, censoring: Censoring | None) -> Any:
        family = self.estimate.__name__

        def checked(parameters: dict[str, Any]) -> Any:
            return read(Class, {"name": name, "distribution": {"family": family} | parameters}).distribution

        def fitted(known: Sample) -> Any:
            return checked(self.estimate(known, **self.arguments))

        try:
            if censoring and censoring.find(sample.values)[0].any():
                return checked(censored_fit(sample, censoring, fitted))
            return fitted(sample)
        except InputError as error:
            fault = error.faults[0]
            cause = f"Its {fault.path[-1]} is out of range. {fault.detail}" if fault.path else fault.detail
            failure = f"{quoted(family)} cannot be fitted to the class {quoted(name)}."
            raise InputError(f"{failure} {cause} {self.remedy}", "model") from None

    @np.errstate(all="ignore")
    def check(self, rows: Rows, problem: Problem) -> list[Notice]:
        """Kolmogorov's max |Fₙ - F|, taken between observed values so that rounding does not count against a family."""
        return list(poor_fits(self.estimate.__name__, rows, problem))


def poor_fits(model: str, rows: Rows, problem: Problem) -> Iterator[Notice]:
    for fitted, sample in zip(cast("list[Any]", problem.classes), rows.ranked().samples, strict=True):
        gap = largest_gap(sample, [fitted.distribution.law()])
        if gap.size > max(_BEYOND_CHANCE / math.sqrt(effective_size(sample)), _GAP_THAT_MATTERS):
            detail = f"{quoted(model)} fits the class {quoted(fitted.name)} badly: {gap}. Try the model auto."
            yield Notice(code="poor_fit", detail=detail)
