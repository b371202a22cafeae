"""The best policies of a network."""

from cutwise.contract.models import Notice
from cutwise.contract.operation import operation
from cutwise.networks import information
from cutwise.networks.answers import NetworkSolution, PolicyEntry
from cutwise.networks.contexts import contexts_met
from cutwise.networks.knowledge import Knowledge
from cutwise.networks.network import Network
from cutwise.networks.policies import policy_entries


@operation(Network, "nodes")
def solve_network(network: Network) -> NetworkSolution:
    """Find each decision's best action or cutoffs in every context, and what knowing more would be worth."""
    graph = network.graph
    knowledge = Knowledge(graph)
    gains = dict.fromkeys(information.unaffected(graph), 0.0)
    plan, *extra_plans = information.plans(knowledge, gains)
    outcome = plan.run()
    utility = outcome.utilities[0]
    policies = {
        graph.names[contexts.step.decision]: policy_entries(graph, contexts)
        for contexts in contexts_met(plan, knowledge)
    }
    information.add_gains(gains, plan.foresights, outcome, utility)
    while extra_plans:
        extra = extra_plans.pop()
        information.add_gains(gains, extra.foresights, extra.run(), utility)
    return NetworkSolution(
        expected_utility=utility,
        policies=policies,
        value_of_information={graph.names[node]: max(gain, 0.0) for node, gain in gains.items()},
        warnings=_merged(knowledge, policies) + plan.warnings(),
    )


def _merged(knowledge: Knowledge, policies: dict[str, list[PolicyEntry]]) -> list[Notice]:
    times = map(knowledge.events.index, knowledge.graph.decisions)
    if knowledge.is_small or [len(entries[0].given) for entries in policies.values()] == list(times):
        return []
    detail = (
        "There are too many contexts to list one by one, so `given` leaves out known nodes that cannot change the "
        "action. An entry holds whatever their states are."
    )
    return [Notice(code="contexts_merged", detail=detail)]
