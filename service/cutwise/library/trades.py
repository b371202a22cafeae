"""Guard bands for a gauge, and the cut size of a separator."""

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
from cutwise.trades.separation import analyse
from cutwise.trades.separation.result import Separation
from cutwise.trades.separation.trial import Basis, Flows, SpecificSurface, Trial


@operation(gauging.tolerance)
def tolerance(
    request: gauging.ToleranceRequest | Fields | None = None,
    *,
    process: Family | Fields | None = None,
    readings: ArrayLike | None = None,
    model: ProcessFamily | None = None,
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


@operation(analyse.separation)
def separation(
    trial: Trial | Fields | None = None,
    *,
    edges: Sequence[float | None] | None = None,
    basis: Basis = "mass",
    feed: ArrayLike | None = None,
    fines: ArrayLike | None = None,
    coarse: ArrayLike | None = None,
    sizes: ArrayLike | None = None,
    overall_efficiency: float | None = None,
    flows: Flows | Fields | None = None,
    specific_surface: SpecificSurface | Fields | None = None,
) -> Separation:
    """Analyse a separator's trial, from the size distributions of two or three of its streams.

    Returns:
        The `grade_efficiency` curve, the `cut_size`, the `bypass` and the mass `balance`.

    Example:
        >>> streams = {"fines": [60, 30, 10], "coarse": [10, 30, 60]}
        >>> cutwise.separation(edges=[10, 20, 80, 160], overall_efficiency=0.5, **streams).grade_efficiency[1]
        0.5
    """
