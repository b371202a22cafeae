"""Joint laws of several features. Points are columns: an array has one row per feature."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import scipy

from cutwise.contract.arrays import Floats, Mask
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.law import Law
from cutwise.distributions.numerics.stable import LOG_ROOT_TAU

OUTLYING_TAIL = 1e-6
_STRATA = 2**16


class Gaussian:
    """mean + factor·z, for standard normal z. The factor is lower triangular."""

    def __init__(self, mean: Floats, factor: Floats) -> None:
        self.mean, self.factor = mean, factor
        self.log_peak = float(-np.log(factor.diagonal()).sum() - len(mean) * LOG_ROOT_TAU)

    @cached_property
    def whitener(self) -> Floats:
        """The factor's inverse, found without the features' units so that they cannot cost digits."""
        sds = self.sds
        return np.asarray(np.linalg.inv(self.factor / sds[:, None]) / sds)

    @property
    def sds(self) -> Floats:
        return np.asarray(np.linalg.norm(self.factor, axis=1))

    @property
    def ordinary_range(self) -> Floats:
        """Each feature's quantiles at OUTLYING_TAIL from either end."""
        return np.asarray(self.mean + np.multiply.outer([1, -1], scipy.special.ndtri(OUTLYING_TAIL) * self.sds))

    def squared_distance(self, points: Floats) -> Floats:
        z = self.whitener @ (points - self.mean[:, None])
        return np.asarray(np.einsum("ij,ij->j", z, z))

    def log_density(self, points: Floats) -> Floats:
        return self.log_peak - self.squared_distance(points) / 2

    def density_cost(self, points: Extent) -> float:
        width = len(self.mean)
        return formula_cost(points.size * width) + (points.size + 4) * width**2 / 4000

    def is_outlying(self, points: Floats) -> Mask:
        return self.squared_distance(points) > outlying_distance(len(self.mean))

    def draw(self, uniforms: Floats) -> Floats:
        points: Floats = self.factor @ _normal_scores().take((uniforms * _STRATA).astype(np.intp))
        points += self.mean[:, None]
        return points


class Product:
    """Independent features: f(x) = Π fᵢ(xᵢ)."""

    def __init__(self, marginals: Sequence[Law]) -> None:
        self.marginals = marginals

    @cached_property
    def ordinary_range(self) -> Floats:
        tail = np.array([OUTLYING_TAIL])
        return np.array([[law.quantiles(tail, upper=upper)[0] for law in self.marginals] for upper in (False, True)])

    def log_density(self, points: Floats) -> Floats:
        terms = (bounded(law.log_density(x)) for law, x in zip(self.marginals, points, strict=True))
        return np.asarray(sum(terms))

    def density_cost(self, points: Extent) -> float:
        return sum(formula_cost(points.size) + law.density_cost(points) for law in self.marginals)

    def is_outlying(self, points: Floats) -> Mask:
        lows, highs = self.ordinary_range[:, :, None]
        return np.asarray(((points < lows) | (points > highs)).any(axis=0))

    def draw(self, uniforms: Floats) -> Floats:
        return np.array([law.quantiles(u) for law, u in zip(self.marginals, uniforms, strict=True)])


@cache
def _normal_scores() -> Floats:
    """E[Z | stratum] for equally likely strata of a standard normal: a lookup far quicker than its quantile."""
    heights = np.exp(-(scipy.special.ndtri(np.linspace(0, 1, _STRATA + 1)) ** 2) / 2 - LOG_ROOT_TAU)
    return np.asarray(-np.diff(heights) * _STRATA)


def outlying_distance(features: int) -> float:
    """The squared Mahalanobis distance beyond which a normal class has its outlying tail."""
    return float(scipy.special.chdtri(features, OUTLYING_TAIL))


def bounded(log_densities: Floats) -> Floats:
    """Cap infinite log densities in place, so that the difference of two is 0 and not NaN."""
    return np.minimum(log_densities, 1e4, out=log_densities)
