"""From a problem with limits to one whose rule keeps them on new cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.rule import Rule
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.multivariate.out_of_fold import least_crowd, out_of_fold, scored, scorer_of
from cutwise.fitting.guarantee.bounds import LimitedRate, Strata
from cutwise.fitting.guarantee.calibration import Calibration
from cutwise.fitting.guarantee.promise import Guarantee, Promise
from cutwise.fitting.guarantee.refusal import too_few_rows
from cutwise.fitting.guarantee.tightening import tightened
from cutwise.fitting.request import FitRequest
from cutwise.fitting.solving.discriminants import SampledEstimate
from cutwise.fitting.solving.estimates import Estimate, Scored
from cutwise.fitting.solving.template import ProblemTemplate


@dataclass(frozen=True)
class Guarantor:
    """Gives a template whose criterion is the guaranteed rule itself, so that no later solve can loosen it."""

    rates: list[LimitedRate]
    estimator: Estimator
    level: float
    stated_priors: bool
    is_order_stated: bool

    @classmethod
    def of(cls, request: FitRequest, template: ProblemTemplate, estimator: Estimator) -> Self | None:
        """None if there is nothing to guarantee."""
        limits = request.criterion.stated_limits(template.payoffs) if request.is_guaranteed else []
        rates = [LimitedRate.of(limit, template.compiled) for limit in limits]
        is_order_stated = isinstance(request.order, list)
        return cls(rates, estimator, request.level, bool(request.priors), is_order_stated) if rates else None

    @np.errstate(all="ignore")
    def order(self, estimate: Estimate, template: ProblemTemplate) -> list[str] | None:
        """The order to hold the rule to. A free rule's shape is kept, unless it is part of the classes' own order."""
        if isinstance(template.terms.order, list):
            return template.terms.order
        if isinstance(estimate, SampledEstimate):
            return None
        # Whether a limit is within the model's reach does not matter, so the order is found without the limits.
        # A grey zone's limits always are, and without them it would have no place.
        unlimited = {} if template.terms.criterion.has_grey_zone else {"criterion": {"type": "expected_utility"}}
        solution = estimate.solve(template.with_terms(**unlimited)).solution
        if not solution.regions:
            raise InputError(
                "With this model, three or more classes in several features have no single score on which to keep a "
                "limit. Use the model auto, remove the limits, or merge the classes into two.",
                "criterion",
            )
        if isinstance(solution.order, list):
            return solution.order
        rule, compiled = Rule.of(solution), template.compile(estimate.conditionals(template))
        own = compiled._replace(order="auto").rule_space("auto").order or []
        return [solution.actions[action] for action in (own if rule.keeps_to(own) else rule.actions)]

    @np.errstate(all="ignore")
    def guaranteed(self, estimate: Estimate, template: ProblemTemplate) -> tuple[ProblemTemplate, Guarantee]:
        """For all the rows. Refuses them if they are too few."""
        if isinstance(estimate, SampledEstimate):
            template, confusion = self._tightened(estimate, template, template.rows)
            return template, self._guarantee(confusion, confusion)
        calibration = self._calibration(estimate, template, template.rows)
        strata = self._strata(calibration.samples)
        if (rule := calibration.rule(self.rates, strata, 1 - self.level)) is None:
            raise too_few_rows(calibration, self.rates, strata, self.level, template.rows, template.terms.criterion)
        modelled = template.compile(calibration.model).confusion(rule)
        whole = template.rows.censoring.kept_whole(rule) if template.rows.censoring else rule
        if (final := calibration.in_sample) and Sample.joined(final).counts.max() > least_crowd(final):
            calibration = replace(calibration, samples=calibration.in_sample)
        return template.held_to(whole), self._guarantee(calibration.shares(rule), modelled)

    def _tightened(
        self, estimate: SampledEstimate, template: ProblemTemplate, rows: Rows
    ) -> tuple[ProblemTemplate, Floats]:
        return tightened(estimate, template, rows, self.rates, self._strata(estimate.held_out.samples), 1 - self.level)

    def _strata(self, samples: Sequence[Sample]) -> Strata:
        return Strata.of(samples, self.rates, self.level, stated_priors=self.stated_priors)

    def _guarantee(self, shares: Floats, modelled: Floats) -> Guarantee:
        """From the rule's confusion table on the rows, and under the model."""
        promises = [
            Promise(limit=each.limit, observed=each.estimate(shares[:, [each.action]])[0]) for each in self.rates
        ]
        is_above = any(each.estimate(modelled[:, [each.action]])[0] > each.limit.max for each in self.rates)
        remark = " The model's own figure is above the limit. The guarantee rests on the rows, not on the model."
        return Guarantee.of(promises, self.level, remark * is_above)

    def repeated(self, estimate: Estimate, template: ProblemTemplate, rows: Rows) -> ProblemTemplate:
        """For a fold or a resample. If its rows are too few, it settles for a lower level, and at last for aiming."""
        if isinstance(estimate, SampledEstimate):
            try:
                return self._tightened(estimate, template, rows)[0]
            except InputError:
                return template
        calibration = self._calibration(estimate, template, rows)
        strata = self._strata(calibration.samples)
        alpha = 1 - self.level
        while (rule := calibration.rule(self.rates, strata, alpha)) is None:
            if (alpha := max(2 * alpha, alpha**0.8)) > 0.5:
                return template
        return template.held_to(rule)

    @np.errstate(all="ignore")
    def _calibration(self, estimate: Estimate, template: ProblemTemplate, rows: Rows) -> Calibration:
        tied: Sequence[Sample] = ()
        if self.estimator.multivariate:
            features, held_out = rows.features or [], estimate.held_out if isinstance(estimate, Scored) else None
            final = scored(rows, scorer_of(estimate, features)).samples
            tied = final if any(each.weights is not None for each in final) else ()
            rows = held_out or out_of_fold(rows, lambda part: scorer_of(self.estimator.fit(part), features))
        losses = template.terms.criterion.limited_losses(template.compiled)
        order = template.compiled.rule_space("auto").order or []
        return Calibration(rows.samples, estimate.conditionals(template), losses, order, self.is_order_stated, tied)
