"""The model `logistic_regression` for one feature, whose cutoffs are in the reading's own units."""

from dataclasses import dataclass

import numpy as np

from cutwise.contract.models import Notice
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.multivariate.scores import LinearScore
from cutwise.decision.problem import Problem
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.multivariate.logistic import most_likely
from cutwise.fitting.estimators.multivariate.logistic_model import Cases, probabilities_of
from cutwise.fitting.estimators.per_class import poor_fits
from cutwise.fitting.estimators.smoothing import points_of
from cutwise.fitting.solving.estimates import Densities, Refit, as_distributions
from cutwise.fitting.solving.template import ProblemTemplate


@dataclass(frozen=True)
class LogisticCurve(Estimator):
    """p(x | k) ∝ n(x) P(k | x), as for `auto`, with log odds that are linear in x."""

    positive: str | None = None

    def fit(self, rows: Rows) -> Densities:
        cases = Cases.of(rows.holding(own.with_values(own.values[:, None]) for own in rows.samples))
        (forms, _, notices), observed = most_likely(cases), points_of(rows.samples)
        later, normalisers = probabilities_of(forms.at(observed.values[None]))
        masses = np.vstack([np.exp(-normalisers), later]) * (Cases.factors(rows) @ observed.counts)
        sign, names = (-1, rows.classes[:1]) if [self.positive] == rows.classes[:-1] else (1, rows.classes[1:])
        lines = zip(names, (sign * forms.weights + 0.0).tolist(), (sign * forms.offsets + 0.0).tolist(), strict=True)
        return _Curve(
            as_distributions(SampleConditionals(observed.values, masses)),
            warnings=notices,
            reports={"log_odds": {name: LinearScore(weights=slope, offset=offset) for name, slope, offset in lines}},
        )

    def check(self, rows: Rows, problem: Problem) -> list[Notice]:
        return list(poor_fits("logistic_regression", rows, problem))


class _Curve(Densities):
    def refit(self, template: ProblemTemplate) -> Refit:
        """With its line, for the bootstrap."""
        first, *_ = self.reports["log_odds"].values()
        return super().refit(template)._replace(score=first)
