"""Families on the whole number line."""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.fields import LARGEST_AMOUNT, Amount, Number, Positive
from cutwise.distributions.families.base import AnalyticFamily, example, require_resolvable
from cutwise.distributions.laws.analytic import NO_POINTS, SCAN_TAILS, snapped_apart
from cutwise.distributions.numerics.lattices import normal_lattice
from cutwise.distributions.numerics.stable import HUGE, LOG_ROOT_TAU, Real, capped, choose, exp, log, stirling_remainder

_STEPS = np.arange(-48.0, 49.0)


class Normal(AnalyticFamily):
    """The bell curve."""

    model_config = example("normal", mean=2, sd=1)
    setup_cost = 1

    family: Literal["normal"] = "normal"
    mean: Amount
    """The centre."""
    sd: Positive
    """The standard deviation."""

    def check(self) -> None:
        require_resolvable(self.sd, self.mean, "sd")

    def log_density(self, x: Real) -> Real:
        z = (x - self.mean) / self.sd
        return -0.5 * z * z - (log(self.sd) + LOG_ROOT_TAU)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        z = (x - self.mean) / self.sd
        return scipy.special.ndtr(z), scipy.special.ndtr(-z)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        return self.mean + (-self.sd if upper else self.sd) * scipy.special.ndtri(tails)

    def scan_points(self) -> Floats:
        step, reach = normal_lattice(self.sd)
        return (_STEPS[48 - reach : 49 + reach] + round(self.mean / step)) * step

    def breakpoints(self) -> Floats:
        return NO_POINTS


class _LocationScale(AnalyticFamily):
    location: Amount
    """Where the density peaks."""
    scale: Positive
    """The width, in the measurement's units. It is not the standard deviation."""

    def check(self) -> None:
        require_resolvable(self.scale, self.location, "scale")

    @abstractmethod
    def _standard_log_density(self, z: Real) -> Real: ...

    def log_density(self, x: Real) -> Real:
        return self._standard_log_density((x - self.location) / self.scale) - log(self.scale)


class _Symmetric(_LocationScale):
    @abstractmethod
    def _standard_cdf(self, z: Real) -> Real: ...

    @abstractmethod
    def _standard_quantiles(self, tails: Floats) -> Real: ...

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        z = (x - self.location) / self.scale
        return self._standard_cdf(z), self._standard_cdf(-z)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Real:
        return self.location + (-self.scale if upper else self.scale) * self._standard_quantiles(tails)

    def scan_points(self) -> Floats:
        below = self.scale * self._standard_quantiles(SCAN_TAILS)
        below = below[below > -HUGE]
        return snapped_apart(self.location + np.concatenate((below, -below[-2::-1])), self.support)


class Laplace(_Symmetric):
    """A sharp peak with exponential tails on both sides."""

    model_config = example("laplace", location=2, scale=1)
    setup_cost = 1

    family: Literal["laplace"] = "laplace"

    def _standard_log_density(self, z: Real) -> Real:
        return log(0.5) - abs(z)

    def _standard_cdf(self, z: Real) -> Real:
        tail = 0.5 * np.exp(-abs(z))
        return choose(z < 0, tail, 1 - tail)

    def _standard_quantiles(self, tails: Floats) -> Real:
        return np.where(tails < 0.5, np.log(2 * tails), -np.log(2 - 2 * tails))

    def breakpoints(self) -> Floats:
        return np.array([self.location])


class Logistic(_Symmetric):
    """A bell with exponential tails."""

    model_config = example("logistic", location=2, scale=1)
    setup_cost = 1

    family: Literal["logistic"] = "logistic"

    def _standard_log_density(self, z: Real) -> Real:
        inwards = -abs(z)
        return inwards - 2 * np.log1p(exp(inwards))

    def _standard_cdf(self, z: Real) -> Real:
        return scipy.special.expit(z)

    def _standard_quantiles(self, tails: Floats) -> Real:
        return scipy.special.logit(tails)


class Cauchy(_Symmetric):
    """A bell whose tails are so heavy that it has no mean."""

    model_config = example("cauchy", location=2, scale=1)
    setup_cost = 2

    family: Literal["cauchy"] = "cauchy"

    def _standard_log_density(self, z: Real) -> Real:
        return -log(np.pi) - 2 * np.log(np.hypot(1.0, z))

    def _standard_cdf(self, z: Real) -> Real:
        return np.arctan2(1.0, -z) / np.pi

    def _standard_quantiles(self, tails: Floats) -> Real:
        return np.sin(np.pi * (tails - 0.5)) / np.sin(np.pi * np.minimum(tails, 1 - tails))


class StudentT(_Symmetric):
    """A bell with heavy tails, which approaches the normal as `df` grows."""

    model_config = example("student_t", df=5, location=2, scale=1)
    setup_cost = 4

    family: Literal["student_t"] = "student_t"
    df: Annotated[Number, Field(ge=0.1, le=LARGEST_AMOUNT)]
    """The degrees of freedom: the fewer, the heavier the tails."""

    @cached_property
    def _log_peak(self) -> Real:
        half = self.df / 2
        excess = stirling_remainder(half + 0.5) - stirling_remainder(half)
        return excess + (half - 0.5) * np.log1p(1 / self.df) - 0.5 - LOG_ROOT_TAU

    def _standard_log_density(self, z: Real) -> Real:
        return self._log_peak - (self.df + 1) / 2 * np.log1p(z * z / self.df)

    def _standard_cdf(self, z: Real) -> Real:
        return scipy.special.stdtr(self.df, z)

    def _standard_quantiles(self, tails: Floats) -> Real:
        # stdtrit's infinities carry no reliable sign.
        return np.copysign(scipy.special.stdtrit(self.df, tails), tails - 0.5)


class Gumbel(_LocationScale):
    """The distribution of maxima, with its long tail to the right."""

    model_config = example("gumbel", location=2, scale=1)
    setup_cost = 1

    family: Literal["gumbel"] = "gumbel"

    def _standard_log_density(self, z: Real) -> Real:
        return capped(-z) - exp(-z)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        log_below = -np.exp((self.location - x) / self.scale)
        return np.exp(log_below), -np.expm1(log_below)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        return self.location - self.scale * np.log(-(np.log1p(-tails) if upper else np.log(tails)))
