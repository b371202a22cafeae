"""The area under the ROC curve, with DeLong's variance or, for rows in clusters, Obuchowski's."""

import math
from collections.abc import Sequence

import numpy as np

from cutwise.contract.models import Bounds
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.solution import Solution
from cutwise.fitting.data.design_effects import design_effects, few_clusters_effect, influences, unshown_variance
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.evaluation.intervals import widened
from cutwise.fitting.evaluation.rates import Rate, normal_quantile

# The normal approximation needs this many rows in the smaller class, and this many times min(AUC, 1 - AUC).
_LEAST_ROWS, _LEAST_OVERLAP = 20, 5


def fitted_auc(
    samples: list[Sample], unseen: list[Sample], solution: Solution, payoffs: Payoffs, level: float
) -> tuple[float, Bounds | None]:
    """The AUC of the reading or the score, for the class that lies later in the order, and its interval.

    A score is flattered by the rows that it was fitted to, so the interval spans that of any out-of-fold scores too.
    """
    area, variance = area_under_curve(*samples)
    if is_read_downward(area, solution, payoffs):
        area, unseen = 1 - area, unseen[::-1]
    bounds = auc_interval(area, variance, samples, level)
    if unseen:
        bounds = widened(bounds, auc_interval(*area_under_curve(*unseen), unseen, level))
    return area, bounds


def is_read_downward(area: float, solution: Solution, payoffs: Payoffs) -> bool:
    """Whether the second class comes first in the rule's order. `area` is its AUC, read upward."""
    first, second = (solution.actions[action] for action in payoffs.right)
    order = solution.order if isinstance(solution.order, list) else []
    places = [action for action in order if action in (first, second)]
    # Where the order does not say which class is later, the ranks do.
    return (places[0] == second) if len(places) == 2 and places[0] != places[1] else area < 0.5


def auc_interval(area: float, variance: float, samples: Sequence[Sample], level: float) -> Bounds | None:
    """`variance` is DeLong's. With clusters it gives way to that of each cluster's total of placement values."""
    sizes = np.array([sample.size for sample in samples])
    if samples[0].members:
        fewest = min(samples, key=lambda sample: sample.independent_size)
        if fewest.units < 2:
            return None
        low, high = samples
        placements = [1 - high.share_below(low.values), low.share_below(high.values)]
        parts = influences(samples, placements)
        variance = float(np.square(sum(parts)).sum()) + sum(map(unshown_variance, samples, placements, parts))
        variance *= few_clusters_effect(fewest, level)
        sizes /= design_effects(samples, placements, level)
    return auc_bounds(area, variance, float(sizes.min()), level)


def auc_bounds(area: float, variance: float, size: float, level: float) -> Bounds | None:
    """DeLong's Wald interval or, with few rows or little overlap, Korn and Graubard's.

    That is Clopper-Pearson's at the effective size AUC (1 - AUC) / variance. Rows that happen not to overlap understate
    the variance, so that size is held to twice the smaller class's `size`.
    """
    if math.isnan(variance):
        return None
    if variance < 1e-15:
        return Rate(area, size).bounds(level)
    if size < _LEAST_ROWS or size * min(area, 1 - area) < _LEAST_OVERLAP:
        return Rate(area, min(area * (1 - area) / variance, 2 * size)).bounds(level)
    reach = normal_quantile(level) * math.sqrt(variance)
    return Bounds.of(max(area - reach, 0), min(area + reach, 1))


def area_under_curve(low: Sample, high: Sample) -> tuple[float, float]:
    """Mann-Whitney's P(high > low) + P(high = low) / 2, and Σ var(a class's placement values) / its size, or NaN."""
    if len(high.values) > len(low.values):
        area, variance = area_under_curve(high, low)
        return 1 - area, variance
    places = low.values.searchsorted(high.values)
    tied = np.flatnonzero(low.values.take(places, mode="clip") == high.values)
    below = low.before(places)
    tied_rows = low.before(places[tied] + 1) - below[tied]

    # The rows of `low` from one value of `high` up to the next all lie above the same rows of `high`.
    passed = np.arange(1.0, len(below) + 1) if high.weights is None else high.weights.cumsum()
    squares = passed * passed
    low_squares = float(squares[:-1] @ (below[1:] - below[:-1]) + squares[-1] * (low.size - below[-1]))
    low_squares += float(tied_rows @ (((high.before(tied) + passed[tied]) / 2) ** 2 - squares[tied]))
    below[tied] += tied_rows / 2

    area = min(high.mean(below) / low.size, 1.0)
    if min(low.size, high.size) < 2:
        return area, math.nan
    high_spread = high.mean(np.square(below, out=below)) / low.size**2 - area**2
    low_spread = low_squares / low.size / high.size**2 - (1 - area) ** 2
    return area, max(high_spread / (high.size - 1) + low_spread / (low.size - 1), 0.0)
