"""Families between two ends."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.contract.fields import LARGEST_AMOUNT, Amount
from cutwise.distributions.families.base import AnalyticFamily, ShapeParameter, example, require_resolvable
from cutwise.distributions.families.positive import log_gamma_kernel, rough_gamma_quantiles
from cutwise.distributions.laws.analytic import snapped_apart
from cutwise.distributions.numerics.lattices import lattice, power_of_two
from cutwise.distributions.numerics.stable import Real, beta_cdf_and_sf, choose, log, stirling_remainder

# scipy's betainc loses its digits above this.
_BetaShape = Annotated[ShapeParameter, Field(le=1e10)]


class Beta(AnalyticFamily):
    """A share or a score between 0 and 1, with mean alpha / (alpha + beta)."""

    model_config = example("beta", alpha=2, beta=5)
    setup_cost = 4

    family: Literal["beta"] = "beta"
    alpha: _BetaShape
    """Pulls the mass towards 1."""
    beta: _BetaShape
    """Pulls the mass towards 0."""

    def check(self) -> None:
        total = self.alpha + self.beta
        require_resolvable((self.alpha * self.beta / (total + 1)) ** 0.5 / total, self.alpha / total, "alpha")

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, 1.0

    @cached_property
    def _log_density_at_mean(self) -> Real:
        total = self.alpha + self.beta
        return log(total) + stirling_remainder(total) - stirling_remainder(self.alpha) - stirling_remainder(self.beta)

    def log_density(self, x: Real) -> Real:
        total = self.alpha + self.beta
        rise = log_gamma_kernel(self.alpha, x * (total / self.alpha))
        fall = log_gamma_kernel(self.beta, (1 - x) * (total / self.beta))
        return choose((x >= 0) & (x <= 1), rise + fall + self._log_density_at_mean, -np.inf)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        return beta_cdf_and_sf(self.alpha, self.beta, np.minimum(np.maximum(x, 0.0), 1.0))

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        return (scipy.special.betainccinv if upper else scipy.special.betaincinv)(self.alpha, self.beta, tails)

    def scan_points(self) -> Floats:
        """A beta is one gamma's share of two. Taking them at opposite quantiles widens the steps by at most √2."""
        own = rough_gamma_quantiles(self.alpha)
        return snapped_apart(own / (own + rough_gamma_quantiles(self.beta)[::-1]), self.support)


class _Between(AnalyticFamily):
    lower: Amount
    """The least possible value."""
    upper: Amount
    """The greatest possible value."""

    def check(self) -> None:
        if self.upper - self.lower < 1 / LARGEST_AMOUNT:
            raise InputError(f"lower ({self.lower}) must be below upper ({self.upper}). Swap or widen them.", "upper")
        require_resolvable(self.upper - self.lower, self.upper, "upper")

    @property
    def support(self) -> tuple[float, float]:
        return self.lower, self.upper


class Uniform(_Between):
    """Every value between two ends is equally likely."""

    model_config = example("uniform", lower=0, upper=4)
    setup_cost = 2

    family: Literal["uniform"] = "uniform"

    def log_density(self, x: Real) -> Real:
        return choose((x >= self.lower) & (x <= self.upper), -log(self.upper - self.lower), -np.inf)

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        x, width = np.minimum(np.maximum(x, self.lower), self.upper), self.upper - self.lower
        return (x - self.lower) / width, (self.upper - x) / width

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        start, end = (self.upper, self.lower) if upper else (self.lower, self.upper)
        return np.interp(tails, (0, 1), (start, end))

    def scan_points(self) -> Floats:
        return np.concatenate((lattice(*self.support, power_of_two((self.upper - self.lower) / 8)), self.support))


class Triangular(_Between):
    """A density that rises in a straight line to its mode and falls in another."""

    model_config = example("triangular", lower=0, mode=1, upper=4)
    setup_cost = 2

    family: Literal["triangular"] = "triangular"
    mode: Amount
    """The likeliest value. It may equal either end."""

    def check(self) -> None:
        super().check()
        if not self.lower <= self.mode <= self.upper:
            raise InputError(f"mode ({self.mode}) must lie from lower ({self.lower}) to upper ({self.upper}).", "mode")

    def _heights(self, x: Real) -> tuple[Real, Real]:
        """The rising and the falling line at x, as shares of the peak. An upright side is 1 at its own end."""
        rising = np.divide(x - self.lower, self.mode - self.lower)
        falling = np.divide(self.upper - x, self.upper - self.mode)
        return np.fmin(rising, 1.0), np.fmin(falling, 1.0)

    def log_density(self, x: Real) -> Real:
        height = np.maximum(np.minimum(*self._heights(x)), 0.0)
        return np.log(height * (2 / (self.upper - self.lower)))

    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        x = np.minimum(np.maximum(x, self.lower), self.upper)
        left, right = np.minimum(x, self.mode), np.maximum(x, self.mode)
        (rising, falling), width = self._heights(x), self.upper - self.lower
        below = (left - self.lower) * rising + (right - self.mode) * (1 + falling)
        above = (self.upper - right) * falling + (self.mode - left) * (1 + rising)
        return below / width, above / width

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        below, above = (1 - tails, tails) if upper else (tails, 1 - tails)
        width, rise, fall = self.upper - self.lower, self.mode - self.lower, self.upper - self.mode
        left, right = self.lower + np.sqrt(below * width * rise), self.upper - np.sqrt(above * width * fall)
        return np.clip(np.where(below * width < rise, left, right), self.lower, self.upper)

    def breakpoints(self) -> Floats:
        return np.array([self.lower, self.mode, self.upper])
