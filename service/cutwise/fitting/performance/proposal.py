"""A stored problem's terms, fitted to recorded cases."""

from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.labels import Labels
from cutwise.contract.reading import read
from cutwise.decision.criteria import ExpectedUtility, Fixed, purpose_of
from cutwise.decision.predict.batch import Batch
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.terms import Terms
from cutwise.fitting.fit import fit
from cutwise.fitting.performance.history import Cases, codes_of
from cutwise.fitting.performance.priced import terms_by_segment
from cutwise.fitting.request import FitRequest


def decided(rule: Classifier, cases: Cases) -> tuple[Indices, Floats]:
    """Each case's action, and its posteriors by class; NaN for an unusable observation."""
    actions, posteriors, _ = rule.decide(
        read(Batch, {"observations": rule.coding.decoded(cases.observations), **cases.context(rule)})
    )
    assert posteriors is not None
    return actions, np.asarray(posteriors)


def costs_of(rule: Classifier, cases: Cases, actions: Indices) -> Floats:
    """By class and case: what these actions would cost under this rule's payoffs."""
    terms = list((by_segment := terms_by_segment(rule)).values())
    segments = codes_of(cases.segments, [name for name in by_segment if name is not None]) + 1
    costs = -np.array([each.payoffs.utilities for each in terms])[segments, :, actions].T
    rates = rule.payoffs.costs_per_stake
    return np.asarray(costs if rates is None else costs + rates[:, actions] * cases.stakes)


def fitted_rows(rule: Classifier) -> float:
    """How many rows the problem was fitted to; infinite if it was stated."""
    problems = [own.problem for own in rule.segments.values()] or [rule.problem]
    return sum(each.labelled_rows for problem in problems for each in problem.classes) or np.inf


def may_be_guaranteed(rule: Classifier) -> bool:
    """Whether a fit left this rule. Not all its guarantees show in the problem, so any limits are taken to have one."""
    return isinstance(rule.problem.criterion, Fixed) or bool(np.isfinite(fitted_rows(rule)))


def refitted(rule: Classifier, cases: Cases, weights: Floats, *, guarantee: bool) -> Classifier:
    """By the model `auto`. Raises InputError if the cases do not allow it."""
    classes = rule.solution.classes
    rows = {
        "values": rule.coding.decoded(cases.observations),
        "labels": Labels(classes, codes_of(cases.labels, classes)),
        # At a mean of 1 they are taken for survey weights, and not for counts.
        "weights": weights / weights.mean() if np.ptp(weights) else None,
    }
    settings = {
        "classes": classes,
        **rule.coding.fields,
        "guarantee": guarantee,
        "validation": {"folds": 0},
    }
    fitted = fit(read(FitRequest, rows | cases.context(rule) | _terms(rule) | settings))
    payoffs = {each.name: each.own_payoffs for each in rule.problem.segments or ()}
    if not any(payoffs.values()):
        return Classifier(fitted.problem, fitted.solution)
    # A fit takes one table of payoffs for all its segments.
    segments = [each.model_copy(update=payoffs[each.name]) for each in fitted.problem.segments or ()]
    return Classifier(fitted.problem.model_copy(update={"segments": segments}))


def _terms(rule: Classifier) -> dict[str, Any]:
    problem = rule.problem
    terms = {name: getattr(problem, name) for name in (*Terms.model_fields, "costs_per_stake")}
    terms["criterion"] = purpose_of(problem.criterion)
    if problem.limits:
        # The new rows earn a reserve of their own.
        terms["criterion"] = ExpectedUtility(
            limits=[limit.model_copy(update={"reserve": 0.0}) for limit in problem.limits]
        )
    if problem.segments and all(each.own_payoffs for each in problem.segments):
        terms |= problem.segments[0].own_payoffs
    if isinstance(problem.criterion, Fixed) and not problem.criterion.chosen_for:
        terms["order"] = problem.criterion.actions
    if problem.score or problem.is_joint:
        # The order is along a score, which is fitted anew.
        del terms["order"]
    return terms
