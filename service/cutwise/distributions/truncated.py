"""A law confined to a window."""

from dataclasses import dataclass

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.distributions.curve import (
    NO_POINTS,
    Curve,
    Part,
    finite_ends,
    masses_between,
    quantile_scan,
    with_infinite_ends,
)
from cutwise.distributions.numerics import Real, choose, log


@dataclass(frozen=True, eq=False)
class Truncated:
    whole: Part
    lower: float
    upper: float
    below: float
    """The whole law's mass below the window."""
    kept: float
    above: float

    discrete = False

    @property
    def support(self) -> tuple[float, float]:
        return self.lower, self.upper

    @property
    def log_kept(self) -> Real:
        return log(self.kept)

    def log_density(self, x: Real) -> Real:
        return choose((x >= self.lower) & (x <= self.upper), self.whole.log_density(x) - self.log_kept, -np.inf)

    def masses(self, cuts: Floats) -> Floats:
        edges = np.minimum(np.maximum(with_infinite_ends(cuts), self.lower), self.upper)
        if isinstance(self.whole, Curve):
            return masses_between(*self.whole.tails(edges)) / self.kept
        is_finite = np.isfinite(edges)
        return self.whole.masses(edges[is_finite])[int(is_finite[0]) :][: len(cuts) + 1] / self.kept

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        below, above = (1 - tails, tails) if upper else (tails, 1 - tails)
        below, above = self.below + below * self.kept, self.above + above * self.kept
        points, is_low = np.empty(len(tails)), below < above
        points[is_low] = self.whole.quantiles(below[is_low])
        points[~is_low] = self.whole.quantiles(above[~is_low], upper=True)
        points[tails <= 0], points[tails >= 1] = self.support[:: -1 if upper else 1]
        return np.clip(points, self.lower, self.upper)

    def scan_points(self) -> Floats:
        # Towards a cut the density levels off, so points that crowded there would show nothing new.
        least_tails = min(self.below / self.kept, 1) / 32, min(self.above / self.kept, 1) / 32
        modes = NO_POINTS if isinstance(self.whole, Curve) else self._inside(self.whole.scan_points())
        return np.concatenate((quantile_scan(self, least_tails), modes, finite_ends(self.support)))

    def breakpoints(self) -> Floats:
        return np.concatenate((finite_ends(self.support), self._inside(self.whole.breakpoints())))

    def _inside(self, points: Floats) -> Floats:
        return points[(points > self.lower) & (points < self.upper)]
