"""Adaptive piecewise Chebyshev interpolation of a smooth, costly function, to rounding error."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from cutwise.contract.arrays import Floats
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.numerics.stable import BLOCK, HUGE, Real

_DEGREE = 20
_ROUNDS = 4
_TOLERANCE = 1e-12
# Each panel is stored as short pieces of low degree, which are quicker to evaluate.
_PIECES, _PIECE_DEGREE = 16, 7
# Other classes ask for a density beyond its own tails: its table reaches this many spans further.
_MARGIN = 10.0
_WIDENING = 24 * 3.5 ** np.arange(24)
# A table waits until the function has been asked for a fair share of the points that it would take. A small one
# waits only for a second call: a solve scans once, and a classifier, which has it ready from then on, asks again.
_FEW_PANELS, _POINTS_PER_PANEL = 256, _DEGREE
_BEYOND = np.full((_PIECE_DEGREE + 1, 1), np.nan)
_MANY_POINTS = 2 * (_DEGREE + 1)


def _chebyshev_rule() -> tuple[Floats, Real, Floats]:
    """Nodes on [0, 1], and maps from the values there to the last coefficients and to each piece's polynomial."""
    nodes, piece_nodes = chebyshev.chebpts2(_DEGREE + 1), (chebyshev.chebpts2(_PIECE_DEGREE + 1) + 1) / 2
    coefficients = np.linalg.inv(chebyshev.chebvander(nodes, _DEGREE))
    at_pieces = chebyshev.chebvander((np.arange(_PIECES)[:, None] + piece_nodes) * 2 / _PIECES - 1, _DEGREE)
    values = at_pieces @ coefficients
    pieces = np.linalg.solve(polynomial.polyvander(piece_nodes, _PIECE_DEGREE), values - values[:, :1])
    pieces[:, 0] = values[:, 0]
    return (nodes + 1) / 2, coefficients[-2:].T, pieces


_NODES, _LAST_COEFFICIENTS, _TO_PIECES = _chebyshev_rule()


def panel_edges(scan_points: Floats, per_panel: int, spans: float = _MARGIN) -> Floats:
    """For a table of a log density: across its ascending scan points, and ever wider beyond them."""
    first, last = scan_points[0], scan_points[-1]
    margin = min((last - first) * spans, HUGE)
    below, above = (np.minimum(gap * _WIDENING, margin) for gap in np.diff(scan_points)[[0, -1]])
    return np.unique(np.concatenate((scan_points[::per_panel], [last], first - below, last + above)))


class Interpolant:
    """The function, from a table wherever one repays its making. Elsewhere the function itself is called."""

    def __init__(self, function: Callable[[Floats], Floats], edges: Floats) -> None:
        self._function, self._edges = function, edges
        self._table: _Table | None = None
        self._points_before_table = _POINTS_PER_PANEL * len(edges)
        self._parts: dict[tuple[float, float], _Table] = {}

    def __call__(self, x: Real) -> Real:
        if not isinstance(x, np.ndarray):
            # A root finder asks again and again within one panel.
            at = int(self._edges.searchsorted(x, side="right"))
            is_inside = 0 < at < len(self._edges)
            value = (self._table or self._part(*self._edges[at - 1 : at + 1])).look_up(x) if is_inside else np.nan
            return value if value == value else self(np.array([x]))[0]
        if self._table is None:
            self._points_before_table -= max(len(x), len(_NODES))
            if self._points_before_table > 0:
                if len(self._edges) <= _FEW_PANELS:
                    self._points_before_table = 0
                return self._function(x)
            self._table = _Table(self._function, self._edges)
        values = self._table(x)
        missed = np.isnan(values).nonzero()[0]
        if len(missed) >= _MANY_POINTS:
            values[missed] = self._far(x[missed])
            missed = missed[np.isnan(values[missed])]
        if len(missed):
            values[missed] = self._function(x[missed])
        return values

    def cost(self, points: Extent) -> float:
        """Finite only where the table is already made and has every value."""
        is_tabulated = self._table is not None and self._table.covers(points.lower, points.upper)
        return 3 * formula_cost(points.size) if is_tabulated else np.inf

    def _far(self, x: Floats) -> Floats:
        """Beyond the edges, each doubling of the distance gets a table once many points fall in it. Otherwise NaN."""
        middle, radius = (self._edges[0] + self._edges[-1]) / 2, (self._edges[-1] - self._edges[0]) / 2
        distances = (x - middle) / radius
        starts = np.copysign(np.exp2(np.floor(np.log2(np.abs(distances)))), distances)
        octaves, counts = np.unique(starts[(np.abs(starts) >= 1) & (np.abs(x) < HUGE / 4)], return_counts=True)
        values = np.full(len(x), np.nan)
        for start in octaves[counts >= _MANY_POINTS]:
            inside = starts == start
            values[inside] = self._part(*sorted(middle + radius * start * np.array([1, 2])))(x[inside])
        return values

    def _part(self, lower: float, upper: float) -> "_Table":
        if (lower, upper) not in self._parts:
            self._parts[lower, upper] = _Table(self._function, np.array([lower, upper]))
        return self._parts[lower, upper]


