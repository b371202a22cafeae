"""Separator trials."""

from __future__ import annotations

from collections.abc import Sequence

from cutwise.contract.arguments import ArrayLike, Fields
from cutwise.library.operation import operation
from cutwise.trades.separation import analyse
from cutwise.trades.separation.result import Separation
from cutwise.trades.separation.trial import Basis, Flows, SpecificSurface, Trial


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
