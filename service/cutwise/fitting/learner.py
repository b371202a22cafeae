"""The pipeline from rows to a rule, run once for the answer and again for each fold and resample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, InvalidModelError, listed, unknown
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.contract.labels import matching, positive_class
from cutwise.contract.shares import normalised, require_shares
from cutwise.decision.positive import default_positive
from cutwise.decision.rule import Rule
from cutwise.decision.terms import Terms
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.splits import DEFAULT_FOLDS, Partition
from cutwise.fitting.estimators.base import Estimator, are_plenty
from cutwise.fitting.guarantee.guarantor import Guarantor
from cutwise.fitting.reading import estimator_of, rows_of
from cutwise.fitting.request import FitRequest
from cutwise.fitting.solving.estimates import Estimate, Refit
from cutwise.fitting.solving.template import ProblemTemplate, Solved
from cutwise.fitting.stakes.estimator import WithStakes


@dataclass(frozen=True)
class Learner:
    request: FitRequest
    rows: Rows
    estimator: Estimator
    template: ProblemTemplate
    guarantor: Guarantor | None
    fitted: Estimate | None = None
    """Of all the rows, once they are fitted."""

    @classmethod
    def of(cls, request: FitRequest, rows: Rows | None = None) -> Self:
        """Refuses a request whose terms do not fit its rows, before any work. `rows` replace its own."""
        rows = rows or rows_of(request)
        for sample in () if request.is_multivariate else rows.without_context().samples:
            if abs(largest := max(sample.values[[0, -1]], key=abs)) > LARGEST_AMOUNT:
                detail = f"The value {largest:g} is beyond {LARGEST_AMOUNT:g}. Remove or rescale it."
                raise InputError(detail, "values")
        terms = Terms.model_construct(**{name: getattr(request, name) for name in Terms.model_fields})
        terms.payoffs(rows.classes)
        terms.check_segments(request.segment_names)
        request = request.model_copy(update={"positive": positive_class(request.positive, rows.classes)})
        template = ProblemTemplate(
            rows.ranked(), _priors(request.priors, rows), terms, costs_per_stake=request.costs_per_stake
        )
        detected = request.positive or default_positive(rows.classes, template.priors, request.criterion)
        estimator = estimator_of(request.model_copy(update={"positive": detected}), rows.classes)
        if estimator.multivariate and len(rows.classes) == 2:
            template = _along_the_score(template, getattr(estimator, "positive", rows.classes[1]))
        if request.stakes is not None:
            estimator = WithStakes(estimator, request.segment_names)
        guarantor = (
            None if request.segment_names and request.stakes is None else Guarantor.of(request, template, estimator)
        )
        return cls(request, rows, estimator, template, guarantor)

    def fit(self) -> tuple[Estimate, Solved, Self]:
        """Fit to all the rows. The learner that it returns, for folds and resamples, keeps this fit's order."""
        # A guarantee needs rows that had no say in the model.
        settles = not self.guarantor and are_plenty(self.rows)
        return (self._settled() if settles else self)._fit()

    @np.errstate(all="ignore")
    def _settled(self) -> Self:
        return replace(self, estimator=self.estimator.settled(self.rows))

    def _fit(self) -> tuple[Estimate, Solved, Self]:
        estimate = self.estimate(self.rows)
        template = self.template.with_terms(**({} if self.request.states_terms else estimate.default_terms))
        if self.guarantor:
            template = template.with_terms(order=self.guarantor.order(estimate, template))
            guaranteed, promised = self.guarantor.guaranteed(estimate, template)
            problem, solution, notices = estimate.solve(guaranteed)
            estimate = replace(estimate, reports=estimate.reports | {"guarantee": promised})
        else:
            problem, solution, notices = estimate.solve(template)
            if solution.regions and template.terms.criterion.type != "fixed":
                template = template.with_terms(order=solution.order)
        warnings = [*estimate.warnings, *self.estimator.check(self.rows, problem), *notices]
        if self.rows.censoring:
            warnings += self.rows.censoring.undecided(Rule.of(solution))
        return estimate, Solved(problem, solution, warnings), replace(self, template=template, fitted=estimate)

    def refits(self, partitions: Sequence[Partition]) -> Iterator[Refit]:
        """The rule for each split's training rows."""
        # Only folds that keep most of the rows lie near the fit to them all.
        is_near = not self.guarantor and partitions[0].tested >= DEFAULT_FOLDS
        derived = self.fitted.in_folds(partitions, self.template) if self.fitted and is_near else None
        return derived or (self.refit(training) for each in partitions for training, _ in each)

    def refit(self, rows: Rows) -> Refit:
        estimate = self.estimate(rows)
        return estimate.refit(
            self.guarantor.repeated(estimate, self.template, rows.ranked()) if self.guarantor else self.template
        )

    @np.errstate(all="ignore")
    def estimate(self, rows: Rows) -> Estimate:
        try:
            return self.estimator.fit(rows)
        except InvalidModelError as error:
            detail = error.faults[0].detail
            raise InputError(f"These rows give no usable {self.request.model_name} model. {detail}", "values") from None


def _along_the_score(template: ProblemTemplate, higher: str) -> ProblemTemplate:
    """A stated order may start at either end, since the user cannot know which way a fitted score will point."""
    order, payoffs = template.terms.order, template.payoffs
    if not isinstance(order, list):
        return template
    last = payoffs.actions[payoffs.right[payoffs.classes.index(higher)]]
    first = payoffs.actions[payoffs.right[1 - payoffs.classes.index(higher)]]
    is_reversed = [action for action in order if action in (first, last)] == [last, first]
    return template.with_terms(order=order[::-1]) if is_reversed else template


def _priors(stated: dict[str, float] | None, rows: Rows) -> Floats:
    if not stated:
        return rows.totals / float(rows.totals.sum())
    by_class = {}
    for name, prior in stated.items():
        if (own := matching(name, rows.classes)) is None or own in by_class:
            raise InputError(unknown("class", name, rows.classes), "priors", name)
        by_class[own] = prior
    if gaps := [name for name in rows.classes if name not in by_class]:
        raise InputError(f"{listed(gaps)} has no prior. Give one for every class, or none at all.", "priors")
    shares = [by_class[name] for name in rows.classes]
    require_shares(shares, "The priors", ("priors",))
    return normalised(shares)
