"""The model `auto` for several features: of a few scores, the one that predicts held-out rows best."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.models import Notice
from cutwise.decision.multivariate.discriminants import Forms, Transform
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.multivariate.covariance import CovarianceEstimator
from cutwise.fitting.estimators.multivariate.cross_fitted import HeldOut, estimate_of, held_out_scores
from cutwise.fitting.estimators.multivariate.folds import Folds, FormsFitter
from cutwise.fitting.estimators.multivariate.logistic import coefficient_count, ridge_logistic
from cutwise.fitting.estimators.multivariate.logistic_model import Cases, probabilities_of, recalibration
from cutwise.fitting.estimators.multivariate.out_of_fold import inner_parts
from cutwise.fitting.estimators.multivariate.regularised import regularised_discriminants
from cutwise.fitting.estimators.multivariate.transforms import Shapes, standardised
from cutwise.fitting.solving.estimates import Estimate

_ROWS_PER_CLASS_TRIED, _FOLDS = 3000, 5
MOST_LOGISTIC_COEFFICIENTS, _MOST_MATRIX_CELLS = 100, 30_000
_ROWS_PER_FEATURE_UNSHRUNK = 2
# Added to a probability, in units of its class's share, so that one wild row cannot settle the choice.
_FLOOR = 0.02
_CELLS_PER_BATCH = 2**14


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
        folds = Folds.of(tried, inner_parts(tried, _FOLDS))
        losses = _held_out_losses(candidates, folds)
        counts, gains = folds.cases.counts, losses[0] - losses
        totals = gains @ counts
        errors = np.sqrt((gains - totals[:, None] / counts.sum()) ** 2 @ counts)
        return candidates[int(np.argmax(np.where(totals > errors, totals, 0)))]

    @staticmethod
    def fitted(candidate: Candidate, rows: Rows) -> Estimate:
        whole = Folds.single(rows, candidate.transforms)
        [forms] = candidate.fit(whole)
        if candidate.is_given:
            held_out = HeldOut.alike(whole.as_rows(whole.scores([forms])))
        else:
            held_out = held_out_scores(whole, candidate.transforms, forms, candidate.fit)
        if candidate.is_recalibrated and len(rows.classes) > 2:
            cases = Cases.of(held_out.unseen)
            slope, biases = map(np.ravel, recalibration(cases.points[None], cases))
            matrices = None if forms.matrices is None else slope * forms.matrices
            forms = Forms(slope * forms.weights, slope * forms.offsets + biases, matrices)
            held_out = held_out.changed(lambda scores: slope * scores + biases)
        return estimate_of(candidate.transforms, forms, rows, held_out, None if candidate.is_given else candidate.fit)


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
        shrinkages = [False] * int(rows_per_feature > _ROWS_PER_FEATURE_UNSHRUNK) + [True] * int(rows_per_feature < 50)
        for transforms in plain, robust:
            for shrinks in shrinkages[:: 1 if rows_per_feature > 10 else -1]:
                yield Candidate(transforms, partial(regularised_discriminants, shrinks=shrinks))
            if coefficient_count(rows) <= MOST_LOGISTIC_COEFFICIENTS:
                yield Candidate(transforms, ridge_logistic)
        if len(rows.classes) * width**2 <= _MOST_MATRIX_CELLS:
            for transforms in shapes.bounded(), robust:
                for shrinks in shrinkages:
                    yield Candidate(transforms, partial(regularised_discriminants, shrinks=shrinks, quadratic=True))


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


def _held_out_losses(candidates: list[Candidate], folds: Folds) -> Floats:
    """The log loss, by candidate and case."""
    # Candidates with the same transforms share their moments.
    distinct = {id(each.transforms): each.transforms for each in candidates}
    views = {key: folds.transformed(transforms) for key, transforms in distinct.items()}
    cases, losses = folds.cases, []
    size = _CELLS_PER_BATCH // (len(cases.counts) * len(cases.log_shares)) + 1
    for start in range(0, len(candidates), size):
        batch = candidates[start : start + size]
        scores = np.array([(view := views[id(each.transforms)]).scores(each.fit(view)) for each in batch])
        losses.append(_log_losses(scores, np.array([each.is_recalibrated for each in batch]), folds))
    return np.concatenate(losses)


def _log_losses(scores: Floats, is_recalibrated: Mask, folds: Folds) -> Floats:
    cases, totals = folds.cases, folds.rows.totals
    slopes, biases = recalibration(scores, cases)
    log_odds = np.where(is_recalibrated[:, None, None], slopes * scores + biases, scores) + cases.log_shares[:, None]
    own = np.exp((log_odds * (cases.hits() > 0)).sum(axis=1) - probabilities_of(log_odds)[1])
    # Akaike's allowance for the recalibration, which has seen these rows.
    optimism = is_recalibrated[:, None] * len(totals) / cases.counts.sum()
    return np.asarray(optimism - np.log(own + (_FLOOR * totals / totals.sum()).take(cases.classes)))
