"""The model `logistic_regression`."""

import numpy as np

from cutwise.contract.errors import InputError
from cutwise.contract.models import Notice
from cutwise.decision.multivariate.discriminants import Forms, Transform
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.multivariate.covariance import CovarianceEstimator
from cutwise.fitting.estimators.multivariate.cross_fitted import estimate_of, held_out_scores, transformed
from cutwise.fitting.estimators.multivariate.logistic_model import EXACT, ROUGH, Cases, LogisticModel
from cutwise.fitting.estimators.multivariate.out_of_fold import scored
from cutwise.fitting.estimators.multivariate.transforms import standardised
from cutwise.fitting.solving.estimates import Estimate

_MOST_COEFFICIENTS = 1000
_SEPARATED = Notice(
    code="separated",
    detail="The features part some or all rows of the classes perfectly, so no weights are the most likely. They were "
    "penalised, as by a standard normal prior on each standardised weight.",
)


class LogisticRegression(Estimator):
    """log P(k | x) / P(first | x) = βₖ·x + bₖ, by maximum likelihood; with a ridge penalty if there is no maximum."""

    multivariate, censored_as = True, "limits"

    def fit(self, rows: Rows) -> Estimate:
        if (count := coefficient_count(rows)) > _MOST_COEFFICIENTS:
            raise InputError(
                f"These classes and features take {count:,} coefficients, and logistic_regression fits at most "
                f"{_MOST_COEFFICIENTS:,}. Drop features, or use auto.",
                "model",
            )
        scatter = CovarianceEstimator(rows)
        if len(rows.classes) == 2 and not rows.detection_limits:
            transforms = [Transform()] * len(scatter.centre)
        else:
            rows = transformed(rows, transforms := standardised(rows, scatter))
        cases = Cases.of(rows)
        model = LogisticModel(cases)
        unpenalised = model.fit(0, EXACT)
        forms = unpenalised or _penalised(model, EXACT)

        def refit(part: Rows) -> Forms:
            model = LogisticModel(Cases.of(part))
            return (unpenalised and model.fit(0, ROUGH, near=unpenalised)) or _penalised(model, ROUGH)

        held_out = held_out_scores(rows, forms, refit)
        if len(rows.classes) > 2:
            forms.offsets -= cases.log_shares
            held_out = scored(held_out, lambda scores: scores - cases.log_shares)
        estimate = estimate_of(transforms, forms, held_out)
        estimate.warnings = [*scatter.warnings, *([] if unpenalised else [_SEPARATED])]
        return estimate


def coefficient_count(rows: Rows) -> int:
    return (len(rows.classes) - 1) * (len(rows.features or ()) + 1)


def ridge_logistic(rows: Rows) -> Forms:
    """Log likelihood ratios, which are the log odds less those before any reading."""
    cases = Cases.of(rows)
    forms = _penalised(LogisticModel(cases), ROUGH)
    return Forms(forms.weights, np.subtract(forms.offsets, cases.log_shares))


def _penalised(model: LogisticModel, tolerance: float) -> Forms:
    forms = model.fit(1, tolerance)
    assert forms is not None
    return forms
