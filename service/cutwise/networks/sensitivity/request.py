"""The sensitivity operation, for a problem or a network."""

from typing import Annotated, Any

from pydantic import Field

from cutwise.contract.models import examples
from cutwise.decision.analysis.sensitivity import MOST_SWEEPS, Sensitivity, Variation, sweep_problem
from cutwise.decision.problem import INSPECTION, Problem
from cutwise.networks.model.network import EXAMPLE
from cutwise.networks.serving.subject import WithSubject

_EXAMPLES: Any = [
    {"problem": INSPECTION, "vary": [{"pointer": "/classes/1/prior", "values": [0.01, 0.05, 0.2]}]},
    {"network": EXAMPLE, "vary": [{"pointer": "/nodes/seal/table/leaking", "values": [0.01, 0.05, 0.2]}]},
]


class SensitivityRequest(WithSubject):
    """A problem or a network, and the numbers in it to vary."""

    model_config = examples(*_EXAMPLES)

    vary: Annotated[list[Variation], Field(max_length=MOST_SWEEPS, fail_fast=True)] | None = None
    """What to vary, one number at a time. Default: every prior and payoff, from a third to three times its weight."""


def sensitivity(request: SensitivityRequest) -> Sensitivity:
    """See how the rule and the expected utility move with each probability, payoff or parameter."""
    if isinstance(subject := request.subject, Problem):
        return sweep_problem(subject, request.vary)
    from cutwise.networks.sensitivity.sweeps import sweep_network

    return sweep_network(subject.graph, request.vary, request.subject_field)
