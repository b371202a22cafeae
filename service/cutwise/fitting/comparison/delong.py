"""Paired ROC curves: DeLong, DeLong and Clarke-Pearson's covariance of their areas, and Obuchowski's for clusters."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Bounds
from cutwise.distributions.laws.point_masses import first_of_each
from cutwise.fitting.comparison.answer import RocCurve
from cutwise.fitting.data.design_effects import influences
from cutwise.fitting.data.sample import Sample

_CURVE_STEPS = 100


class PairedAucs(NamedTuple):
    areas: Floats
    """For each column, P(second class > first) + P(equal) / 2."""
    covariance: Floats
    """Σ over the classes of cov(placement values) / size; NaN if a class has under two rows."""
    freedom: float = math.inf
    """With clusters: the degrees of freedom of Student's t, from the class that has fewer."""

    @classmethod
    def of(cls, first: Sample, second: Sample) -> Self:
        """For two classes' rows, with a column for each score."""
        weights, count = np.concatenate([first.counts, second.counts]), len(first.values)
        # Each score then lies together in memory, and its placement values take its place.
        placements = np.empty((first.values.shape[1], len(weights)))
        placements[:, :count], placements[:, count:] = first.values.T, second.values.T
        for own in placements:
            own[:] = _placements(own, weights, count)
        covariance = np.zeros((len(placements), len(placements)))
        for sample, own, others in (first, placements[:, :count], second), (second, placements[:, count:], first):
            own /= others.size
            means = own @ sample.counts / sample.size
            own -= means[:, None]
            covariance += (
                (own * sample.counts) @ own.T / (sample.size * (sample.size - 1 if sample.size >= 2 else np.nan))
            )
        if not first.members:
            return cls(means.clip(0, 1), covariance)
        totals = np.array([sum(influences([first, second], np.split(own, [count]))) for own in placements])
        freedom = max(min(first.independent_size, second.independent_size) - 1, 1)
        return cls(means.clip(0, 1), totals @ totals.T * (1 if min(first.units, second.units) > 1 else np.nan), freedom)

    def turned(self, is_reversed: Sequence[bool]) -> Self:
        """With these scores read from high to low."""
        signs = np.where(is_reversed, -1.0, 1.0)
        areas = np.where(is_reversed, 1 - self.areas, self.areas)
        return self._replace(areas=areas, covariance=self.covariance * np.outer(signs, signs))

    def difference(self, first: int, second: int, level: float) -> tuple[float, float | None, Bounds | None]:
        """The difference, its two-sided p-value and its Wald interval. Without a variance, there is no test."""
        own, gap = self.covariance, float(self.areas[first] - self.areas[second])
        separate = own[first, first] + own[second, second]
        if not (variance := separate - 2 * own[first, second]) > 1e-12 * separate + 1e-25:
            return gap, 1.0 if abs(gap) < 1e-12 else None, None
        error = math.sqrt(variance)
        reach = -float(stdtrit(self.freedom, (1 - level) / 2)) * error
        p_value = float(2 * stdtr(self.freedom, -abs(gap) / error))
        return gap, p_value, Bounds.of(max(gap - reach, -1), min(gap + reach, 1))


def _placements(scores: Floats, weights: Floats, count: int) -> Floats:
    """For the first `count` rows, the other rows above each; for those, the first rows below each. Ties count half."""
    order = scores.argsort()
    is_new, is_first, weights = first_of_each(scores.take(order)), order < count, weights.take(order)
    firsts = weights * is_first
    below, passed = firsts.cumsum(), (weights - firsts).cumsum()
    total = passed[-1]
    if not is_new.all():
        ends, groups = np.append(np.flatnonzero(is_new)[1:], len(order)) - 1, is_new.cumsum() - 1
        below, passed = (
            (upto - np.diff(upto, prepend=0) / 2).take(groups) for upto in (below.take(ends), passed.take(ends))
        )
    placements = np.empty(len(order))
    placements[order] = (total - passed) * is_first + below * ~is_first
    return placements


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """The i-th least of m becomes the greatest (m - j + 1) pⱼ for j ≤ i, and at most 1."""
    known = np.array([1.0 if p is None else p for p in p_values])
    order, adjusted = known.argsort(), np.empty(len(known))
    adjusted[order] = np.maximum.accumulate(known[order] * np.arange(len(known), 0, -1)).clip(max=1)
    return [None if p is None else own for p, own in zip(p_values, adjusted.tolist(), strict=True)]


def roc_curve(negative: Sample, positive: Sample, auc: float, *, is_positive_higher: bool) -> RocCurve:
    """Exact for classes of up to a hundred rows, and within 1% of each rate for more."""
    samples, shares = (negative, positive), np.linspace(0, 1, _CURVE_STEPS + 1)
    marks = np.concatenate([sample.quantiles(shares) for sample in samples])
    cuts = np.unique(np.concatenate([marks, np.nextafter(marks, np.inf)]))
    rates = np.array([sample.below(cuts) / sample.size for sample in samples])
    rates = (1 - rates[:, ::-1] if is_positive_higher else rates).round(4).clip(0, 1)
    false, true = rates[:, np.diff(rates, prepend=-1).any(axis=0)].tolist()
    return RocCurve(false_positive_rates=false, true_positive_rates=true, auc=auc)
