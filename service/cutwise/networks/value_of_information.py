"""The expected value of perfect information (EVPI) on a chance node X, revealed before the first decision.

EVPI(X) = sum_x P(x) (MEU given x - MEU), where MEU is the maximum expected utility.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from cutwise.contract import limits
from cutwise.contract.errors import InputError
from cutwise.networks.continuous.early_reading import expected_utility
from cutwise.networks.inference.belief_propagation import BoundaryMarginals
from cutwise.networks.inference.potentials import CASES
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.model.strategic_form import strategic_form
from cutwise.networks.model.structure import reachable
from cutwise.networks.variable_elimination import Elimination, PerfectInformation

# Larger tables leave the processor's cache, and splitting the cases also drops the nodes that only others need.
_CELLS_PER_PASS = 500_000
# Each case has a column in every node's indicator, so memory grows with their square.
_CASES_PER_PASS = 2048
# Once batches have cost as much as this many of the largest tables, the nodes that are left go without a value.
_MOST_TABLES = 100
# Planning one step takes as long as filling this many cells.
_CELLS_PER_STEP = 20_000
# So many networks are solved afresh for one kind of value.
_MOST_VARIANTS = 100
# Gains below this share of the utilities are rounding error.
_NOISE = 1e-13


def unaffected(graph: Graph) -> list[int]:
    """The chance nodes that no decision affects."""
    affected = reachable(graph.decisions[:1], graph.children)
    return [node for node, kind in enumerate(graph.kinds) if kind == "chance" and node not in affected]


def plans(info: InformationSets, nodes: Collection[int]) -> tuple[Elimination, list[Elimination], list[int]]:
    """The plan for the policies, any further plans for these nodes' EVPI, and the nodes that exceed the limits."""
    graph = info.graph
    informative = _informative(info, nodes)
    cases = [PerfectInformation(node, range(graph.sizes[node])) for node in graph.order if node in informative]
    if not cases:
        return Elimination.for_listing(info), [], []
    # In a small network one pass serves both purposes.
    together = Elimination(info, cases, baseline=info.is_small)
    if info.is_small and _fits_one_pass(together):
        return together, [], []
    policy_plan = Elimination.for_listing(info)
    if not _fits_one_pass(together) and (marginals := BoundaryMarginals.if_cheaper(graph, nodes, informative)):
        summarised = Elimination(info, cases, baseline=False, marginals=marginals)
        if summarised.axes.fits:
            return policy_plan, [summarised], []
    batches = list(_in_batches(info, together))
    # A node's states may be spread over several batches, in order.
    valued = {node for batch in batches for node, states in batch.revealed if states.stop == graph.sizes[node]}
    return policy_plan, batches, sorted(informative - valued)


def _informative(info: InformationSets, nodes: Collection[int]) -> set[int]:
    return info.informative().intersection(nodes).difference(info.in_full[0]) if info.graph.decisions else set()


def informed_variants(graph: Graph, info: InformationSets, nodes: Collection[int]) -> dict[int, Graph]:
    """Each node that could matter, with the network in which the first decision knows it."""
    first = graph.decisions[0]
    return {node: graph.knowing({first: [*graph.parents[first], node]}) for node in sorted(_informative(info, nodes))}


def measurements(graph: Graph) -> list[int]:
    """The observations, and the discrete tests: chance nodes that feed decisions and nothing else."""
    seen = {node for decision in graph.decisions for node in graph.parents[decision] if graph.kinds[node] == "chance"}
    return [*graph.sources, *(node for node in seen if set(graph.children[node]).issubset(graph.decisions))]


def is_used(graph: Graph, node: int, policies: dict[str, list[Any]]) -> bool:
    """False if the policies can plainly be followed without this measurement, which is then worth nothing."""
    if graph.sources:
        return bool(graph.children[node])
    name = graph.names[node]
    for entries in policies.values():
        actions: dict[tuple[str, ...], str] = {}
        for entry in entries if name in entries[0]["given"] else ():
            rest = tuple(state for other, state in entry["given"].items() if other != name)
            if actions.setdefault(rest, entry["action"]) != entry["action"]:
                return True
    return False


def differences(variants: dict[int, Graph], baseline: float) -> dict[int, float]:
    """How far each variant's maximum expected utility lies from the baseline, if it is within the limits."""
    found = {}
    for node, variant in islice(variants.items(), _MOST_VARIANTS):
        with suppress(InputError), strategic_form(variant, variant.strategic_from) as form:
            gap = abs(expected_utility(form) - baseline)
            found[node] = gap if gap > _NOISE * abs(baseline) else 0.0
    return found


def _fits_one_pass(plan: Elimination) -> bool:
    axes = plan.axes
    return axes.fits and axes.most_cells <= _CELLS_PER_PASS and axes.sizes[CASES] <= _CASES_PER_PASS


def _in_batches(info: InformationSets, together: Elimination) -> Iterator[Elimination]:
    """Plans for few enough cases to keep the tables small. Earlier nodes have fewer ancestors, and so come first."""
    budget = _MOST_TABLES * limits.TABLE_CELLS.value
    waiting = [together.revealed]
    while waiting and budget > 0:
        cases = waiting.pop()
        plan = together if cases is together.revealed else Elimination(info, cases, baseline=False)
        budget -= _CELLS_PER_STEP * plan.node_count
        if _fits_one_pass(plan) or (len(cases) == 1 and plan.axes.fits):
            budget -= plan.axes.all_cells
            yield plan
        elif len(cases) > 1:
            waiting += [cases[len(cases) // 2 :], cases[: len(cases) // 2]]
        else:
            [(node, states)] = cases
            if len(states) > 1 and Elimination(info, [PerfectInformation(node, states[:1])], baseline=False).axes.fits:
                middle = len(states) // 2
                waiting += [[PerfectInformation(node, states[middle:])], [PerfectInformation(node, states[:middle])]]


def add_gains(gains: dict[int, float], plan: Elimination, results: list[tuple[float, float]], baseline: float) -> None:
    """`results` are those of `plan.run()`, and `baseline` is the MEU with nothing revealed."""
    backwards = reversed(results)
    for node, states in reversed(plan.revealed):
        gain = size = 0.0
        for _, (probability, utility) in zip(states, backwards, strict=False):
            gain += probability * (utility - baseline)
            size += probability * abs(utility)
        gains[node] += gain if abs(gain) > _NOISE * size else 0.0
