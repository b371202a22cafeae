"""A law conditioned on a window, with masses and quantiles from those of the whole law."""

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.law import Law
from cutwise.distributions.laws.analytic import (
    NO_POINTS,
    SCAN_TAILS,
    AnalyticLaw,
    finite_ends,
    masses_between,
    quantile_scan,
    with_infinite_ends,
)
from cutwise.distributions.numerics.stable import Real, choose, log

# With this many of the whole law's scan points inside, a window needs no quantiles of its own.
_ENOUGH_POINTS = 8
# A scan must reach every region that holds 1e-12 of a class.
_FAR_ENOUGH = 2.5e-13


class Conditioned:
    """f(x) / P(lower <= X <= upper) between the two ends, and 0 beyond them. Subclasses compute the masses."""

    discrete = False

    def __init__(self, whole: Law, lower: float, upper: float, log_kept: Real) -> None:
        self.whole, self.lower, self.upper, self.log_kept = whole, lower, upper, log_kept
        self.support = lower, upper

    def log_density(self, x: Real) -> Real:
        inside = (x >= self.lower) & (x <= self.upper)
        if isinstance(self.whole, AnalyticLaw) or not isinstance(x, np.ndarray):
            return choose(inside, self.whole.log_density(x) - self.log_kept, -np.inf)
        # Without a formula each point is costly, and most of all those far outside.
        logs = np.full(len(x), -np.inf)
        if inside.any():
            logs[inside] = self.whole.log_density(x[inside]) - self.log_kept
        return logs

    def density_cost(self, points: Extent) -> float:
        return formula_cost(points.size) + self.whole.density_cost(points.within(self.lower, self.upper))

    def breakpoints(self) -> Floats:
        return np.concatenate((finite_ends(self.support), self._inside(self.whole.breakpoints())))

    def _inside(self, points: Floats) -> Floats:
        return points[(points > self.lower) & (points < self.upper)]


class Truncated(Conditioned):
    def __init__(self, whole: Law, lower: float, upper: float, below: float, kept: float, above: float) -> None:
        """The last three are the whole law's masses below, within and above the window."""
        super().__init__(whole, lower, upper, log(kept))
        self.below, self.kept, self.above = below, kept, above

    def masses(self, cuts: Floats) -> Floats:
        edges = np.minimum(np.maximum(with_infinite_ends(cuts), self.lower), self.upper)
        if isinstance(self.whole, AnalyticLaw):
            return masses_between(*self.whole.cdf_and_sf(edges)) / self.kept
        is_finite = np.isfinite(edges)
        return self.whole.masses(edges[is_finite])[int(is_finite[0]) :][: len(cuts) + 1] / self.kept

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        below, above = (1 - tails, tails) if upper else (tails, 1 - tails)
        below, above = self.below + below * self.kept, self.above + above * self.kept
        points, is_low = np.empty(len(tails)), below < above
        if lows := np.count_nonzero(is_low):
            points[is_low] = self.whole.quantiles(below[is_low])
        if lows < len(tails):
            points[~is_low] = self.whole.quantiles(above[~is_low], upper=True)
        points[tails <= 0], points[tails >= 1] = self.support[:: -1 if upper else 1]
        return np.minimum(np.maximum(points, self.lower), self.upper)

    def scan_points(self) -> Floats:
        ends = finite_ends(self.support)
        modes = NO_POINTS if isinstance(self.whole, AnalyticLaw) else self._inside(self.whole.scan_points())
        if len(modes) >= _ENOUGH_POINTS:
            return np.concatenate((modes, ends, self._beyond_the_scan(upper=False), self._beyond_the_scan(upper=True)))
        # Towards a cut the density levels off, so points that crowded there would show nothing new.
        least_tails = min(self.below / self.kept, 1) / 32, min(self.above / self.kept, 1) / 32
        return np.concatenate((quantile_scan(self, least_tails), modes, ends))

    def _beyond_the_scan(self, *, upper: bool) -> Floats:
        """The quantiles that lie further out than the whole law's points reach. Each is costly without a formula."""
        if SCAN_TAILS[0] / self.kept < _FAR_ENOUGH:
            return NO_POINTS
        outside = self.above if upper else self.below
        tails = SCAN_TAILS[
            (outside + SCAN_TAILS * self.kept < SCAN_TAILS[0] / 2) & (SCAN_TAILS * self.kept > outside / 32)
        ]
        return self.quantiles(tails, upper=upper) if len(tails) else NO_POINTS
