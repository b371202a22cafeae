"""Sum-product belief propagation on the clique tree of an elimination order.

The collect pass sums each clique over its first node, in logs so that long chains do not underflow, and keeps
P(node | separator). The distribute pass multiplies that by P(separator), which gives each clique's marginal.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from string import ascii_letters
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract import limits
from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.networks.inference.elimination_order import elimination_order
from cutwise.networks.inference.potentials import Axes, Potential, Scope, divide_or_zero, nodes_of
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.structure import reachable

# The second pass needs all the tables of the first, so their sum is limited too.
_TABLES_AT_ONCE = 10
# For each state of the boundary, a propagation costs about as much as this many cases of perfect information.
_PASSES = 3


class Factor(NamedTuple):
    nodes: Sequence[int]
    logs: Floats

    @classmethod
    def of(cls, graph: Graph, node: int, probabilities: Floats) -> Self:
        return cls([*graph.parents[node], node], np.log(probabilities))


def chance_factors(graph: Graph) -> dict[int, list[Factor]]:
    return {node: [Factor.of(graph, node, table)] for node, table in graph.chances.items()}


class BeliefPropagation:
    """The joint marginal of each wanted set of nodes. The constructor plans the cliques, and `run` fills them."""

    def __init__(self, factors: Sequence[Factor], wanted: dict[int, list[int]], sizes: Sequence[int]) -> None:
        scopes = [*(factor.nodes for factor in factors), *wanted.values()]
        order = elimination_order(scopes, [{node for scope in scopes for node in scope}], sizes)
        self.axes = axes = Axes(order, sizes)
        self._wanted = wanted
        self._buckets = buckets = defaultdict[int | None, list[Potential]](list)
        together = [Factor(nodes, np.zeros(axes.shape(tuple(nodes)))) for nodes in wanted.values() if len(nodes) > 1]
        for table in (axes.table(*factor) for factor in (*factors, *together)):
            buckets[table.scope[0] if table.scope else None].append(table)
        self._steps: list[tuple[Scope, Potential]] = []
        for node in order:
            scope = axes.reserve(nodes_of(buckets[node]))
            if not self.fits:
                break
            self._steps.append((scope, Potential(scope[1:])))
            buckets[scope[1] if scope[1:] else None].append(self._steps[-1][1])

    @property
    def fits(self) -> bool:
        return self.axes.fits and self.axes.all_cells <= _TABLES_AT_ONCE * limits.TABLE_CELLS.value

    def run(self) -> tuple[float, dict[int, Floats]]:
        """The log of the sum over all states, and the wanted probabilities."""
        axes, cliques = self.axes, dict[int, Potential]()
        for scope, message in self._steps:
            logs = axes.combine(self._buckets.pop(scope[0]), scope, np.add)
            peak = np.maximum(logs.max(0), np.finfo(np.float64).min)
            weights = np.exp(logs - peak)
            total = weights.sum(0)
            message.values = np.log(total) + peak
            cliques[scope[0]] = Potential(scope, divide_or_zero(weights, total))
        for scope, _ in reversed(self._steps):
            if scope[1:]:
                cliques[scope[0]].values *= _marginal(cliques[scope[1]], scope[1:])
        return math.fsum(float(table.values) for table in self._buckets[None]), {
            key: _marginal(cliques[min(nodes, key=axes.rank)], nodes) if nodes else np.ones(())
            for key, nodes in self._wanted.items()
        }


def propagations(
    graph: Graph,
    factors: dict[int, list[Factor]],
    observed: dict[int, int],
    wanted: dict[int, list[int]],
    found: Collection[int] = (),
) -> Iterator[BeliefPropagation]:
    """One for all that is wanted or, if its tables are too large, several that each leave out barren nodes.

    Evidence fixes the states of the `observed` nodes. On the nodes `found`, it may be among the factors instead.
    """
    sources = [[node for factor in factors.get(own, ()) for node in factor.nodes] for own in range(len(graph.names))]
    needed = reachable([*observed, *found, *(node for nodes in wanted.values() for node in nodes)], sources)
    given = [
        Factor([node for node in nodes if node not in observed], logs[slices(nodes, observed)])
        for own in sorted(needed)
        for nodes, logs in factors[own]
    ]
    propagation = BeliefPropagation(given, wanted, graph.sizes)
    if len(wanted) > 1 and not propagation.fits:
        items = list(wanted.items())
        for half in (items[len(items) // 2 :], items[: len(items) // 2]):
            yield from propagations(graph, factors, observed, dict(half), found)
    else:
        propagation.axes.check_limit(graph.names, "This query")
        if not propagation.fits:
            raise InputError(
                f"This query needs tables of more than {_TABLES_AT_ONCE * limits.TABLE_CELLS.value:,} cells in all. "
                f"Give the nodes fewer states or fewer links, or raise {limits.TABLE_CELLS.setting}.",
                "nodes",
            )
        yield propagation


def slices(nodes: Sequence[int], observed: dict[int, int]) -> tuple[int | slice, ...]:
    """The index of the part of a table over these nodes that agrees with what is observed."""
    return tuple([observed.get(node, slice(None)) for node in nodes])


def _marginal(table: Potential, nodes: Sequence[int]) -> Floats:
    """The table summed over its other nodes, with its axes in the order of `nodes`."""
    kept = "".join([ascii_letters[table.scope.index(node)] for node in nodes])
    return np.einsum(f"{ascii_letters[: len(table.scope)]}->{kept}", table.values)  # type: ignore[no-any-return]


class BoundaryMarginals(NamedTuple):
    """P(boundary, X) for each revealed X, in one propagation. The boundary is those `nodes` with a child outside."""

    nodes: Collection[int]
    boundary: list[int]
    propagation: BeliefPropagation

    @classmethod
    def if_cheaper(cls, graph: Graph, nodes: Collection[int], revealed: Collection[int]) -> Self | None:
        boundary = [node for node in nodes if any(child not in nodes for child in graph.children[node])]
        if _PASSES * math.prod(graph.sizes[node] for node in boundary) > sum(graph.sizes[node] for node in revealed):
            return None
        with np.errstate(divide="ignore"):
            needed = reachable([*boundary, *revealed], graph.parents)
            factors = [Factor.of(graph, node, graph.chances[node]) for node in needed]
        wanted = {node: boundary if node in boundary else [*boundary, node] for node in revealed}
        propagation = BeliefPropagation(factors, wanted, graph.sizes)
        return cls(nodes, boundary, propagation) if propagation.fits else None

    @np.errstate(divide="ignore")
    def joints(self) -> dict[int, Floats]:
        """For each revealed node: probabilities by the boundary's states, then its own."""
        _, joints = self.propagation.run()
        for axis, node in enumerate(self.boundary):
            if node in joints:
                shape = joints[node].shape
                own_state = np.eye(shape[axis])[np.indices(shape, sparse=True)[axis]]
                joints[node] = joints[node][..., None] * own_state
        return joints
