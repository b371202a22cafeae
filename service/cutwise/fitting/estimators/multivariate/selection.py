"""The model `auto` for several features: of a few scores, the one that predicts held-out rows best."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice
from cutwise.decision.multivariate.discriminants import Forms, Transform
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.multivariate.covariance import CovarianceEstimator
from cutwise.fitting.estimators.multivariate.cross_fitted import (
    FormsFitter,
    estimate_of,
    held_out_scores,
    scorer,
    transformed,
)
from cutwise.fitting.estimators.multivariate.logistic import coefficient_count, ridge_logistic
from cutwise.fitting.estimators.multivariate.logistic_model import Cases, probabilities_of, recalibration
from cutwise.fitting.estimators.multivariate.out_of_fold import out_of_fold, scored
from cutwise.fitting.estimators.multivariate.regularised import regularised_discriminants
from cutwise.fitting.estimators.multivariate.transforms import Shapes, standardised
from cutwise.fitting.solving.estimates import Estimate

_ROWS_PER_CLASS_TRIED, _FOLDS = 3000, 5
MOST_LOGISTIC_COEFFICIENTS, _MOST_MATRIX_CELLS = 100, 30_000
_ROWS_PER_FEATURE_UNSHRUNK = 2
# Added to a probability, in units of its class's share, so that one wild row cannot settle the choice.
_FLOOR = 0.02


class Candidate(NamedTuple):
    transforms: list[Transform]
    fit: FormsFitter
    """Gives log likelihood ratios."""
    is_recalibrated: bool = True
    is_given: bool = False
    """Whether `fit` ignores the rows, so that none need be held out."""


class ScoreSelection(Estimator):
    """Cross-validates the log loss of each candidate. The first stays unless another beats it by a standard error."""

    multivariate = True

    @abstractmethod
    def candidates(self, rows: Rows, tried: Rows) -> Iterator[Candidate]:
        """`tried` is the part of the rows on which they will be compared."""

    def fit(self, rows: Rows) -> Estimate:
        return self.fitted(self.chosen(rows), rows)

    def chosen(self, rows: Rows) -> Candidate:
        tried = rows.holding(map(_at_most, rows.samples))
        candidates = list(self.candidates(rows, tried))
        if len(candidates) == 1 or min(sample.units for sample in tried.samples) < _FOLDS:
            return candidates[0]
        trials = [_losses(each, tried) for each in candidates]
        counts, gains = trials[0][1], trials[0][0] - np.array([losses for losses, _ in trials])
        totals = gains @ counts
        errors = np.sqrt((gains - totals[:, None] / counts.sum()) ** 2 @ counts)
        return candidates[int(np.argmax(np.where(totals > errors, totals, 0)))]

    @staticmethod
    def fitted(candidate: Candidate, rows: Rows) -> Estimate:
        rows = transformed(rows, candidate.transforms)
        forms = candidate.fit(rows)
        held_out = scored(rows, scorer(forms)) if candidate.is_given else held_out_scores(rows, forms, candidate.fit)
        if candidate.is_recalibrated and len(rows.classes) > 2:
            slope, biases = recalibration(Cases.of(held_out))
            matrices = None if forms.matrices is None else slope * forms.matrices
            forms = Forms(slope * forms.weights, slope * forms.offsets + biases, matrices)
            held_out = scored(held_out, lambda scores: slope * scores + biases)
        return estimate_of(candidate.transforms, forms, held_out)


class BestDiscriminant(ScoreSelection):
    """Linear and quadratic discriminants and logistic regression, on the features as they are and made robust."""

    censored_as = "limits"

    def fit(self, rows: Rows) -> Estimate:
        return self.settled(rows).fit(rows)

    def settled(self, rows: Rows) -> Estimator:
        return ChosenScore(warnings=CovarianceEstimator(rows).warnings, candidate=self.chosen(rows))

    def candidates(self, rows: Rows, tried: Rows) -> Iterator[Candidate]:
        plain = standardised(tried, CovarianceEstimator(tried))
        shapes, width = Shapes(tried, plain), len(plain)
        robust, rows_per_feature = shapes.robust(), tried.sizes.sum() / width
        shrinkages = [0.0] * int(rows_per_feature > _ROWS_PER_FEATURE_UNSHRUNK) + [None] * int(rows_per_feature < 50)
        for transforms in plain, robust:
            for shrinkage in shrinkages[:: 1 if rows_per_feature > 10 else -1]:
                yield Candidate(transforms, partial(regularised_discriminants, shrinkage=shrinkage))
            if coefficient_count(rows) <= MOST_LOGISTIC_COEFFICIENTS:
                yield Candidate(transforms, ridge_logistic)
        if len(rows.classes) * width**2 <= _MOST_MATRIX_CELLS:
            for transforms in shapes.bounded(), robust:
                for shrinkage in shrinkages:
                    yield Candidate(transforms, partial(regularised_discriminants, shrinkage=shrinkage, quadratic=True))


@dataclass(frozen=True)
class ChosenScore(Estimator):
    multivariate = True
    candidate: Candidate
    warnings: list[Notice]

    def fit(self, rows: Rows) -> Estimate:
        return replace(ScoreSelection.fitted(self.candidate, rows), warnings=self.warnings)


def _at_most(sample: Sample) -> Sample:
    if len(sample.values) <= _ROWS_PER_CLASS_TRIED:
        return sample
    return sample.subset(np.random.default_rng(0).choice(len(sample.values), _ROWS_PER_CLASS_TRIED, replace=False))


def _losses(candidate: Candidate, rows: Rows) -> tuple[Floats, Floats]:
    """Each held-out row's log loss, and its count. Every candidate gets the same folds."""
    held_out = out_of_fold(transformed(rows, candidate.transforms), lambda part: scorer(candidate.fit(part)), _FOLDS)
    cases, classes = Cases.of(held_out), len(rows.classes)
    slope, biases = recalibration(cases) if candidate.is_recalibrated else (1.0, 0.0)
    later, normalisers = probabilities_of(slope * cases.points + (biases + cases.log_shares)[:, None])
    own = np.vstack([np.exp(-normalisers), later])[cases.classes, np.arange(len(normalisers))]
    floors = _FLOOR * rows.totals / rows.totals.sum()
    # Akaike's allowance for the recalibration, which has seen these rows.
    optimism = candidate.is_recalibrated * classes / cases.counts.sum()
    return optimism - np.log(own + floors[cases.classes]), cases.counts
