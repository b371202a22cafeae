"""Families on the positive numbers."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.contract.fields import Number, Positive
from cutwise.distributions.families.base import AnalyticFamily, ShapeParameter, example
from cutwise.distributions.laws.analytic import SCAN_SCORES, SCAN_TAILS, snapped_apart
from cutwise.distributions.numerics.incomplete_gamma import gamma_cdf_and_sf, gamma_quantiles
from cutwise.distributions.numerics.stable import (
    LOG_ROOT_TAU,
    Real,
    capped,
    choose,
    exp,
    log,
    log_power,
    stirling_remainder,
)

_SCAN_LOG_BELOW = np.concatenate([np.log(SCAN_TAILS), np.log1p(-SCAN_TAILS[-2::-1])])
_SCAN_HAZARDS = -_SCAN_LOG_BELOW[::-1]


class _Positive(AnalyticFamily):
    @property
    def support(self) -> tuple[float, float]:
        return 0.0, np.inf


class Lognormal(_Positive):
    """A measurement whose natural logarithm is normal."""

    model_config = example("lognormal", log_mean=1, log_sd=0.5)
    setup_cost = 1

    family: Literal["lognormal"] = "lognormal"
    log_mean: Annotated[Number, Field(ge=-230, le=230)]
    """The mean of the measurement's natural logarithm."""
    log_sd: Annotated[Number, Field(ge=1e-12, le=50)]
    """The standard deviation of the measurement's natural logarithm."""

    def log_density(self, x: Real) -> Real:
        log_x = log(x)
        z = (log_x - self.log_mean) / self.log_sd
        return choose(x > 0, -0.5 * z * z - log_x - (log(self.log_sd) + LOG_ROOT_TAU), -np.inf)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        z = (np.log(np.maximum(x, 0.0)) - self.log_mean) / self.log_sd
        return scipy.special.ndtr(z), scipy.special.ndtr(-z)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        return np.exp(self.log_mean + (-self.log_sd if upper else self.log_sd) * scipy.special.ndtri(tails))

    def scan_points(self) -> Floats:
        return snapped_apart(np.exp(self.log_mean + self.log_sd * SCAN_SCORES), self.support)


class _RateOrScale(_Positive):
    rate: Positive | None = None
    """1 / scale. Give this or `scale`."""
    scale: Positive | None = None
    """1 / rate, in the measurement's units. Give this or `rate`."""

    def check(self) -> None:
        if self.rate is None and self.scale is None:
            raise InputError("Give either rate or scale (which is 1 / rate).", "rate")
        if self.rate is not None and self.scale is not None:
            raise InputError("Give rate or scale, not both: scale is 1 / rate. Remove one.", "scale")

    @property
    def _scale(self) -> Real:
        return self.scale if self.rate is None else 1 / self.rate


class Gamma(_RateOrScale):
    """A skewed, positive measurement with mean shape * scale."""

    model_config = example("gamma", shape=9, rate=1.5)
    setup_cost = 4

    family: Literal["gamma"] = "gamma"
    shape: ShapeParameter
    """The larger it is, the less skewed the distribution; 1 gives the exponential."""

    @cached_property
    def _log_density_at_mean(self) -> Real:
        return -stirling_remainder(self.shape) - log(self._scale)

    def log_density(self, x: Real) -> Real:
        fall = log_gamma_kernel(self.shape, capped(x / (self.shape * self._scale)))
        return choose(x >= 0, fall + self._log_density_at_mean, -np.inf)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        return gamma_cdf_and_sf(self.shape, np.maximum(x, 0.0) / self._scale)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Real:
        return self._scale * gamma_quantiles(self.shape, tails, upper=upper)

    def scan_points(self) -> Floats:
        return snapped_apart(rough_gamma_quantiles(self.shape) * self._scale, self.support)


def rough_gamma_quantiles(shape: float) -> Real:
    """At the scan's scores: Wilson-Hilferty's normal cube root, and the cdf's power law near 0."""
    root = SCAN_SCORES * (1 / (3 * shape**0.5)) + (1 - 1 / (9 * shape))
    return np.maximum(root * root * root * shape, np.exp((_SCAN_LOG_BELOW + math.lgamma(shape + 1)) / shape))


def log_gamma_kernel(shape: Real, ratio: Real) -> Real:
    """A gamma's log density at `ratio` times its mean, less that at its mean. No large terms cancel in it."""
    return log_power(log(ratio), shape - 1) - shape * (ratio - 1)


class _WeibullForm(_Positive):
    """P(X > x) = exp(-(x / unit) ** power)."""

    @abstractmethod
    def _power_and_unit(self) -> tuple[Real, Real]: ...

    def log_density(self, x: Real) -> Real:
        power, unit = self._power_and_unit()
        log_ratio = log(capped(x / unit))
        log_hazard = log_power(log_ratio, power - 1) + log(power / unit)
        return choose(x >= 0, log_hazard - exp(power * log_ratio), -np.inf)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        power, unit = self._power_and_unit()
        log_above = -((np.maximum(x, 0.0) / unit) ** power)
        return -np.expm1(log_above), np.exp(log_above)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Real:
        power, unit = self._power_and_unit()
        return unit * np.abs(np.log(tails) if upper else np.log1p(-tails)) ** (1 / power)

    def scan_points(self) -> Floats:
        power, unit = self._power_and_unit()
        return snapped_apart(unit * _SCAN_HAZARDS ** (1 / power), self.support)


class Exponential(_RateOrScale, _WeibullForm):
    """The waiting time for an event that comes at a steady rate. Its mean is `scale`."""

    model_config = example("exponential", rate=0.5)
    setup_cost = 1

    family: Literal["exponential"] = "exponential"

    def _power_and_unit(self) -> tuple[Real, Real]:
        return 1.0, self._scale


class Weibull(_WeibullForm):
    """Lifetimes and strengths."""

    model_config = example("weibull", shape=2, scale=3)
    setup_cost = 1

    family: Literal["weibull"] = "weibull"
    shape: ShapeParameter
    """Below 1 the failure rate falls with age; above 1 it rises."""
    scale: Positive
    """The value below which 63.2% lie."""

    def _power_and_unit(self) -> tuple[Real, Real]:
        return self.shape, self.scale


class Rayleigh(_WeibullForm):
    """The length of a vector with two independent normal coordinates: run-out, position error, noise amplitude."""

    model_config = example("rayleigh", scale=2)
    setup_cost = 1

    family: Literal["rayleigh"] = "rayleigh"
    scale: Positive
    """The standard deviation of each coordinate, which is also the mode."""

    def _power_and_unit(self) -> tuple[Real, Real]:
        return 2.0, self.scale * 2**0.5
