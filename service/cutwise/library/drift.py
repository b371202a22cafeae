"""Checking a rule against new rows without labels."""

from __future__ import annotations

from cutwise.contract.arguments import ArrayLike, Fields
from cutwise.decision.problem import Problem
from cutwise.fitting.drift import detect
from cutwise.library.operation import operation


@operation(detect.drift)
def drift(
    problem: Problem | detect.DriftRequest | Fields,
    observations: ArrayLike | None = None,
    *,
    segments: ArrayLike | None = None,
    level: float = 0.95,
) -> detect.Drift:
    """Estimate today's priors from unlabelled observations, and price keeping the old rule.

    Returns:
        The `priors`, the `solution` under them, the old rule's `regret`, and the classes' `goodness_of_fit`.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"], model="empirical").problem
        >>> round(cutwise.drift(problem, [1, 2, 2, 8]).priors["low"], 2)
        0.75
    """
