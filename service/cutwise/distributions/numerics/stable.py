"""Numerically stable formulas, each for numbers or arrays."""

import math
import sys
from typing import Any, TypeAlias

import numpy as np
import scipy

from cutwise.contract.arrays import Floats

# One number or an array of them: the same formula serves the root finder, a scan and a stack of components.
Real: TypeAlias = Any

LOG_ROOT_TAU = 0.5 * math.log(math.tau)
# A stand-in for infinity that can still be multiplied by zero or subtracted from itself.
HUGE = 1e300
_LOG_LARGEST = math.log(sys.float_info.max)
# A term this far below another, in log units, cannot change it.
NEGLIGIBLE = 37.0
# The cells of a temporary table: few enough to stay in the processor's cache.
BLOCK = 2**15


def choose(condition: Real, then: Real, otherwise: Real) -> Real:
    """`np.where`, without its cost on single numbers."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, then, otherwise)
    return then if condition else otherwise


def log(x: Real) -> Real:
    """`np.log`, except that a Python float stays one, which is much quicker. `exp` and `capped` do the same."""
    if type(x) is not float:
        return np.log(x)
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


def exp(x: Real) -> Real:
    if type(x) is not float:
        return np.exp(x)
    return math.inf if x > _LOG_LARGEST else math.exp(x)


def capped(x: Real) -> Real:
    """At most HUGE."""
    return min(x, HUGE) if type(x) is float else np.minimum(x, HUGE)


def log_add(one: Real, other: Real) -> Real:
    """`np.logaddexp`, without its cost on single numbers."""
    if isinstance(one, np.ndarray):
        return np.logaddexp(one, other)
    low, high = (one, other) if one < other else (other, one)
    return high + math.log1p(math.exp(low - high)) if low > -math.inf and high < math.inf else high


def log_sum_exp(terms: Floats, axis: int) -> Real:
    """The log of the sum of exponentials. Overwrites `terms`."""
    top = np.minimum(np.maximum(terms.max(axis, keepdims=True), -HUGE), HUGE)
    terms -= top
    return np.log(np.exp(terms, out=terms).sum(axis)) + top.squeeze(axis)


def log_power(log_base: Real, exponent: Real) -> Real:
    """log(base ** exponent), where 0 ** 0 is 1."""
    return choose(exponent == 0, 0.0, exponent * log_base)


def stirling_remainder(k: Real) -> Real:
    """log k! - (k log k - k), which stays small however large k is."""
    inverse = 1 / (abs(k) + 1 / HUGE)
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188))))
    log_k = log(k)
    excess = choose(k < 16, scipy.special.gammaln(k + 1) - log_power(log_k, k) + k, LOG_ROOT_TAU + 0.5 * log_k + series)
    return float(excess) if type(k) is float else excess


def deviance(count: Real, mean: Real) -> Real:
    """count log(count / mean) + mean - count; by a series where those terms would cancel."""
    gap = np.subtract(count, mean)
    ratio = gap / (count + mean)
    square = ratio * ratio
    series = ratio * (gap + count * square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9)))))
    return choose(square < 1e-3, series, scipy.special.rel_entr(count, mean) - gap)


def beta_cdf_and_sf(alpha: Real, beta: Real, x: Real) -> tuple[Real, Real]:
    """I_x(alpha, beta) and its complement. betaincc is slow except at 0, so it gets only the points that need it."""
    below = scipy.special.betainc(alpha, beta, x)
    is_high = below > 0.99
    return below, choose(is_high, scipy.special.betaincc(alpha, beta, x * is_high), 1 - below)
