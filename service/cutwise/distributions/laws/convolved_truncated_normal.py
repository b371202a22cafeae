"""A truncated normal convolved with normal noise. Given a reading, the untruncated true value is normal too."""

import math

import numpy as np
import scipy
from numpy.polynomial.legendre import leggauss

from cutwise.contract.arrays import Floats
from cutwise.distributions.numerics.stable import LOG_ROOT_TAU, NEGLIGIBLE, Real, choose, log

# Enough for a whole normal density, out to where it is negligible.
_NODES, _WEIGHTS = leggauss(44)


class ConvolvedTruncatedNormal:
    def __init__(self, mean: float, sd: float, ends: tuple[float, float], log_weight: float, noise_sd: float) -> None:
        """`log_weight` scales the untruncated normal's density."""
        self._mean, self._support, self._noise_sd = mean, ends, noise_sd
        self._ratio, self._total = sd / noise_sd, math.hypot(sd, noise_sd)
        self._log_peak = log_weight - math.log(self._total) - LOG_ROOT_TAU

    def log_density(self, x: Real) -> Real:
        """f(x) = N(x; mean, sd² + noise_sd²)·P(lower <= true value <= upper | x), times the weight."""
        lower, upper = self._support
        if upper == math.inf:
            return self._log_untruncated(x) + scipy.special.log_ndtr(-self._score(lower, x))
        if lower == -math.inf:
            return self._log_untruncated(x) + scipy.special.log_ndtr(self._score(upper, x))
        low, high = self._score(lower, x), self._score(upper, x)
        mirrored = low + high > 0
        larger = scipy.special.log_ndtr(choose(mirrored, -low, high))
        gap = scipy.special.log_ndtr(choose(mirrored, -high, low)) - larger
        return self._log_untruncated(x) + larger + log(-np.expm1(choose(gap < 0, gap, -1e-300)))

    def flux(self, cuts: Floats) -> Real:
        """The mass that the noise moves down across each cut, less what it moves up.

        A normal tail is φ times `erfcx`, which varies slowly. So each integrand is nearly the normal posterior of the
        true value given a reading on the cut, and one Gauss-Legendre rule across it keeps every digit.
        """
        lower, upper = self._support
        low, high, on_cut = self._score(lower, cuts), self._score(upper, cuts), self._score(cuts, cuts)
        middle = np.minimum(np.maximum(on_cut, low), high)
        starts, ends = np.array([low, middle]), np.array([middle, high])
        nearest = np.minimum(np.maximum(starts, 0), ends)
        reach = np.sqrt(nearest * nearest + 2 * NEGLIGIBLE)
        starts, ends = np.maximum(starts, -reach), np.minimum(ends, reach)
        halves = (ends - starts) / 2
        scores = (starts + halves)[..., None] + halves[..., None] * _NODES
        terms = np.exp(self._log_untruncated(cuts)[:, None] - 0.5 * scores * scores)
        terms *= scipy.special.erfcx(
            np.abs(scores - on_cut[:, None]) * (self._ratio * self._noise_sd / self._total / 2**0.5)
        )
        up, down = np.fmax(terms @ _WEIGHTS * halves, 0)
        return (down - up) * (self._noise_sd / 2)

    def _log_untruncated(self, x: Real) -> Real:
        z = (x - self._mean) / self._total
        return self._log_peak - 0.5 * z * z

    def _score(self, true_value: Real, x: Real) -> Real:
        """A true value's z-score under its posterior given the reading x."""
        return ((true_value - x) * self._ratio + (true_value - self._mean) / self._ratio) / self._total
