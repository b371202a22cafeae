"""The model `logistic_regression`."""

from dataclasses import dataclass

import numpy as np

from cutwise.contract.errors import InputError
from cutwise.contract.models import Notice
from cutwise.decision.multivariate.discriminants import Forms, Transform
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.multivariate.covariance import CovarianceEstimator
from cutwise.fitting.estimators.multivariate.cross_fitted import doubtful_rows, estimate_of, held_out_scores
from cutwise.fitting.estimators.multivariate.folds import Folds
from cutwise.fitting.estimators.multivariate.logistic_model import EXACT, ROUGH, Cases, LogisticModel
from cutwise.fitting.estimators.multivariate.strays import STRAYS, without_strays
from cutwise.fitting.estimators.multivariate.transforms import standardised
from cutwise.fitting.solving.estimates import Estimate

_MOST_COEFFICIENTS = 1000
_DOUBTFUL_ROWS_PER_COEFFICIENT = 4
_SEPARATED = Notice(
    code="separated",
    detail="The features part some or all rows of the classes perfectly, so no weights are the most likely. They were "
    "penalised, as by a standard normal prior on each standardised weight.",
)


@dataclass(frozen=True)
class LogisticRegression(Estimator):
    """log P(k | x) / P(first | x) = βₖ·x + bₖ, by maximum likelihood; with a ridge penalty if there is no maximum."""

    multivariate, censored_as = True, "limits"

    positive: str | None = None
    """Of two classes, the one whose log odds the score is."""

    def fit(self, rows: Rows) -> Estimate:
        if (count := coefficient_count(rows)) > _MOST_COEFFICIENTS:
            raise InputError(
                f"These classes and features take {count:,} coefficients, and logistic_regression fits at most "
                f"{_MOST_COEFFICIENTS:,}. Drop features, or use auto.",
                "model",
            )
        scatter = CovarianceEstimator(rows)
        is_plane = len(rows.classes) == 2 and not rows.detection_limits
        transforms = [Transform()] * len(scatter.centre) if is_plane else standardised(rows, scatter)
        whole = Folds.single(rows, None if is_plane else transforms)
        cases = whole.cases
        fitted, unpenalised, notices = most_likely(cases)
        sign = -1 if [self.positive] == rows.classes[:-1] else 1
        forms = _signed(fitted, sign)

        def refit(folds: Folds) -> list[Forms]:
            model = LogisticModel(without_strays(folds.cases) if STRAYS in notices else folds.cases, folds.is_training)
            return [_signed(each, sign) for each in model.near(unpenalised)]

        held_out = held_out_scores(whole, transforms, forms, refit)
        if len(rows.classes) > 2:
            forms.offsets -= cases.log_shares
            held_out = held_out.changed(lambda scores: scores - cases.log_shares)
        # Near separation, the folds' scores differ so much in scale that one's cutoff does not suit another.
        is_steady = sum(map(doubtful_rows, held_out.unseen.samples)) >= _DOUBTFUL_ROWS_PER_COEFFICIENT * count
        estimate = estimate_of(transforms, forms, rows, held_out, refit if is_steady else None)
        estimate.warnings = [*scatter.warnings, *notices]
        return estimate


def most_likely(cases: Cases) -> tuple[Forms, Forms | None, list[Notice]]:
    """The log odds, the same again if they needed no penalty, and warnings."""
    model = LogisticModel(believed := without_strays(cases))
    unpenalised = model.most_likely(EXACT)
    notices = [STRAYS] * (believed is not cases) + [_SEPARATED] * (unpenalised is None)
    return unpenalised or model.penalised(EXACT)[0], unpenalised, notices


def _signed(forms: Forms, sign: int) -> Forms:
    return Forms(sign * forms.weights, sign * forms.offsets)


def coefficient_count(rows: Rows) -> int:
    return (len(rows.classes) - 1) * (len(rows.features or ()) + 1)


def ridge_logistic(folds: Folds) -> list[Forms]:
    """Log likelihood ratios, which are the log odds less those before any reading."""
    totals = folds.sizes * Cases.factors(folds.rows)
    fits = LogisticModel(folds.cases, folds.is_training).penalised(ROUGH)
    log_shares = np.log(totals[:, 1:] / totals[:, :1])
    return [Forms(fit.weights, fit.offsets - own) for fit, own in zip(fits, log_shares, strict=True)]
