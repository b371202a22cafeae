"""Acceptance limits for a noisy gauge."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from cutwise.contract.arguments import ArrayLike, Fields, Table
from cutwise.contract.models import Range
from cutwise.decision.criteria.base import BaseCriterion
from cutwise.distributions.families.base import Family
from cutwise.library.operation import operation
from cutwise.trades import tolerance as gauging
from cutwise.trades.process_fit import ProcessFamily


@operation(gauging.tolerance)
def tolerance(
    request: gauging.ToleranceRequest | Fields | None = None,
    *,
    process: Family | Fields | None = None,
    readings: ArrayLike | None = None,
    model: ProcessFamily | None = None,
    sample_size: float | None = None,
    specification: Range | Fields | None = None,
    noise_sd: float | None = None,
    actions: Sequence[str] | None = None,
    costs: Table | None = None,
    utilities: Table | None = None,
    abstain_cost: float | None = None,
    criterion: BaseCriterion | Fields | None = None,
    order: Literal["free", "auto"] | list[str] | None = None,
    valid_range: Range | Fields | None = None,
    fallback_action: str | None = None,
    retest_cost: float | None = None,
) -> gauging.Tolerance:
    """Find the best acceptance limits (guard bands), given the `process`, its `specification` and the gauge's noise.

    `readings` of parts by that gauge may stand in for the process.

    Returns:
        The `acceptance` limits and `guard_bands`, the `consumer_risk` and the `producer_risk`. With `retest_cost`,
        also the `retest` of doubtful parts.

    Example:
        >>> answer = cutwise.tolerance(process=cutwise.Normal(mean=0, sd=2), specification={"upper": 4}, noise_sd=1)
        >>> round(answer.acceptance.upper, 6)
        5.0
    """
