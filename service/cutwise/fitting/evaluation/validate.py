"""How a rule does on labelled rows that it was not fitted to."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError, within
from cutwise.contract.fields import Level
from cutwise.contract.labels import ClassName, positive_class
from cutwise.contract.models import Model, Range, examples
from cutwise.decision.predict.censored import undecided_notice
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.in_use import cost_in_use
from cutwise.decision.predict.segments import require_none
from cutwise.decision.predict.stakes import payoffs_at_stake
from cutwise.decision.problem import THREE_EVENTS, Problem
from cutwise.decision.solution import Solution
from cutwise.fitting.data.clusters import refuse_beside_clusters
from cutwise.fitting.data.context import ContextualRows
from cutwise.fitting.data.segments import by_segment, only_where_known, unknown_segments
from cutwise.fitting.evaluation.assessment import Assessment, action_counts, clustered_actions
from cutwise.fitting.evaluation.segments import SegmentedAssessment, with_segments_in_money
from cutwise.fitting.evaluation.validation import Validation
from cutwise.fitting.stakes.ledger import Ledger, deciding

# Stands for a censored reading whose stretch has more than one action.
_UNDECIDED = np.finfo(np.float64).max
_EXAMPLE: dict[str, Any] = {
    "values": [1.2, 2.1, 2.8, 3.7, 3.1, 4.8, 5.5, 7.2, 7.4, 8.1, 8.8, 9.3],
    "labels": [*["e1"] * 4, *["e2"] * 4, *["e3"] * 4],
    "positive": "e3",
}


class TestSet(ContextualRows):
    """Labelled rows that the rule was not fitted to."""

    model_config = examples(_EXAMPLE)

    positive: ClassName | None = None
    """The class to detect, for `diagnostics`. Default, of two classes: 1, true or yes, else the rarer one."""
    level: Level = 0.95
    """The confidence level of the intervals."""


class WithProblem(Model):
    problem: Problem
    """The problem whose rule is in use."""


class ValidateRequest(TestSet, WithProblem):
    """A problem, and labelled rows that it was not fitted to."""

    model_config = examples({"problem": THREE_EVENTS, **_EXAMPLE})


def validate(request: ValidateRequest) -> Validation:
    """Count a rule's errors and its cost on labelled rows, with intervals."""
    return validate_with(Classifier.solving(request.problem), request)


def validate_with(classifier: Classifier, test: TestSet) -> Validation:
    """Count the errors and the cost of a rule in use on labelled rows, with intervals."""
    if test.clusters is not None:
        refuse_beside_clusters(test.stakes)
    with within("values"):
        values, _, warnings = classifier.coding.read(test.values)
        if isinstance(values, Censored):
            classifier.require_censoring(values, has_stakes=test.stakes is not None)
    if isinstance(values, Censored):
        undecided = classifier.undecided(values, test.segments)
        warnings, values = [*warnings, undecided_notice(values, undecided)], values.nearest
        values[undecided] = _UNDECIDED if classifier.problem.fallback_action else np.nan
    validation = _validated(classifier, test, values)
    return validation.model_copy(update={"warnings": [*warnings, *validation.warnings]})


def _validated(classifier: Classifier, test: TestSet, values: Floats) -> Validation:
    problem, solution = classifier.problem, classifier.solution
    # With a fallback action, a reading out of range gets it, as it would in use.
    valid_range = None if problem.fallback_action else problem.valid_range
    if classifier.segments and not problem.stakes:
        return _by_segment(classifier, test, values, valid_range)
    context, warnings = test.stakes_as_context(values), []
    if classifier.segments:
        positions = classifier.segment_index.positions(test.segments, len(values))
        values, warnings = only_where_known(values, positions), unknown_segments(test.segments, positions)
        context["segments"] = positions.astype(float)
    else:
        require_none(test.segments)
    payoffs, promised_cost = classifier.payoffs, cost_in_use(classifier)
    if any(each is not None for each in (test.stakes, test.costs_per_stake, problem.costs_per_stake)):
        payoffs = payoffs_at_stake(problem, payoffs, test.stakes, test.costs_per_stake)
        # The solution has made no promise about money that it did not count.
        promised_cost = promised_cost if problem.stakes and test.costs_per_stake is None else math.inf
    rows = test.sorted_into(values, solution.classes, valid_range=valid_range, context=context, clusters=test.clusters)
    actions_at = _or_fallback(deciding(classifier, rows, payoffs), classifier)
    counts = action_counts(rows, actions_at, len(solution.actions))
    _require_some(counts, rows.dropped)
    assessment = Assessment(
        rows,
        counts,
        payoffs,
        classifier.priors,
        problem.criterion,
        positive_class(test.positive, solution.classes),
        test.level,
        ledger=None if test.stakes is None else Ledger.of(rows, actions_at, payoffs),
        clustered=clustered_actions(rows, actions_at),
    )
    validation = assessment.validation(promised_cost, [*rows.warnings, *warnings])
    return with_segments_in_money(validation, assessment, solution)


def _by_segment(classifier: Classifier, test: TestSet, values: Floats, valid_range: Range | None) -> Validation:
    if test.stakes is not None or test.costs_per_stake is not None:
        raise InputError("A rule by segment is counted in money only if it was fitted with stakes. Do that.", "stakes")
    solution, positions = classifier.solution, classifier.segment_index.positions(test.segments, len(values))
    values, context = only_where_known(values, positions), {"segments": positions.astype(float)}
    rows = test.sorted_into(values, solution.classes, valid_range=valid_range, context=context, clusters=test.clusters)
    parts = by_segment(rows, len(classifier.segments))
    rules = [_or_fallback(rule.actions, rule) for rule in classifier.segments.values()]
    counts = np.array([action_counts(*each, len(solution.actions)) for each in zip(parts, rules, strict=True)])
    warnings = [*rows.warnings, *unknown_segments(test.segments, positions)]
    _require_some(counts, rows.dropped)
    terms = classifier.problem.criterion, positive_class(test.positive, solution.classes), test.level
    assessment = SegmentedAssessment.of(classifier.population, parts, counts, *terms)
    return assessment.in_clusters(list(map(clustered_actions, parts, rules))).validation(
        _promised(classifier), warnings
    )


def _promised(classifier: Classifier) -> Solution:
    segments = {name: _promised(own) for name, own in classifier.segments.items()}
    return classifier.solution.model_copy(update={"expected_cost": cost_in_use(classifier), "segments": segments})


def _or_fallback(actions_at: Callable[[Floats], Indices], classifier: Classifier) -> Callable[[Floats], Indices]:
    return lambda x: np.where((x if x.ndim == 1 else x[:, 0]) == _UNDECIDED, classifier.fallback, actions_at(x))


def _require_some(counts: Floats, dropped: int) -> None:
    if not counts.any():
        raise InputError(f"No row is usable ({dropped:,} were left out). Give rows with a value and a label.", "values")
