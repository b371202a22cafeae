"""Convolution integrals ∫ f(t)·k((t - x) / sd) dt, by adaptive Gauss-Lobatto quadrature in log space."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.distributions.law import Law
from cutwise.distributions.numerics.lattices import runs
from cutwise.distributions.numerics.stable import HUGE, NEGLIGIBLE, Real

LogKernel = Callable[[Floats], Floats]

_DEGREE = 20
_PANELS_AT_ONCE = 750
_MOST_ROUNDS = 60
_CORE = 5.0
_RUNGS = 4.0 ** np.arange(2, -24, -1)
# The squared size of the last coefficients estimates a Gaussian rule's error.
_TOLERANCE = 1e-13


def _lobatto_rule() -> tuple[Floats, Real]:
    """Nodes on [0, 1], and columns that give the integral and the last two Legendre coefficients.

    The ends are nodes, so a peak that hugs the end of a wide panel cannot be overlooked.
    """
    nodes = np.concatenate(([-1], legendre.Legendre.basis(_DEGREE).deriv().roots(), [1]))
    coefficients = np.linalg.inv(legendre.legvander(nodes, _DEGREE))
    return (nodes + 1) / 2, coefficients[[0, -2, -1]]


_NODES, _RULE = _lobatto_rule()


class ConvolutionIntegral:
    """The law is cut once into cells on which it is smooth. Each integral refines those that matter to it."""

    def __init__(self, law: Law, sd: float) -> None:
        self._law, self._sd = law, sd
        breaks = np.unique(law.breakpoints())
        rungs, cusps = _graded_mesh(law, breaks, sd)
        knots = np.concatenate((_thinned(np.unique(law.scan_points())), breaks, rungs, [-HUGE, HUGE]))
        knots = np.unique(knots[~_within_any(knots, cusps)])
        starts, ends, masses = knots[:-1], knots[1:], law.masses(knots)[1:-1]
        middles = (starts + ends) / 2
        kept = (masses > 0) | (law.log_density(middles) > -np.inf)
        kept[[0, -1]] |= np.isinf(law.support)
        self._starts, self._ends, self._log_masses = starts[kept], ends[kept], np.log(masses[kept])
        self._inner = np.nextafter(self._starts, np.inf), np.nextafter(self._ends, -np.inf)
        # No rule converges on the last sliver before a cusp, but the kernel is level there: only its mass counts.
        self._is_sliver = _within_any(middles[kept], cusps)
        self._log_means = self._log_masses - np.log(self._ends - self._starts)
        self._solid = np.flatnonzero((masses[kept] > 0) & (self._starts > -HUGE) & (self._ends < HUGE))

    def log_halves(self, x: Floats, log_kernel: LogKernel) -> tuple[Floats, Floats, Floats]:
        """The logs of the integrals of density(t) * kernel(|t - x| / sd) below and above each x, and the sd used.

        The kernel must not exceed exp(-z**2 / 2). Where doubles cannot resolve the sd, it is widened until they can.
        """
        sd = np.maximum(self._sd, 16 * np.spacing(np.abs(x)))
        core, reach = self._reaches(x, sd)
        bounds = np.array([x - reach, x - core, x, x + core, x + reach]).T
        lows, highs = bounds[:, :-1], bounds[:, 1:]
        firsts = self._ends.searchsorted(lows, side="right")
        counts = np.maximum(self._starts.searchsorted(highs) - firsts, 0)
        halves = np.empty((len(x), 2))
        blocks = np.cumsum(counts.sum(axis=1)) // _PANELS_AT_ONCE
        stops = [*np.flatnonzero(blocks[1:] != blocks[:-1]) + 1, len(x)]
        for rows in map(slice, [0, *stops], stops):
            stretch, cells = runs(firsts[rows].ravel(), counts[rows].ravel())
            low = np.maximum(lows[rows].ravel()[stretch], self._starts[cells])
            high = np.minimum(highs[rows].ravel()[stretch], self._ends[cells])
            halves[rows] = self._integrate(x[rows], sd[rows], stretch // 2, cells, low, high, log_kernel)
        return halves[:, 0], halves[:, 1], sd

    def masses(self, cuts: Floats) -> Real:
        """The law's masses as the integrals see them: spread evenly within each sliver."""
        cells = self._ends[:-1].searchsorted(cuts, side="right")
        starts = self._starts[cells]
        is_within = self._is_sliver[cells] & (cuts > starts) & (cuts < self._ends[cells])
        passed = np.where(is_within, np.exp(self._log_means[cells]) * (cuts - starts), 0)
        return self._law.masses(np.where(is_within, starts, cuts)) + np.diff(np.concatenate(([0], passed, [0])))

    def _reaches(self, x: Floats, sd: Floats) -> tuple[Floats, Floats]:
        """The distances from x within which most of the integral lies, and beyond which a mass of 1 is negligible."""
        after = self._starts[self._solid].searchsorted(x)
        cells = self._solid.take([after - 2, after - 1, after], mode="clip")
        starts, ends = self._starts[cells], self._ends[cells]
        nearby = (self._log_masses[cells] - 0.5 * (np.maximum(x - starts, ends - x) / sd) ** 2).max(axis=0)
        # Where no cell holds x, the integrand hugs the nearest end, and more closely the further away that is.
        own = self._ends[:-1].searchsorted(x)
        own -= (own > 0) & (x - self._ends[own - 1] < self._starts[own] - x)
        starts, ends = self._starts[own], self._ends[own]
        nearest = np.minimum(np.maximum(x, starts), ends)
        outside = nearest - x
        width = np.minimum(sd / (1 + np.abs(outside) / sd), ends - starts)
        probe = nearest + np.sign(outside) * width / 2
        here = self._log_density(probe[None], own)[0] + np.log(width)
        depth = NEGLIGIBLE - np.maximum(nearby, np.where(here < 0, here - 0.5 * ((probe - x) / sd) ** 2, -np.inf))
        reach = np.minimum(sd * np.sqrt(2 * depth) * (1 + 1e-15), HUGE)
        return np.minimum(np.hypot(outside, _CORE * sd), reach), reach

    def _integrate(
        self, x: Floats, sd: Floats, half: Indices, cells: Indices, low: Floats, high: Floats, log_kernel: LogKernel
    ) -> Floats:
        settled = np.full(2 * len(x), -np.inf)
        for _ in range(_MOST_ROUNDS):
            row, width = half // 2, high - low
            offsets = _NODES[:, None] * width
            terms = self._log_density(low + offsets, cells)
            offsets += low - x[row]
            offsets /= sd[row]
            terms += log_kernel(offsets)
            top = np.maximum(terms.max(axis=0), -HUGE)
            terms -= top
            mean, *last = _RULE @ np.exp(np.maximum(terms, -700.0))
            log_areas = np.where(top > -HUGE, np.log(mean * width) + top, -np.inf)
            totals = settled.copy()
            np.logaddexp.at(totals, half, log_areas)
            share = np.exp(log_areas - np.maximum(totals[::2], totals[1::2])[row])
            roughness = np.hypot(*last) / mean
            rounding = 32 * np.spacing(np.abs(low)) / width + 1e-14 * np.abs(top)
            is_rough = (roughness * roughness * share > _TOLERANCE) & (roughness > rounding)
            if not is_rough.any():
                break
            np.logaddexp.at(settled, half[~is_rough], log_areas[~is_rough])
            rough = np.flatnonzero(is_rough)
            parent, low, high = _split(low[rough], high[rough], terms[:, rough])
            half, cells = half[rough[parent]], cells[rough[parent]]
        return totals.reshape(-1, 2)

    def _log_density(self, nodes: Floats, cells: Indices) -> Floats:
        """The log density at the nodes, taken on each cell's own side of a jump."""
        np.minimum(np.maximum(nodes, self._inner[0][cells], out=nodes), self._inner[1][cells], out=nodes)
        terms = self._law.log_density(nodes.ravel()).reshape(nodes.shape)
        slivers = np.flatnonzero(self._is_sliver[cells])
        terms[:, slivers] = self._log_means[cells[slivers]]
        return terms


