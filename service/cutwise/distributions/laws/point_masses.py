"""Point masses: a sample, or a table of values and weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.laws.analytic import NO_POINTS
from cutwise.distributions.numerics.stable import Real, choose


def first_of_each(ascending: Floats) -> Mask:
    """Marks the first of each run of equal values."""
    first = np.empty(len(ascending), dtype=bool)
    first[:1] = True
    np.not_equal(ascending[1:], ascending[:-1], out=first[1:])
    return first


def distinct(x: Floats) -> Floats:
    """`np.unique` without its overhead; sorts `x` in place."""
    x.sort()
    return x[first_of_each(x)]


def tallied(values: Floats, weights: Floats | None, *, overwrite: bool = False) -> tuple[Floats, Floats | None]:
    """The distinct values, ascending, and the weight of each: None if none were given and no value repeats."""
    if weights is None:
        values = values if overwrite else values.copy()
        values.sort()
    else:
        order = np.argsort(values)
        values, weights = values[order], weights[order]
    is_new = first_of_each(values)
    if is_new.all():
        return values, weights
    starts = np.flatnonzero(is_new)
    if weights is None:
        return values[starts], np.diff(starts, append=len(values)).astype(np.float64)
    return values[starts], np.add.reduceat(weights, starts)


def merged(values: Sequence[Floats], weights: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The union of several tallied samples' values, and a row of weights on it for each sample."""
    pooled = np.concatenate(values)
    # A stable sort merges the sorted runs rather than sorting again.
    order = pooled.argsort(kind="stable")
    is_new = first_of_each(pooled := pooled.take(order))
    columns = np.empty(len(pooled), dtype=np.intp)
    columns[order] = is_new.cumsum() - 1
    table, start = np.zeros((len(values), np.count_nonzero(is_new))), 0
    for row, own in zip(table, weights, strict=True):
        row[columns[start : (start := start + len(own))]] = own
    return pooled.compress(is_new), table


def weights_between(values: Floats, weights: Floats, cuts: Floats) -> Floats:
    """The weight in each region that the cuts make, along the last axis. A value on a cut lies above it."""
    bounds = np.concatenate(([0], values.searchsorted(cuts), [len(values)]))
    filled = np.flatnonzero(bounds[1:] > bounds[:-1])
    sums = np.zeros((*weights.shape[:-1], len(cuts) + 1))
    sums[..., filled] = np.add.reduceat(weights, bounds[filled], axis=-1)
    return sums


@dataclass(frozen=True, eq=False)
class PointMasses:
    values: Floats
    """Ascending and distinct."""
    weights: Floats
    """Above 0, in any unit: the counts, if no weights were given."""

    discrete = True

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> Self:
        """From values in any order, with repeats. At least one must have a weight above 0."""
        if weights is not None and not weights.all():
            values, weights = values[weights > 0], weights[weights > 0]
        values, weights = tallied(values, weights)
        return cls(values, np.ones(len(values)) if weights is None else weights)

    @property
    def support(self) -> tuple[float, float]:
        return float(self.values[0]), float(self.values[-1])

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    def log_density(self, x: Real) -> Real:
        position = self.values[:-1].searchsorted(x)
        return choose(self.values[position] == x, np.log(self.weights[position] / self.total), -np.inf)

    def density_cost(self, points: Extent) -> float:
        return 2 * formula_cost(points.size)

    def masses(self, cuts: Floats) -> Floats:
        return weights_between(self.values, self.weights, cuts) / self.total

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        if upper:
            return self.values[::-1][np.cumsum(self.weights[:0:-1]).searchsorted(tails * self.total, side="right")]
        return self.values[np.cumsum(self.weights[:-1]).searchsorted(tails * self.total)]

    def scan_points(self) -> Floats:
        return self.values

    def breakpoints(self) -> Floats:
        return NO_POINTS
