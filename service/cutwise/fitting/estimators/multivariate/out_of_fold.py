"""Cross-fitting: each row's score under a fit that did not see it."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.multivariate.population import Population, ratio
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.splits import Partition, ValidationPlan
from cutwise.fitting.solving.estimates import Estimate, JointDensities, Scored

Scorer = Callable[[Floats], Floats]
"""From rows of features to a score for each, or to a row of scores for each."""

# A fit to fewer rows is worse than the whole one, which matters where rows are few.
_FEW_ROWS, _FOLDS_OF_FEW, _FOLDS_OF_MANY = 2000, 10, 5
# A class of two would leave one row to fit to, which has no spread.
_FEWEST_ROWS = 3


def inner_parts(rows: Rows, folds: int | None = None) -> list[Rows]:
    """Stratified k-fold. The same rows get the same folds.

    If a class has fewer than three rows, none can be spared, and there is one part.
    """
    if not can_spare_rows(rows):
        return [rows]
    plan = ValidationPlan(folds=folds or (_FOLDS_OF_FEW if rows.sizes.sum() < _FEW_ROWS else _FOLDS_OF_MANY))
    return plan.split(rows, np.random.default_rng(0)).parts


def can_spare_rows(rows: Rows) -> bool:
    return min(sample.units for sample in rows.samples) >= _FEWEST_ROWS


def out_of_fold(rows: Rows, fit: Callable[[Rows], Scorer], folds: int | None = None) -> Rows:
    """The rows with scores in place of their features."""
    parts = inner_parts(rows, folds)
    splits = Partition(parts, len(parts)) if len(parts) > 1 else [(rows, rows)]
    return pooled([scored(test, fit(training)) for training, test in splits])


def scored(rows: Rows, scorer: Scorer) -> Rows:
    return rows.holding(sample.with_values(scorer(sample.values)) for sample in rows.samples)


def least_crowd(samples: Sequence[Sample]) -> float:
    """More rows than this at one point, as in a category, are a crowd. The folds' scores part them, and no rule can.

    That misstates a rate by up to their share of the n rows, which below 1 / (2 √n) is less than a standard error.
    """
    size, independent = sum(each.size for each in samples), sum(each.independent_size for each in samples)
    return max(size / (2 * math.sqrt(independent)), 1)


def scorer_of(estimate: Estimate, features: list[str]) -> Scorer:
    """The score on which a two-class estimate in several features has its thresholds."""
    if isinstance(estimate, Scored):
        scorer: Scorer = estimate.score.at
        return scorer
    assert isinstance(estimate, JointDensities)
    population = Population.of(estimate.distributions, features)
    return np.errstate(all="ignore")(lambda values: ratio(population.compare(np.ascontiguousarray(values.T))[0]))
