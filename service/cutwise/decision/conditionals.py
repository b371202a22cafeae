"""The class-conditional distributions f_k along one axis, evaluated for all classes at once."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.rule import Found, midpoint
from cutwise.distributions.cost import Extent
from cutwise.distributions.law import Law
from cutwise.distributions.laws.analytic import masses_of
from cutwise.distributions.laws.point_masses import PointMasses, distinct, merged, weights_between
from cutwise.distributions.laws.stacking import FEWEST_STACKED, kind_of, points_at_once, stacked

# A scan is taken in pieces of this many densities, to bound its memory.
_CELLS_PER_PIECE = 2**20
# Neighbouring pieces share points, so that every interval has its neighbours' slopes in one of them.
_OVERLAP = 3
# How far from a breakpoint at zero its sides are read: still a normal double after division by a scale.
NEAREST_TO_ZERO = 1e-280
_HUGE_LOG = 1e300
# Counts that spread wider than this are tabulated at their scan points alone.
_MOST_COUNTS = 200_000


class Scan(NamedTuple):
    x: Floats
    densities: Floats
    """One row per class, in units of the largest at each point."""


class Cumulative(NamedTuple):
    """Each class's mass on either side of some cuts, of which the first is -inf and the last inf."""

    cuts: Floats
    below: Floats
    above: Floats


class Conditionals:
    _stack: Law | None = None

    def __init__(self, laws: Sequence[Law]) -> None:
        self.laws = laws
        self.discrete = laws[0].discrete
        if len(laws) >= FEWEST_STACKED and len(kinds := set(map(kind_of, laws))) == 1 and None not in kinds:
            self._stack = stacked(laws)
        self.searched: dict[bytes, Found] = {}
        self._points: Floats | None = None
        self._scan: Scan | None = None
        self._every_cut: Cumulative | None = None
        self._last_masses: tuple[list[float], Floats] | None = None

    def log_densities(self, x: Floats) -> Floats:
        if self._stack is None:
            return np.array([law.log_density(x) for law in self.laws])
        logs, size = np.empty((len(self.laws), len(x))), points_at_once(len(self.laws))
        for at in range(0, len(x), size):
            logs[:, at : at + size] = self._stack.log_density(x[at : at + size])
        return logs

    def density_cost(self, points: Extent) -> float:
        return sum(law.density_cost(points) for law in self.laws)

    def scan_at(self, x: Floats) -> Scan:
        logs = self.log_densities(x)
        np.minimum(logs, _HUGE_LOG, out=logs)
        logs -= np.maximum.reduce(logs, initial=-_HUGE_LOG)
        return Scan(x, np.exp(logs, out=logs))

    def scans(self) -> Iterable[Scan]:
        """The densities at all the scan points, in ascending pieces."""
        x, size = self.points(), _CELLS_PER_PIECE // len(self.laws)
        if len(x) > size:
            return (self.scan_at(x[start : start + size + _OVERLAP]) for start in range(0, len(x) - _OVERLAP, size))
        if self._scan is None:
            self._scan = self.scan_at(x)
        return [self._scan]

    def points(self) -> Floats:
        """Ascending points that resolve every class, with one on either side of each breakpoint."""
        if self._points is None:
            self._points = distinct(np.concatenate([law.scan_points() for law in self.laws]))
            if not self.discrete and len(breaks := self.breakpoints()):
                self._points = _around_breakpoints(self._points, distinct(breaks))
        return self._points

    def breakpoints(self) -> Floats:
        return np.concatenate([law.breakpoints() for law in self.laws])

    def masses(self, thresholds: list[float]) -> Floats:
        """Each class's mass in each region. The last answer is kept, since a search and its report both ask."""
        last = self._last_masses
        if last is None or last[0] != thresholds:
            last = self._last_masses = (thresholds, self.masses_between(np.array(thresholds)))
        return last[1]

    def masses_between(self, cuts: Floats) -> Floats:
        return masses_of(self.laws, cuts) if self._stack is None else self._stack.masses(cuts)

    def cumulative(self, cuts: Floats) -> Cumulative:
        return _accumulated(cuts, self.masses_between(cuts))

    def every_cut(self) -> Cumulative:
        """For discrete classes, a cut between each two neighbouring atoms."""
        if self._every_cut is None:
            atoms = self.points()
            if (span := atoms[-1] - atoms[0]) <= _MOST_COUNTS // len(self.laws):
                atoms = np.union1d(atoms, np.ceil(atoms[0]) + np.arange(span))
            atoms = self.support(atoms)
            self._every_cut = self.cumulative(midpoint(atoms[:-1], atoms[1:]))
        return self._every_cut

    def spacing_at(self, x: Floats) -> Floats:
        """The distance between scan points near each of these: a local scale."""
        points = self.points()
        after = points.searchsorted(x)
        spacing: Floats = (points.take(after + 2, mode="clip") - points.take(after - 3, mode="clip")) / 5
        return spacing

    def quantiles(self, tail: float, *, upper: bool = False) -> Floats:
        """One for each class."""
        return np.concatenate([law.quantiles(np.array([tail]), upper=upper) for law in self.laws])

    def support(self, x: Floats) -> Floats:
        """Those of the points that some class can produce."""
        return x[self.scan_at(x).densities.any(axis=0)]


