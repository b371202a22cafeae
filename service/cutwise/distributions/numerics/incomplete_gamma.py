"""The regularised incomplete gamma functions P and Q (the cdf and sf at scale 1), and their inverses."""

import numpy as np
import scipy

from cutwise.contract.arrays import Floats
from cutwise.distributions.numerics.stable import LOG_ROOT_TAU, Real, choose, deviance

# scipy cuts its series for the lower tail at 2,000 terms, which is too few from about here.
_LARGE_SHAPE = 1e5


def gamma_cdf_and_sf(shape: Real, x: Real) -> tuple[Real, Real]:
    below, above = scipy.special.gammainc(shape, x), scipy.special.gammaincc(shape, x)
    if not np.count_nonzero(shape >= _LARGE_SHAPE):
        return below, above
    far_below = (shape >= _LARGE_SHAPE) & (x > 0) & (x < shape - 4 * np.sqrt(shape))
    tail = _far_lower_tail(shape, x)
    return choose(far_below, tail, below), choose(far_below, 1 - tail, above)


def _far_lower_tail(shape: Real, x: Real) -> Real:
    """Two terms of Temme's uniform expansion (DLMF 8.12)."""
    fall = deviance(shape, x)
    z = -np.sqrt(2 * fall)
    eta, mu = z / np.sqrt(shape), (x - shape) / shape
    correction = 1 / mu - 1 / eta + (1 / eta**3 - 1 / mu**3 - 1 / mu**2 - 1 / (12 * mu)) / shape
    return scipy.special.ndtr(z) - np.exp(-fall - LOG_ROOT_TAU) / np.sqrt(shape) * correction


def gamma_quantiles(shape: float, tails: Floats, *, upper: bool) -> Real:
    if shape < _LARGE_SHAPE:
        return scipy.special.gammainccinv(shape, tails) if upper else scipy.special.gammaincinv(shape, tails)
    # Wilson-Hilferty: the cube root is so nearly normal that a few corrections reach full precision.
    wanted = scipy.special.ndtri(tails) * (-1 if upper else 1)
    score = wanted
    for _ in range(5):
        x = shape * np.maximum(1 - 1 / (9 * shape) + score / (3 * np.sqrt(shape)), 0) ** 3
        below, above = gamma_cdf_and_sf(shape, x)
        miss = wanted - np.where(below < 0.5, scipy.special.ndtri(below), -scipy.special.ndtri(above))
        score = score + np.where(np.isfinite(miss), miss, 0)
    return x
