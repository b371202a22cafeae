"""The finite mixture f(x) = Σ shareᵢ·fᵢ(x), with components of one family evaluated together."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.law import Law
from cutwise.distributions.laws.analytic import masses_of
from cutwise.distributions.laws.point_masses import PointMasses, distinct
from cutwise.distributions.laws.stacking import FEWEST_STACKED, kind_of, points_at_once, stacked
from cutwise.distributions.numerics.inversion import invert
from cutwise.distributions.numerics.stable import Real, log_add, log_sum_exp


def mixture_of(parts: Sequence[tuple[float, Law]]) -> Law:
    """The mixture of laws with these weights, which need not add up to 1."""
    total = sum(weight for weight, _ in parts)
    flat = [
        (weight / total * share, inner)
        for weight, part in parts
        for share, inner in (part.parts if isinstance(part, MixtureLaw) else [(1.0, part)])
        if weight / total * share > 0
    ]
    samples = [(share, part) for share, part in flat if isinstance(part, PointMasses)]
    if len(samples) > 1:
        values = np.concatenate([sample.values for _, sample in samples])
        weights = np.concatenate([sample.weights * (share / sample.total) for share, sample in samples])
        flat = [(share, part) for share, part in flat if not isinstance(part, PointMasses)]
        flat.append((float(weights.sum()), PointMasses.of(values, weights)))
    return flat[0][1] if len(flat) == 1 else MixtureLaw(flat)


class MixtureLaw:
    quantiles = invert

    def __init__(self, parts: list[tuple[float, Law]]) -> None:
        self.parts = parts
        self.discrete = parts[0][1].discrete
        self.support = min(part.support[0] for _, part in parts), max(part.support[1] for _, part in parts)
        supports = sorted(part.support for _, part in parts)
        self.gaps = [second[0] - first[1] for first, second in pairwise(supports)]
        # Where parts never overlap, one term is the whole sum.
        self._add_logs = np.maximum if min(self.gaps) > 0 else log_add

    @cached_property
    def _terms(self) -> list[tuple[float, "Law | _Stack"]]:
        if len(self.parts) < FEWEST_STACKED:
            return [*self.parts]
        by_kind = defaultdict(list)
        for share, part in self.parts:
            by_kind[kind_of(part)].append((share, part))
        terms: list[tuple[float, Law | _Stack]] = []
        for kind, alike in by_kind.items():
            terms += alike if kind is None or len(alike) < FEWEST_STACKED else [(1.0, _Stack(alike))]
        return terms

    def log_density(self, x: Real) -> Real:
        return reduce(self._add_logs, [term.log_density(x) + math.log(share) for share, term in self._terms])

    def density_cost(self, points: Extent) -> float:
        return sum(formula_cost(points.size) + term.density_cost(points) for _, term in self._terms)

    def masses(self, cuts: Floats) -> Floats:
        shares, terms = zip(*self._terms, strict=True)
        return np.dot(shares, masses_of(terms, cuts))  # type: ignore[no-any-return]

    def scan_points(self) -> Floats:
        return self._scan_points

    @cached_property
    def _scan_points(self) -> Floats:
        return distinct(np.concatenate([part.scan_points() for _, part in self.parts]))

    def breakpoints(self) -> Floats:
        return distinct(np.concatenate([part.breakpoints() for _, part in self.parts]))


class _Stack:
    """Components of one kind as a single law whose parameters are columns."""

    def __init__(self, parts: list[tuple[float, Law]]) -> None:
        self._shares = np.array([share for share, _ in parts])
        self._log_shares = np.log(self._shares)[:, None]
        self._law: Law = stacked([part for _, part in parts])
        self._width = points_at_once(len(parts))

    def log_density(self, x: Real) -> Real:
        if np.ndim(x) and len(x) > self._width:
            return np.concatenate([self.log_density(x[at : at + self._width]) for at in range(0, len(x), self._width)])
        sums = log_sum_exp(self._law.log_density(x) + self._log_shares, axis=0)
        return sums if np.ndim(x) else sums[0]

    def density_cost(self, points: Extent) -> float:
        return 3 * formula_cost(points.size * len(self._shares))

    def masses(self, cuts: Floats) -> Floats:
        masses = np.empty(len(cuts) + 1)
        # Each block starts at the last cut of the one before, and so has one cell to drop.
        for at in range(0, len(cuts) + 1, self._width):
            block = self._shares @ self._law.masses(cuts[max(at - 1, 0) : at + self._width])
            masses[at : at + self._width] = block[min(at, 1) :][: self._width]
        return masses
