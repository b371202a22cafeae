"""Clopper and Pearson's exact bounds on a binomial probability."""

import numpy as np
from scipy.special import betainccinv, betaincinv

from cutwise.contract.arrays import Floats
from cutwise.distributions.numerics.stable import choose

# Beyond this the beta quantile loses its digits. Fewer trials only widen the bound.
MOST_TRIALS = 10**11


def clopper_pearson(hits: Floats | float, misses: Floats | float, alpha: float, *, is_upper: bool = True) -> Floats:
    """The p at which so few hits have the probability alpha or, for the lower bound, so many. Neither need be whole.

    That is the point with alpha above it in Beta(hits + 1, misses), or with alpha below it in Beta(hits, misses + 1).
    """
    scale = MOST_TRIALS / choose(hits + misses > MOST_TRIALS, hits + misses, MOST_TRIALS)
    a, b = hits * scale + is_upper, misses * scale + (not is_upper)
    # A shape of 0 puts all the mass at one end.
    end = 1.0 - (b > 0) if is_upper else 1.0 * (a > 0)
    return np.asarray(choose((a > 0) & (b > 0), (betainccinv if is_upper else betaincinv)(a, b, alpha), end))
