"""Asking a problem's rule what follows from some evidence."""

from __future__ import annotations

from cutwise.contract.arguments import ArrayLike, Fields
from cutwise.decision.analysis import query as querying
from cutwise.decision.analysis.query import Evidence, QueryAnswer
from cutwise.decision.problem import Problem
from cutwise.library.operation import operation


@operation(querying.query)
def query(
    problem: Problem | querying.QueryRequest | Fields,
    evidence: Evidence | Fields | None = None,
    *,
    edges: ArrayLike | None = None,
) -> QueryAnswer:
    """Ask a problem's rule "what if", given evidence on the class, the action, the result or the observation.

    Returns:
        The evidence's `probability`, and the `beliefs` in each class, action and result.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"], model="empirical").problem
        >>> cutwise.query(problem, {"action": "low"}).beliefs.class_
        {'high': 0.0, 'low': 1.0}
    """
