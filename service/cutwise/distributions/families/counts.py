"""Families of whole numbers. Log masses use Loader's saddle-point form, which keeps its digits at large counts."""

from abc import abstractmethod
from functools import cache
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.fields import Count, Probability, Weight
from cutwise.distributions.families.base import Family, example
from cutwise.distributions.law import Law
from cutwise.distributions.laws.analytic import NO_POINTS, AnalyticLaw
from cutwise.distributions.numerics.incomplete_gamma import gamma_cdf_and_sf
from cutwise.distributions.numerics.inversion import invert
from cutwise.distributions.numerics.lattices import lattice, power_of_two
from cutwise.distributions.numerics.stable import Real, beta_cdf_and_sf, choose, deviance, stirling_remainder

_LARGEST_COUNT = 10**13
_SCAN_POINTS = 512
_TABULATED = 1024


@cache
@np.errstate(all="ignore")
def _remainders() -> Floats:
    return np.asarray(stirling_remainder(np.arange(float(_TABULATED))))


def _remainder(count: Real) -> Real:
    """`stirling_remainder`, looked up for an array of small counts."""
    if isinstance(count, np.ndarray) and not np.count_nonzero(abs(count) >= _TABULATED):
        return _remainders().take(count.astype(np.intp), mode="clip")
    return stirling_remainder(count)


class _Counting(Family, AnalyticLaw):
    discrete: ClassVar[bool] = True
    is_elementwise = True

    @abstractmethod
    def _log_mass(self, count: Real) -> Real: ...

    @abstractmethod
    def _mean_and_variance(self) -> tuple[float, float]: ...

    def law(self) -> Law:
        return self

    def log_density(self, x: Real) -> Real:
        return choose((x >= 0) & (x <= self.support[1]) & (np.floor(x) == x), self._log_mass(x), -np.inf)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        return invert(self, tails, upper=upper)

    def scan_points(self) -> Floats:
        mean, variance = self._mean_and_variance()
        # Bernstein's inequality puts the 1e-14 tails within this reach.
        reach = 11 + (121 + 65 * variance) ** 0.5
        step = max(power_of_two(2 * reach / _SCAN_POINTS), 1.0)
        least, most = self.support
        points = lattice(max(mean - reach - 1, least) - step + 1, min(mean + reach + 1, most) + step - 1, step)
        return np.minimum(np.maximum(points, least), most)

    def breakpoints(self) -> Floats:
        return NO_POINTS


class Poisson(_Counting):
    """The number of events that come independently at a steady rate."""

    model_config = example("poisson", mean=4)
    setup_cost = 30

    family: Literal["poisson"] = "poisson"
    mean: Annotated[Weight, Field(le=_LARGEST_COUNT)]
    """The average count."""

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, choose(self.mean > 0, np.inf, 0.0)

    def _mean_and_variance(self) -> tuple[float, float]:
        return self.mean, self.mean

    def _log_mass(self, count: Real) -> Real:
        return -deviance(count, self.mean) - _remainder(count)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        is_inside = (x > 0) & (x < 10 * _LARGEST_COUNT)
        above, below = gamma_cdf_and_sf(choose(is_inside, np.ceil(x), 1.0), self.mean)
        return choose(is_inside, below, x > 0), choose(is_inside, above, x <= 0)


class Binomial(_Counting):
    """The number of successes in `n` independent trials."""

    model_config = example("binomial", n=20, p=0.1)
    setup_cost = 30

    family: Literal["binomial"] = "binomial"
    n: Annotated[Count, Field(le=_LARGEST_COUNT)]
    """The number of trials."""
    p: Probability
    """The chance of success in each."""

    @property
    def support(self) -> tuple[float, float]:
        return choose(self.p < 1, 0.0, self.n * 1.0), choose(self.p > 0, self.n * 1.0, 0.0)

    def _mean_and_variance(self) -> tuple[float, float]:
        return self.n * self.p, self.n * self.p * (1 - self.p)

    def _log_mass(self, count: Real) -> Real:
        rest = self.n - count
        excess = _remainder(self.n * 1.0) - _remainder(count) - _remainder(rest)
        return excess - deviance(count, self.n * self.p) - deviance(rest, self.n * (1 - self.p))

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        count = np.ceil(x)
        is_inside = (count > 0) & (count <= self.n)
        above, below = beta_cdf_and_sf(count, self.n - count + 1, self.p)
        return choose(is_inside, below, count > 0), choose(is_inside, above, count <= 0)
