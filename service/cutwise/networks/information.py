"""The value of knowing a chance node before the first decision."""

from collections.abc import Collection, Iterator, Sequence

from cutwise.contract.errors import quoted
from cutwise.networks.graph import Graph
from cutwise.networks.knowledge import Knowledge
from cutwise.networks.plan import Foresight, Outcome, Plan
from cutwise.networks.structure import reachable
from cutwise.networks.summary import Summary
from cutwise.networks.tables import CASES

# Larger tables leave the processor's cache, and splitting the cases also drops the nodes that only others need.
_COMFORTABLE_CELLS = 500_000
# Each case has a column in every node's indicator, so memory grows with their square.
_COMFORTABLE_CASES = 2048
# Gains below this share of the utilities are rounding error.
_NOISE = 1e-13


def unaffected(graph: Graph) -> list[int]:
    """The chance nodes that no decision affects."""
    affected = reachable(graph.decisions[:1], graph.children)
    return [node for node, kind in enumerate(graph.kinds) if kind == "chance" and node not in affected]


def plans(knowledge: Knowledge, nodes: Collection[int]) -> list[Plan]:
    """The plan that gives the policies, then any others that the value of these nodes needs. All fit the limit."""
    graph = knowledge.graph
    news = knowledge.informative().intersection(nodes).difference(knowledge.in_full[0]) if graph.decisions else set()
    cases = [Foresight(node, range(graph.sizes[node])) for node in graph.order if node in news]
    if not cases:
        return [Plan.within_limit(knowledge)]
    together = Plan(knowledge, cases)
    # Where policies show only the nodes that matter, foresight must not make more of them matter.
    if knowledge.is_small and _is_comfortable(together):
        return [together]
    policy_plan = Plan.within_limit(knowledge)
    if not _is_comfortable(together) and (summary := Summary.if_cheaper(graph, nodes, news)):
        summarised = Plan(knowledge, cases, ordinary=False, summary=summary)
        if summarised.axes.fits:
            return [policy_plan, summarised]
    return [policy_plan, *_in_batches(knowledge, together)]


def _is_comfortable(plan: Plan) -> bool:
    axes = plan.axes
    return axes.fits and axes.most_cells <= _COMFORTABLE_CELLS and axes.sizes[CASES] <= _COMFORTABLE_CASES


def _in_batches(knowledge: Knowledge, plan: Plan) -> Iterator[Plan]:
    """The plan, or as many plans for fewer of its cases as keep the tables small."""
    cases, names = plan.foresights, knowledge.graph.names
    if _is_comfortable(plan) or (len(cases) == 1 and plan.axes.fits):
        yield plan
        return
    if len(cases) > 1:
        # Later nodes have more ancestors, so a refusal comes sooner from them.
        halves = [cases[len(cases) // 2 :], cases[: len(cases) // 2]]
    else:
        node, states = cases[0]
        if len(states) == 1:
            plan.axes.check_limit(names, f"The value of knowing {quoted(names[node])}")
        halves = [[Foresight(node, states[: len(states) // 2])], [Foresight(node, states[len(states) // 2 :])]]
    for half in halves:
        yield from _in_batches(knowledge, Plan(knowledge, half, ordinary=False))


def add_gains(gains: dict[int, float], cases: Sequence[Foresight], outcome: Outcome, ordinary: float) -> None:
    """`ordinary` is the expected utility without foresight."""
    results = reversed(list(zip(*outcome, strict=True)))
    for node, states in reversed(cases):
        gain = size = 0.0
        for _, (probability, utility) in zip(states, results, strict=False):
            gain += probability * (utility - ordinary)
            size += probability * abs(utility)
        gains[node] += gain if abs(gain) > _NOISE * size else 0.0