class _Table:
    """Polynomials on panels. It gives NaN beyond the edges, and wherever no polynomial fits."""

    def __init__(self, function: Callable[[Floats], Floats], edges: Floats) -> None:
        starts, values = _fit_panels(function, edges[:-1], edges[1:])
        self._edges = np.append(starts, edges[-1])
        self._positions = np.arange(len(self._edges)) * float(_PIECES)
        self._is_hole = np.isnan(values[:, 0])
        pieces = np.einsum("pkn,an->kap", _TO_PIECES, values - values[:, :1])
        pieces[0] += values[:, :1]
        self._coefficients = np.concatenate([pieces.reshape(len(pieces), -1)[::-1], _BEYOND], axis=1)

    def __call__(self, x: Floats) -> Real:
        if len(x) <= BLOCK // 4:
            return self.look_up(x)
        return np.concatenate([self.look_up(x[at : at + BLOCK // 4]) for at in range(0, len(x), BLOCK // 4)])

    def covers(self, lower: float, upper: float) -> bool:
        if lower > upper:
            return True
        first, last = self._edges.searchsorted((lower, upper), side="right")
        return bool(first > 0 and last < len(self._edges) and not self._is_hole[first - 1 : last].any())

    def look_up(self, x: Real) -> Real:
        position = np.interp(x, self._edges, self._positions, left=-1.0)
        piece = position.astype(np.intp)
        position -= piece
        value, *coefficients = self._coefficients.take(piece, axis=1)
        for coefficient in coefficients:
            value = value * position + coefficient
        return value


def _fit_panels(function: Callable[[Floats], Floats], low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Ascending panels, by their starts, and the function at their nodes: NaN where it is still too rough."""
    starts, tables = [], []
    for rounds_left in reversed(range(_ROUNDS)):
        width = high - low
        values = function((low[:, None] + width[:, None] * _NODES).ravel()).reshape(len(low), -1)
        roughness = np.abs(values @ _LAST_COEFFICIENTS).max(axis=1)
        # A panel is held to the accuracy that its smallest value deserves, however large the others are.
        size = np.maximum(np.abs(values).min(axis=1), 8)
        rounding = 2 * np.spacing(np.maximum(-low, high)) / width * np.minimum(np.ptp(values, axis=1), 16 * size)
        is_rough = ~(roughness <= _TOLERANCE * size / 8 + rounding)
        values[is_rough] = np.nan
        splits = is_rough & np.isfinite(roughness) & (rounds_left > 0)
        starts.append(low[~splits])
        tables.append(values[~splits])
        if not splits.any():
            break
        bounds = np.linspace(low[splits], high[splits], 4)
        low, high = bounds[:-1].ravel(), bounds[1:].ravel()
    order = np.argsort(np.concatenate(starts))
    return np.concatenate(starts)[order], np.concatenate(tables)[order]
