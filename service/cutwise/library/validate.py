"""Testing a rule on new labelled rows."""

from __future__ import annotations

from cutwise.contract.arguments import ArrayLike, Fields, Label, Table
from cutwise.decision.problem import Problem
from cutwise.fitting.evaluation import validate as validating
from cutwise.fitting.evaluation.validation import Validation
from cutwise.library.operation import operation


@operation(validating.validate)
def validate(
    problem: Problem | validating.ValidateRequest | Fields,
    values: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    stakes: ArrayLike | None = None,
    costs_per_stake: Table | None = None,
    positive: Label | None = None,
    level: float = 0.95,
    segments: ArrayLike | None = None,
) -> Validation:
    """Count the errors and the cost of a problem's rule on labelled rows that it was not fitted to.

    Returns:
        The `expected_cost` beside the `baseline_cost` of not measuring, the `error_rate`, `error_areas` and
        `confusion_counts`, with `intervals`. `observed` has the figures in these rows' own mix of classes.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"]).problem
        >>> cutwise.validate(problem, [0, 4, 5, 9], ["low", "low", "low", "high"]).error_rate
        0.25
    """
