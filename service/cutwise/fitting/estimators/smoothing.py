"""The model `auto`: each value's rows are shared out among the classes by a smooth estimate of the posterior."""

from collections.abc import Sequence

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.predict.isotonic import block_bounds
from cutwise.decision.search.auto_order import class_order
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import MOST_POINTS, Sample
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.limited_translation import limited
from cutwise.fitting.estimators.log_odds import ModelAverage
from cutwise.fitting.solving.empirical import binned, neighbours, unbinned
from cutwise.fitting.solving.smoothed import SmoothedSamples

_LEAST_PROBABILITY = 1e-15
_POINTS_FOR_QUANTILES = MOST_POINTS * 3 // 5
_JUMPS_REFINED = 6
_POINTS_PER_JUMP = 30


class PosteriorSmoother(Estimator):
    """p(x | k) ∝ n(x) P(k | x), for the n(x) rows of all classes at x and a smooth posterior P."""

    def fit(self, rows: Rows) -> SmoothedSamples:
        smoother = _Smoother(points_of(rows.samples), rows.censoring)
        return SmoothedSamples(rows.samples, smoother.smoothed(), smoother.observed, smoother.shared_out)


def smoothed(samples: Sequence[Sample], censoring: Censoring | None = None) -> SampleConditionals:
    return _Smoother(points_of(samples), censoring).smoothed()


class _Smoother:
    """Each class is set against those below it and those above it, since each such contrast has a simple shape."""

    @np.errstate(all="ignore")
    def __init__(self, observed: SampleConditionals, censoring: Censoring | None = None) -> None:
        self.observed, order = observed, class_order(observed)
        placed = observed
        if censoring:
            placed = SampleConditionals(
                censoring.typical(observed.values, observed.counts.sum(axis=0)), observed.counts
            )
        self._order = order
        self._above_lower = [_Contrast(placed, order[:at], [order[at]]) for at in range(1, len(order))]
        self._below_higher = self._above_lower
        if len(order) > 2:
            self._below_higher = [_Contrast(placed, [order[at - 1]], order[at:]) for at in range(1, len(order))]

    def smoothed(self) -> SampleConditionals:
        counts = self.shared_out(self.observed.counts[:, None])[:, 0]
        return SampleConditionals(self.observed.values, counts, self.observed.sizes())

    @np.errstate(all="ignore")
    def shared_out(self, counts: Floats) -> Floats:
        """For counts by class, resample and value. P(own) ∝ 1 / (1 + P(lower) / P(own) + P(higher) / P(own))."""
        odds = {contrast: contrast.odds(counts) for contrast in {*self._above_lower, *self._below_higher}}
        against = np.ones(counts.shape)
        for own, contrast in zip(self._order[1:], self._above_lower, strict=True):
            against[own] += 1 / odds[contrast]
        for own, contrast in zip(self._order[:-1], self._below_higher, strict=True):
            against[own] += odds[contrast]
        posteriors = 1 / against
        return np.asarray(posteriors * (counts.sum(axis=0) / posteriors.sum(axis=0)))


class _Contrast:
    """The odds of some higher classes against some lower ones, fitted at the values where either has rows."""

    def __init__(self, observed: SampleConditionals, lower: list[int], higher: list[int]) -> None:
        self._sides, self._values = (lower, higher), observed.values
        self._present = np.flatnonzero(observed.counts[lower + higher].any(axis=0))
        low, high = self._counts(observed.counts)
        self._model = ModelAverage(self._values[self._present], low, high) if len(low) > 1 else None

    def odds(self, counts: Floats) -> Floats:
        """By resample and value. Between its own values, the log odds are interpolated."""
        low, high = self._counts(counts)
        if self._model is None:
            return high / low
        shares = limited(self._model.posteriors(low, high), low + high, high)
        odds = (shares + _LEAST_PROBABILITY) / (np.maximum(1 - shares, 0) + _LEAST_PROBABILITY)
        if len(self._present) == len(self._values):
            return np.asarray(odds)
        return np.exp([np.interp(self._values, self._values[self._present], own) for own in np.log(odds)])

    def _counts(self, counts: Floats) -> list[Floats]:
        return [counts[side].sum(axis=0).take(self._present, axis=-1) for side in self._sides]


@np.errstate(all="ignore")
def points_of(samples: Sequence[Sample]) -> SampleConditionals:
    """At most MOST_POINTS: quantiles that get denser in the tails, and more where the classes' mix jumps."""
    if sum(len(sample.values) for sample in samples) <= MOST_POINTS:
        return unbinned(samples)
    count = max(_POINTS_FOR_QUANTILES // len(samples), 2)
    steps = np.arange(-1, count - 1)
    quantiles = [
        sample.quantiles(np.sin(((steps + (at + 0.5) / len(samples)) / (count - 2 or 1)).clip(0, 1) * np.pi / 2) ** 2)
        for at, sample in enumerate(samples)
    ]
    ends = np.array([(sample.values[0], np.nextafter(sample.values[-1], np.inf)) for sample in samples]).ravel()
    points = np.unique(np.concatenate([*quantiles, neighbours(samples, ends)]))
    finer = []
    for window in _jumps(binned(samples, points)):
        inside = np.unique(np.concatenate([each.values[slice(*each.values.searchsorted(window))] for each in samples]))
        finer.append(inside[:: len(inside) // _POINTS_PER_JUMP + 1])
    return binned(samples, np.unique(np.concatenate([points, *finer])))


def _jumps(coarse: SampleConditionals) -> Floats:
    """The stretches around the largest steps in the isotonic regression of the class's rank on the value."""
    ranks, rows = np.argsort(class_order(coarse)) @ coarse.counts, coarse.counts.sum(axis=0)
    starts = block_bounds(ranks, rows)[:-1]
    rises = np.diff(np.add.reduceat(ranks, starts) / np.add.reduceat(rows, starts))
    largest = starts[1:][np.argsort(-rises)[:_JUMPS_REFINED]]
    return coarse.values.take(np.column_stack([largest - 2, largest + 1]), mode="clip")
