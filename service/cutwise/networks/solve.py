"""The best policies of a network."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from cutwise.contract import limits
from cutwise.contract.errors import InputError, listed, quoted
from cutwise.contract.models import Notice
from cutwise.networks import value_of_information as information
from cutwise.networks.answers import NetworkSolution
from cutwise.networks.continuous.early_policies import policies_on_reading
from cutwise.networks.continuous.early_reading import EarlyReading
from cutwise.networks.model.cells import cell_count
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.model.network import Network
from cutwise.networks.model.strategic_form import strategic_form
from cutwise.networks.policies import policies_of
from cutwise.networks.strategies import policies_from
from cutwise.networks.variable_elimination import Elimination


def solve_network(network: Network) -> NetworkSolution:
    """Find each decision's best action or cutoffs in every context, and what knowing more would be worth."""
    graph = network.graph
    _require_policies_within_limit(graph)
    with strategic_form(graph, graph.strategic_from) as solved:
        answer = _solve(solved, graph)
    if graph.strategic_from is not None:
        answer["policies"] |= policies_from(graph, graph.strategic_from)
    return NetworkSolution(**answer)


def _solve(graph: Graph, stated: Graph) -> dict[str, Any]:
    """`graph` is the stated network or its strategic form."""
    gains = dict.fromkeys(information.unaffected(graph), 0.0)
    if graph.early_reading is None:
        info = InformationSets(graph)
        plan, extra_plans, out_of_reach = information.plans(info, gains)
        results = plan.run()
        _, utility = results[0]
        policies = policies_of(plan, info)
        information.add_gains(gains, plan, results, utility)
        while extra_plans:
            extra = extra_plans.pop()
            information.add_gains(gains, extra, extra.run(), utility)
    else:
        integrated = EarlyReading(graph, graph.early_reading).integrate(to_list=True)
        info, plan, utility, _ = integrated
        policies = policies_on_reading(graph, graph.early_reading, integrated)
        # Foresight moves the early reading's cutoffs, so each case needs a quadrature of its own.
        informed_variants = information.informed_variants(graph, info, gains)
        gains |= (valued := information.differences(informed_variants, utility))
        out_of_reach = [node for node in informed_variants if node not in valued]
    measured = information.measurements(stated)
    blind = {node: stated.without(node) for node in measured if information.is_used(stated, node, policies)}
    losses = {node: 0.0 for node in measured if node not in blind} | information.differences(blind, utility)
    out_of_reach += [node for node in blind if node not in losses]
    return {
        "expected_utility": utility,
        "policies": policies,
        "value_of_information": {
            graph.names[node]: max(gain, 0.0) for node, gain in gains.items() if node not in out_of_reach
        },
        "value_of_observation": {graph.names[node]: losses[node] for node in sorted(losses)},
        "warnings": [*_omissions(info, plan, policies, out_of_reach), *plan.warnings()],
    }


def _require_policies_within_limit(graph: Graph) -> None:
    """A policy is its decision's table, nested by the parents as any node's is."""
    for decision in graph.decisions:
        parents = [node for node in graph.parents[decision] if node not in graph.sources]
        if (cells := cell_count([graph.sizes[node] for node in parents])) > limits.TABLE_CELLS.value:
            raise InputError(
                f"The policy of {quoted(graph.names[decision])} is a table over its parents, "
                f"{listed(graph.names[node] for node in parents)}. Remove those that it need not know. "
                f"{limits.TABLE_CELLS.refusal(cells)}",
                *("nodes", decision, "parents"),
            )


def _omissions(
    info: InformationSets, plan: Elimination, policies: dict[str, list[Any]], unvalued: list[int]
) -> Iterator[Notice]:
    graph = info.graph
    if not plan.in_full and any(
        graph.names[node] not in policies[graph.names[decision]][0]["given"]
        for decision in graph.decisions
        for node in islice(info.time, info.time[decision])
        if node != graph.tabulated
    ):
        yield Notice(
            code="contexts_merged",
            detail="Policies are listed by what they depend on: `given` leaves out known nodes that cannot change "
            "the action. An entry holds whatever their states are.",
        )
    if unvalued:
        names = listed(info.graph.names[node] for node in unvalued)
        yield Notice(
            code="information_not_valued",
            detail=f"The value of knowing {names} is left out: it needs tables that are too large or too many. "
            f"Raise {limits.TABLE_CELLS.setting} to get it.",
        )
