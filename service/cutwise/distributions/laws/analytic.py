"""Laws with closed forms for their density, cdf and sf, and the scan points that their quantiles give."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.law import Law
from cutwise.distributions.numerics.lattices import snapped
from cutwise.distributions.numerics.stable import HUGE, Real

NO_POINTS: Floats = np.empty(0)
_START, _END = np.array([-np.inf]), np.array([np.inf])
# Normal scores a quarter apart, out to tails of 5e-15.
SCAN_SCORES = np.arange(-31, 32) / 4
# Without scipy.special, which takes a tenth of a second to import and is loaded when first used.
SCAN_TAILS = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in SCAN_SCORES[:32]])


class AnalyticLaw:
    """Its formulas broadcast, so that one instance with columns for parameters stands for many components."""

    discrete: ClassVar[bool] = False

    @property
    def support(self) -> tuple[float, float]:
        return -np.inf, np.inf

    @abstractmethod
    def cdf_and_sf(self, x: Real) -> tuple[Real, Real]:
        """P(X < x) and P(X >= x), each computed directly and not as 1 minus the other. x may be infinite."""

    @abstractmethod
    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats: ...

    def density_cost(self, points: Extent, /) -> float:
        return formula_cost(points.size)

    def masses(self, cuts: Floats) -> Floats:
        return masses_between(*self.cdf_and_sf(with_infinite_ends(cuts)))

    def scan_points(self) -> Floats:
        return quantile_scan(self)

    def breakpoints(self) -> Floats:
        return finite_ends(self.support)


def masses_of(laws: Sequence[Law], cuts: Floats) -> Floats:
    """A row for each law. Those with closed forms share the step from their tails to their masses."""
    analytic = [law for law in laws if isinstance(law, AnalyticLaw)]
    if len(analytic) < len(laws):
        return np.array([law.masses(cuts) for law in laws])
    ends = with_infinite_ends(cuts)
    tails = np.array([law.cdf_and_sf(ends) for law in analytic])
    return masses_between(tails[:, 0], tails[:, 1])


def with_infinite_ends(cuts: Floats) -> Floats:
    return np.concatenate((_START, cuts, _END))


def masses_between(below: Floats, above: Floats) -> Floats:
    """The masses between neighbouring points: differences of the cdf below the median, and of the sf above it."""
    upto = below[..., 1:]
    return np.abs(np.where(upto <= 0.5, upto - below[..., :-1], above[..., :-1] - above[..., 1:]))


def finite_ends(support: tuple[float, float]) -> Floats:
    return np.array([end for end in support if abs(end) < np.inf])


def quantile_scan(law: AnalyticLaw | Law, least_tails: tuple[float, float] = (0.0, 0.0)) -> Floats:
    """Quantiles at evenly spaced normal scores."""
    low, high = SCAN_TAILS.searchsorted(least_tails)
    below, above = law.quantiles(SCAN_TAILS[low:]), law.quantiles(SCAN_TAILS[high:-1], upper=True)
    quantiles = np.concatenate((below, above[::-1]))
    return snapped_apart(quantiles[np.abs(quantiles) < HUGE], law.support)


def snapped_apart(ascending: Floats, support: tuple[float, float]) -> Floats:
    """Each point snapped by less than the gap to its neighbours, or dropped if there is no gap."""
    points = np.empty(len(ascending) + 2)
    points[0], points[-1] = support
    points[1:-1] = ascending
    gaps = points[1:] - points[:-1]
    room = np.minimum(gaps[1:], gaps[:-1])
    return snapped(ascending, room)[room > 0]