def _split(low: Floats, high: Floats, terms: Floats) -> tuple[Indices, Floats, Floats]:
    """Two halves of the stretch of each panel that is not negligible, and what is left on either side."""
    counts = terms > -NEGLIGIBLE
    before = _NODES[np.maximum(counts.argmax(axis=0) - 1, 0)]
    after = _NODES[np.maximum(counts[::-1].argmax(axis=0) - 1, 0)]
    first, last = low + before * (high - low), high - after * (high - low)
    bounds = np.array([low, first, (first + last) / 2, last, high])
    piece, parent = np.nonzero(bounds[1:] > bounds[:-1])
    return parent, bounds[piece, parent], bounds[piece + 1, parent]


def _thinned(points: Floats) -> Floats:
    """Every eighth point, and those at which a narrow component begins or ends."""
    jumps = np.flatnonzero(np.abs(np.diff(np.log(np.diff(points)))) > np.log(8)) + 1
    return np.concatenate((points[::8], points[jumps], points[-1:]))


def _graded_mesh(law: Law, breaks: Floats, sd: float) -> tuple[Floats, Floats]:
    """Knots graded geometrically toward each power-law cusp of the density, and the ends of the last slivers."""
    breaks, sides = np.concatenate([breaks, breaks]), np.repeat([-1.0, 1.0], len(breaks))
    probe = sides * np.maximum(4 * np.spacing(np.abs(breaks)), 1e-150)
    near, further = law.log_density(np.concatenate([breaks + probe, breaks + 2 * probe])).reshape(2, -1)
    is_cusp = np.abs(near - further) > 1e-3
    rungs, slivers = [np.empty(0)], []
    for cusp, side in zip(breaks[is_cusp], sides[is_cusp], strict=True):
        distances = sd * _RUNGS[min(np.spacing(abs(cusp)) / sd / 16, 1) <= _RUNGS**2]
        points = cusp + side * distances
        # What it would cost to take the density as level within each rung.
        losses = law.log_density(points) + 2 * np.log(distances)
        needed = np.flatnonzero(losses >= losses[3:].max(initial=-np.inf) - NEGLIGIBLE)[-1]
        rungs.append(points[: needed + 1])
        slivers.append(sorted((cusp, points[needed])))
    return np.concatenate(rungs), np.reshape(slivers, (-1, 2))


def _within_any(points: Floats, stretches: Floats) -> Mask:
    return np.sort(stretches[:, 0]).searchsorted(points) > np.sort(stretches[:, 1]).searchsorted(points, side="right")
