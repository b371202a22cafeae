"""Classifying with a problem's rule or a network's policy."""

from __future__ import annotations

from collections.abc import Sequence

from cutwise.contract.arguments import ArrayLike, Fields, Table
from cutwise.decision.predict.batch import Classification
from cutwise.decision.problem import Problem
from cutwise.library.operation import operation
from cutwise.networks.model.network import Network
from cutwise.networks.serving import classify as classifying


@operation(classifying.classify)
def classify(
    problem: Problem | Network | classifying.ClassifyRequest | Fields | None = None,
    observations: ArrayLike | Sequence[Fields | None] | None = None,
    *,
    network: Network | Fields | None = None,
    include_posteriors: bool = True,
    stakes: ArrayLike | None = None,
    costs_per_stake: Table | None = None,
    segments: ArrayLike | None = None,
) -> Classification:
    """Solve a problem or a network and give each observation its action. To do so repeatedly, use a `Classifier`.

    Returns:
        The `actions` by name, each class's `posteriors`, and the positions of `outliers`. A network gives
        each case's next one of its `decisions`, and no posteriors.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"]).problem
        >>> cutwise.classify(problem, [3, 6, None]).actions
        ['low', 'high', None]
    """
