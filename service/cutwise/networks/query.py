"""Beliefs in a network, given evidence."""

import math

import numpy as np
from pydantic import ConfigDict, Field

from cutwise.contract.errors import InputError, listed, quoted, within
from cutwise.contract.models import Model, Range
from cutwise.networks.answers import NetworkBeliefs
from cutwise.networks.best_policy import BestPolicy
from cutwise.networks.inference.belief_propagation import slices
from cutwise.networks.inference.evidence import Finding, NodeEvidence
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.network import EXAMPLE, Network


class NetworkQuestion(Model):
    """What is known about one case."""

    evidence: dict[str, Finding | None] = Field(default_factory=dict)
    """By node: a state or, for an observation, a number or `{lower, upper}`. A decision is observed, not imposed."""


class NetworkQuery(NetworkQuestion):
    """A network, and what is known about one case."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"network": EXAMPLE, "evidence": {"verdict": "pass"}}]})

    network: Network
    """The network. Its decisions follow the best policy."""


def query_network(query: NetworkQuery) -> NetworkBeliefs:
    """Find the probability of every node's states, and the expected utility, given the evidence."""
    return beliefs_under(BestPolicy(query.network.graph), query)


def beliefs_under(policy: BestPolicy, question: NetworkQuestion) -> NetworkBeliefs:
    graph = policy.graph
    evidence = NodeEvidence.on(graph, question.evidence)
    _require_first_reading(graph, evidence)
    asked = {node: graph.parents[node] if node in graph.payoffs else [node] for node in graph.order}
    with within("network"):
        log_probability, joints, warnings = policy.posterior(evidence, asked)
    if log_probability == -np.inf:
        raise InputError(
            f"The evidence on {listed(graph.names[node] for node in evidence.states)} is impossible in this "
            "network, where decisions follow the best policy. Remove or change some of it.",
            "evidence",
        )
    for node, state in evidence.states.items():
        joints[node] = (np.arange(graph.sizes[node]) == state).astype(np.float64)
    utilities = {
        graph.names[node]: float((joints[node] * payoffs[slices(graph.parents[node], evidence.states)]).sum())
        for node, payoffs in graph.payoffs.items()
    }
    return NetworkBeliefs(
        probability=None if evidence.has_point else min(math.exp(log_probability), 1.0) if evidence.states else 1.0,
        beliefs={
            name: dict(zip(graph.states[node], (joints[node] / joints[node].sum()).tolist(), strict=True))
            for node, name in enumerate(graph.names)
            if node not in graph.payoffs
        },
        expected_utility=math.fsum(utilities.values()),
        utilities=utilities,
        warnings=warnings,
    )


def _require_first_reading(graph: Graph, evidence: NodeEvidence) -> None:
    """Evidence on a later reading puts a step in the integrand, which the early reading's quadrature would blur."""
    early = graph.early_reading
    if early is None or evidence.states.get(early) == 1 or not isinstance(evidence.readings.get(early, Range()), Range):
        return
    for node in evidence.readings:
        if node != early and graph.children[node]:
            name, first = quoted(graph.names[node]), quoted(graph.names[early])
            raise InputError(
                f"What follows {name} depends on the earlier reading {first}. Give {first} as a number too, or give "
                f"{name} only as 'measured'.",
                *("evidence", graph.names[node]),
            )
