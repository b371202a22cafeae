"""Solving a problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from cutwise.contract.arguments import Fields, Label, Table
from cutwise.contract.models import Range
from cutwise.decision import solve as solving
from cutwise.decision.classes import Class
from cutwise.decision.criteria.base import BaseCriterion
from cutwise.decision.multivariate.scores import OwnScore
from cutwise.decision.problem import Problem
from cutwise.decision.segments.segment import Segment
from cutwise.decision.solution import Solution
from cutwise.decision.stakes.model import Stakes
from cutwise.library.operation import operation


@operation(solving.solve)
def solve(
    problem: Problem | Fields | None = None,
    *,
    classes: Sequence[Class | Fields] | None = None,
    segments: Sequence[Segment | Fields] | None = None,
    actions: Sequence[str] | None = None,
    costs: Table | None = None,
    utilities: Table | None = None,
    abstain_cost: float | None = None,
    criterion: BaseCriterion | Fields | None = None,
    order: Literal["free", "auto"] | list[str] | None = None,
    valid_range: Range | Fields | None = None,
    fallback_action: str | None = None,
    features: Sequence[str] | None = None,
    categories: Mapping[str, Sequence[Label]] | None = None,
    grades: Mapping[str, Sequence[Label]] | None = None,
    score: OwnScore | Fields | None = None,
    costs_per_stake: Table | None = None,
    stakes: Stakes | Fields | None = None,
) -> Solution:
    """Find the best thresholds between classes with known distributions, priors and costs.

    Returns:
        The rule (`thresholds`, `regions`), its `error_areas` and its `expected_cost`.

    Example:
        >>> good = cutwise.Class(name="good", distribution=cutwise.Normal(mean=0, sd=1))
        >>> faulty = cutwise.Class(name="faulty", distribution=cutwise.Normal(mean=3, sd=1))
        >>> cutwise.solve(classes=[good, faulty]).thresholds
        [1.5]
    """