class SampleConditionals(Conditionals):
    """Classes that are all samples. `counts` has a row per class and a column for each of the sorted `values`."""

    def __init__(self, values: Floats, counts: Floats, sizes: Sequence[float | None] | None = None) -> None:
        self.values, self.counts = values, np.asarray(counts, dtype=np.float64)
        self.totals: Floats = self.counts.sum(axis=1, keepdims=True)
        self._sizes = sizes or [None] * len(counts)
        self.discrete, self.searched, self._last_masses, self._every_cut = True, {}, None, None

    @property
    def laws(self) -> Sequence[Law]:  # type: ignore[override]
        return [PointMasses.of(self.values, row) for row in self.counts]

    def scan_at(self, x: Floats) -> Scan:
        return Scan(x, self.counts[:, self.values.searchsorted(x)] / self.totals)

    def scans(self) -> Iterable[Scan]:
        size = _CELLS_PER_PIECE // len(self.counts)
        return (self.scan_at(self.values[start : start + size]) for start in range(0, len(self.values), size))

    def points(self) -> Floats:
        return self.values

    def masses_between(self, cuts: Floats) -> Floats:
        # Counts are added before they are divided, so that 4 of 40 is exactly 0.1.
        return weights_between(self.values, self.counts, cuts) / self.totals

    def every_cut(self) -> Cumulative:
        if self._every_cut is None:
            self._every_cut = _accumulated(midpoint(self.values[:-1], self.values[1:]), self.counts)
            for side in self._every_cut[1:]:
                side /= self.totals
        return self._every_cut

    def sizes(self) -> list[float]:
        """The rows behind each class. Weights that are not whole are a table of masses, free of sampling error."""
        return [
            stated or (float(row.sum()) if (row == np.rint(row)).all() else math.inf)
            for stated, row in zip(self._sizes, self.counts, strict=True)
        ]


def conditionals_of(laws: Sequence[Law], sizes: Sequence[float | None] | None = None) -> Conditionals:
    samples = [law for law in laws if isinstance(law, PointMasses)]
    if len(samples) < len(laws):
        return Conditionals(laws)
    return SampleConditionals(*merged([each.values for each in samples], [each.weights for each in samples]), sizes)


def _around_breakpoints(points: Floats, breaks: Floats) -> Floats:
    """Read a density on both sides of each breakpoint but never on it, and at least thrice between two."""
    step = np.maximum(np.spacing(np.abs(breaks)), NEAREST_TO_ZERO)
    before, after = breaks - step, breaks + step
    if len(breaks) > 1:
        points = np.concatenate([points, midpoint(breaks[:-1], breaks[1:])])
    clear = before.searchsorted(points, side="right") == after.searchsorted(points, side="left")
    return distinct(np.concatenate([points[clear], before, after]))


def _accumulated(cuts: Floats, masses: Floats) -> Cumulative:
    below, above = np.zeros((2, len(masses), len(cuts) + 2))
    np.cumsum(masses, axis=1, out=below[:, 1:])
    np.cumsum(masses[:, ::-1], axis=1, out=above[:, -2::-1])
    return Cumulative(np.concatenate([[-np.inf], cuts, [np.inf]]), below, above)
