"""The Gaussian kernel density f(x) = Σ shareᵢ·φ((x - centreᵢ) / sd) / sd, summed over the centres within reach."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from cutwise.contract.arrays import Floats, Indices
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.laws.analytic import NO_POINTS
from cutwise.distributions.laws.point_masses import PointMasses
from cutwise.distributions.numerics.interpolant import Interpolant, panel_edges
from cutwise.distributions.numerics.inversion import invert
from cutwise.distributions.numerics.lattices import normal_lattice, runs
from cutwise.distributions.numerics.stable import BLOCK, LOG_ROOT_TAU, NEGLIGIBLE, Real, log_sum_exp

_NORMAL_INTERQUARTILE = 1.349


class SmoothedLaw:
    """Any law convolved with a normal: its density is smooth and positive on the whole line."""

    discrete = False
    support = (-np.inf, np.inf)
    quantiles = invert
    _scan_points: Real

    def scan_points(self) -> Real:
        return self._scan_points

    def breakpoints(self) -> Floats:
        return NO_POINTS


class KernelDensity(SmoothedLaw):
    def __init__(self, centres: PointMasses, sd: float) -> None:
        self.centres, self.sd = centres, sd
        self._log_shares = np.log(centres.weights) - np.log(centres.total)

    def log_density(self, x: Real) -> Real:
        if not np.ndim(x):
            return self._log_sums(np.array([x]))[0]
        return self._interpolant(x) if self._interpolates(len(x)) else self._log_sums(x)

    def density_cost(self, points: Extent) -> float:
        if self._interpolates(points.size):
            return self._interpolant.cost(points)
        terms = points.size * len(self._log_shares)
        # `_neighbours` may take a pass for each doubling of a window's width.
        passes = 2 if terms <= BLOCK // 8 else 2 + min(points.size, len(self._log_shares).bit_length())
        return passes * formula_cost(points.size) * 3 + formula_cost(terms) / 4

    def _interpolates(self, count: int) -> bool:
        """Once the points outnumber the nodes of an interpolant, it is quicker to make one."""
        return count > 4 * len(self._scan_points)

    @cached_property
    def _interpolant(self) -> Interpolant:
        return Interpolant(self._log_sums, panel_edges(self._scan_points, 8))

    def _log_sums(self, x: Floats) -> Floats:
        sums = np.empty(len(x))
        for rows, z, log_shares in self._neighbours(x):
            z *= z
            z *= -0.5
            z += log_shares
            sums[rows] = log_sum_exp(z, axis=1)
        sums -= np.log(self.sd) + LOG_ROOT_TAU
        return sums

    def masses(self, cuts: Floats) -> Floats:
        """The centres' masses, corrected by the kernels' net flux across each cut, which avoids cancellation."""
        flux = np.zeros(len(cuts) + 2)
        for rows, z, log_shares in self._neighbours(cuts):
            flux[rows + 1] = (np.where(z < 0, -1, 1) * scipy.special.ndtr(-np.abs(z)) * np.exp(log_shares)).sum(axis=1)
        return np.maximum(self.centres.masses(cuts) + np.diff(flux), 0)

    def _neighbours(self, x: Floats) -> Iterator[tuple[Indices, Floats, Floats]]:
        """Blocks of rows of x, with the scores and log shares of all the centres that are not negligible at each."""
        values = self.centres.values
        if len(values) * len(x) <= BLOCK // 8:
            yield np.arange(len(x)), (values - x[:, None]) / self.sd, self._log_shares
            return
        after = values[:-1].searchsorted(x)
        before = np.maximum(after - 1, 0)
        depth = np.minimum(*(((values[at] - x) / self.sd) ** 2 - 2 * self._log_shares[at] for at in (before, after)))
        reach = self.sd * np.sqrt(depth + 2 * NEGLIGIBLE)
        starts = np.minimum(values.searchsorted(x - reach), before)
        counts = np.maximum(values.searchsorted(x + reach), after + 1) - starts
        sizes = np.ceil(np.log2(counts))
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            width = int(counts[alike].max())
            windows, log_shares = sliding_window_view(values, width), sliding_window_view(self._log_shares, width)
            for first in range(0, len(alike), height := max(BLOCK // width, 1)):
                rows = alike[first : first + height]
                taken = np.minimum(starts[rows], len(values) - width)
                yield rows, (windows[taken] - x[rows, None]) / self.sd, log_shares[taken]

    @cached_property
    def _scan_points(self) -> Real:
        return points_around(self.centres.values, self.sd)


def silverman(sd: float, interquartile: float, size: float) -> float:
    """Silverman's rule of thumb: 0.9·min(sd, IQR / 1.349)·n^(-1/5)."""
    return float(0.9 * min(sd, interquartile / _NORMAL_INTERQUARTILE or sd) * size**-0.2)


def points_around(centres: Floats, sd: float) -> Real:
    """The lattice points out to the 1e-14 tails of normals at these ascending centres."""
    step, reach = normal_lattice(sd)
    nearest = np.rint(centres / step)
    counts = np.full(len(centres), 2 * reach + 1)
    counts[1:] = np.minimum(nearest[1:] - nearest[:-1], 2 * reach + 1)
    return runs(nearest + reach + 1 - counts, counts)[1] * step
