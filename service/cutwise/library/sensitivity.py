"""Seeing how a rule or a policy moves with its inputs."""

from __future__ import annotations

from collections.abc import Sequence

from cutwise.contract.arguments import Fields
from cutwise.decision.analysis.sensitivity import Sensitivity, Variation
from cutwise.decision.problem import Problem
from cutwise.library.operation import operation
from cutwise.networks.model.network import Network
from cutwise.networks.sensitivity import request as varying


@operation(varying.sensitivity)
def sensitivity(
    problem: Problem | Network | varying.SensitivityRequest | Fields | None = None,
    vary: Sequence[Variation | Fields] | None = None,
    *,
    network: Network | Fields | None = None,
) -> Sensitivity:
    """See how the thresholds and the expected utility move with each prior, payoff or parameter.

    Returns:
        A sweep for each varied number, and the `plateaus` within which a threshold hardly matters. For a network,
        each sweep has the `changes` of its policy.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"]).problem
        >>> answer = cutwise.sensitivity(problem, [{"pointer": "/classes/0/prior", "values": [0.1, 0.9]}])
        >>> [point.thresholds for point in answer.sweeps[0].points]
        [[4.5], [4.5]]
    """
