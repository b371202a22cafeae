"""Beliefs in a network, given evidence."""

import math

import numpy as np
from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed, quoted, unknown, within
from cutwise.contract.fields import Flag
from cutwise.contract.models import Model, Range, examples
from cutwise.networks.answers import NetworkBeliefs
from cutwise.networks.best_policy import Asked, BestPolicy
from cutwise.networks.inference.belief_propagation import slices
from cutwise.networks.inference.evidence import Finding, NodeEvidence
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.network import EXAMPLE, Network
from cutwise.networks.model.structure import reachable


class NetworkQuestion(Model):
    """What is known about one case."""

    evidence: dict[str, Finding | None] = Field(default_factory=dict)
    """By node: a state or, for an observation, a number or `{lower, upper}`. A decision is observed, not imposed."""
    imposed: dict[str, str] = Field(default_factory=dict)
    """By decision: an action that is taken whatever the policy says. The other decisions keep their policies."""
    compare_actions: Flag = False
    """Whether to give `action_utilities`, which takes one more propagation for each decision."""


class NetworkQuery(NetworkQuestion):
    """A network, and what is known about one case."""

    model_config = examples({"network": EXAMPLE, "evidence": {"verdict": "pass"}})

    network: Network
    """The network. Its decisions follow the best policy."""


def query_network(query: NetworkQuery) -> NetworkBeliefs:
    """Find the probability of every node's states, and the expected utility, given the evidence."""
    return beliefs_under(BestPolicy(query.network.graph), query)


def beliefs_under(policy: BestPolicy, question: NetworkQuestion) -> NetworkBeliefs:
    graph = policy.graph
    evidence = NodeEvidence.on(graph, question.evidence)
    _require_first_reading(graph, evidence)
    imposed = _imposed(graph, question.imposed, evidence)
    compared = _open_decisions(graph, evidence, imposed) if question.compare_actions else []
    observed, evidence = evidence.states, evidence._replace(states=evidence.states | imposed)
    everything = {node: graph.parents[node] if node in graph.payoffs else [node] for node in graph.order}
    asked = [Asked(everything, imposed), *(_about_actions(graph, decision, imposed) for decision in compared)]
    with within("network"):
        (log_probability, joints, warnings), *by_action = policy.posteriors(evidence, asked)
    if log_probability == -np.inf:
        raise InputError(
            f"The evidence on {listed(graph.names[node] for node in observed)} is impossible in this "
            "network, where decisions follow the best policy. Remove or change some of it.",
            "evidence",
        )
    for node, state in evidence.states.items():
        joints[node] = (np.arange(graph.sizes[node]) == state).astype(np.float64)
    utilities = {
        graph.names[node]: float((joints[node] * payoffs[slices(graph.parents[node], evidence.states)]).sum())
        for node, payoffs in graph.payoffs.items()
    }
    action_utilities = {
        graph.names[decision]: _action_utilities(graph, decision, evidence, posterior.joints)
        for decision, posterior in zip(compared, by_action, strict=True)
    }
    return NetworkBeliefs(
        probability=None if evidence.has_point else min(math.exp(log_probability), 1.0) if observed else 1.0,
        beliefs={
            name: dict(zip(graph.states[node], (joints[node] / joints[node].sum()).tolist(), strict=True))
            for node, name in enumerate(graph.names)
            if node not in graph.payoffs
        },
        expected_utility=math.fsum(utilities.values()),
        utilities=utilities,
        action_utilities=action_utilities if question.compare_actions else None,
        warnings=warnings,
    )


def _imposed(graph: Graph, actions: dict[str, str], evidence: NodeEvidence) -> dict[int, int]:
    decisions = {graph.names[node]: node for node in graph.decisions}
    for name, action in actions.items():
        if (node := decisions.get(name)) is None:
            fault = unknown("decision", name, decisions)
        elif action not in graph.states[node]:
            fault = unknown(f"action of {quoted(name)}:", action, graph.states[node])
        elif node in evidence.states:
            fault = f"{quoted(name)} is both observed and imposed. Remove one of the two."
        elif node in _bound_to_later(graph):
            fault = (
                f"{quoted(name)} is solved together with the decisions after it, so its action cannot be imposed. "
                "Remove its other actions from the network instead."
            )
        else:
            continue
        raise InputError(fault, "imposed", name)
    return {decisions[name]: graph.states[decisions[name]].index(action) for name, action in actions.items()}


def _bound_to_later(graph: Graph) -> list[int]:
    """A strategy says what follows its own first action, and not what would follow another."""
    return [] if graph.strategic_from is None else graph.decisions[graph.decisions.index(graph.strategic_from) : -1]


def _open_decisions(graph: Graph, evidence: NodeEvidence, imposed: dict[int, int]) -> list[int]:
    """Evidence on what a decision brings about would favour the actions that bring it about."""
    closed = reachable(evidence.states, graph.parents).union(imposed, _bound_to_later(graph))
    return [node for node in graph.decisions if node not in closed]


def _about_actions(graph: Graph, decision: int, imposed: dict[int, int]) -> Asked:
    """Each utility node's parents, and last the decision."""
    others = {node: [parent for parent in graph.parents[node] if parent != decision] for node in graph.payoffs}
    return Asked(
        {decision: [decision]} | {node: [*own, decision] for node, own in others.items()}, [*imposed, decision]
    )


def _action_utilities(
    graph: Graph, decision: int, evidence: NodeEvidence, joints: dict[int, Floats]
) -> dict[str, float]:
    """E[utility | evidence, do(action)] for each action."""
    totals = np.zeros(graph.sizes[decision])
    for node, payoffs in graph.payoffs.items():
        unknowns = [parent for parent in graph.parents[node] if parent not in evidence.states]
        table = np.asarray(payoffs[slices(graph.parents[node], evidence.states)])
        table = np.moveaxis(table, unknowns.index(decision), -1) if decision in unknowns else table[..., None]
        totals += (joints[node] * table).reshape(-1, len(totals)).sum(0)
    return dict(zip(graph.states[decision], (totals / joints[decision]).tolist(), strict=True))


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
