"""Bootstrap percentile intervals for a score's coefficients, and a pointwise band around its boundary."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Bounds, Result, finite_or_none
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.multivariate.scores import LinearScore, PiecewiseScore, QuadraticScore
from cutwise.decision.rule import Rule
from cutwise.decision.solution import Solution
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.evaluation.intervals import expanded_level, least_resamples, percentile_ends, spanning

_Formula = LinearScore | QuadraticScore | PiecewiseScore | DiscriminantScore

_SECTIONS = 25
# Places along a section, in units of the data's range: close within it, and wider apart beyond.
_BEYOND = np.geomspace(1 / 128, 4, 24)
_PLACES = np.concatenate([-_BEYOND[::-1], np.linspace(0, 1, 129), 1 + _BEYOND])
_Boundary = tuple[_Formula, Rule]


class Section(Bounds):
    """Where the boundary crosses one line through the feature plane. An end is null if it lies far beyond the data."""

    threshold: int
    """The position in `thresholds` of the boundary that is meant."""
    at: float
    """The value of the feature `along`."""
    estimate: float
    """The value of the feature `across` on the fitted boundary."""


class Band(Result):
    """The part of the feature plane in which the resamples do not agree, at the given level, on the action."""

    along: str
    """The feature that is stepped through."""
    across: str
    """The feature in which each section's estimate and ends are given."""
    sections: list[Section]
    """In ascending order. A curved boundary may cross one line twice."""


def boundary_intervals(full: Solution, resampled: list[_Boundary], rows: Rows, level: float) -> dict[str, Any]:
    """The fields `weights`, `offset` and `band` of `FitIntervals`."""
    score = full.score
    if not resampled or not full.regions or not isinstance(score, _Formula):
        return {}
    intervals: dict[str, Any] = {}
    vectors = [each for each, _ in resampled if isinstance(each, LinearScore | QuadraticScore)]
    if vectors and isinstance(score, LinearScore | QuadraticScore):
        draws = np.array([[*vector.weights, vector.offset] for vector in vectors])
        ends = percentile_ends(draws, rows.least_size, level)
        # Few rows inflate the weights, and resamples inflate them again. The basic interval undoes that.
        basic = 2 * np.array([*score.weights, score.offset]) - ends[::-1]
        *intervals["weights"], intervals["offset"] = map(spanning, ends.T, basic.T)
    # Nothing else widens the band, so the resamples must reach its expanded tails.
    is_plane = len(rows.features or ()) == 2 and not rows.coding.categories
    if is_plane and len(resampled) >= least_resamples(expanded_level(rows.least_size, level)):
        intervals["band"] = _band(score, full, resampled, rows, level)
    return intervals


def _band(score: _Formula, full: Solution, resampled: list[_Boundary], rows: Rows, level: float) -> Band | None:
    lowest = np.min([sample.values.min(axis=0) for sample in rows.samples], axis=0)
    extent = np.max([sample.values.max(axis=0) for sample in rows.samples], axis=0) - lowest
    grids = [_grid(lowest, extent, along) for along in (0, 1)]
    heights = [score.at(grid.reshape(-1, 2)).reshape(_SECTIONS, -1) for grid in grids]
    # Step along the feature that the boundary is less steep in.
    inside = [np.abs(np.diff(height[:, len(_BEYOND) : -len(_BEYOND)])).sum() for height in heights]
    along = int(inside[1] > inside[0])
    grid, points = grids[along], grids[along].reshape(-1, 2)
    sections: list[Section] = []
    for position, threshold in enumerate(full.thresholds):
        beyond = np.empty((len(resampled), len(points)), dtype=np.float32)
        for own, (formula, rule) in zip(beyond, resampled, strict=True):
            own[:] = np.clip(formula.at(points) - _same_cut(rule, Rule.of(full), position), -1e30, 1e30)
        limits = percentile_ends(beyond, rows.least_size, level).reshape(2, _SECTIONS, -1)
        for line, fitted, *own_limits in zip(grid, heights[along] - threshold, *limits, strict=True):
            sections += (
                Section(threshold=position, at=line[0, along], estimate=estimate, lower=lower, upper=upper)
                for estimate, lower, upper in _crossings(line[:, 1 - along], fitted, own_limits)
            )
    names = rows.features or []
    return Band(along=names[along], across=names[1 - along], sections=sections) if sections else None


def _grid(lowest: Floats, extent: Floats, along: int) -> Floats:
    """Points by section, place and feature."""
    shares = np.stack(np.meshgrid(np.linspace(0, 1, _SECTIONS), _PLACES, indexing="ij"), axis=-1)
    points: Floats = lowest + extent * (shares[..., ::-1] if along else shares)
    return points


def _same_cut(rule: Rule, full: Rule, position: int) -> float:
    """Where a resample passes to the actions that lie above one of the full rule's thresholds."""
    if len(rule.thresholds) == len(full.thresholds):
        return rule.thresholds[position]
    cuts, below = [-np.inf, *rule.thresholds], full.actions[: position + 1]
    return next((cut for cut, action in zip(cuts, rule.actions, strict=True) if action not in below), np.inf)


def _crossings(
    x: Floats, fitted: Floats, limits: Sequence[Floats]
) -> Iterator[tuple[float, float | None, float | None]]:
    """Each zero of the fitted score within the data, and the nearest places either side where the resamples agree."""
    least, most = limits
    for step in np.flatnonzero(np.diff(fitted >= 0)).tolist():
        if len(_BEYOND) <= step < len(x) - len(_BEYOND) - 1:
            # Each of these is above 0 where the resamples agree with the fitted rule on that side.
            before, after = (-most, least) if fitted[step] < 0 else (least, -most)
            estimate = _zero(x, fitted, step)
            lower = _first_agreed(x[step + 1 :: -1], before[step + 1 :: -1])
            upper = _first_agreed(x[step:], after[step:])
            yield estimate, finite_or_none(np.minimum(lower, estimate)), finite_or_none(np.maximum(upper, estimate))


def _first_agreed(x: Floats, agreement: Floats) -> float:
    if not (agreed := agreement > 0).any():
        return np.nan
    return float(x[0]) if agreed[0] else _zero(x, agreement, int(agreed.argmax()) - 1)


def _zero(x: Floats, y: Floats, step: int) -> float:
    return float(x[step] + (x[step + 1] - x[step]) * y[step] / (y[step] - y[step + 1]))
