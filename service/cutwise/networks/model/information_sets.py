"""Information sets under no-forgetting, and their requisite part: the observations that can change a policy."""

import math
from collections.abc import Collection, Iterable

from cutwise.contract import limits
from cutwise.networks.model.cells import cell_count
from cutwise.networks.model.graph import UNMEASURED, Graph
from cutwise.networks.model.structure import Links, children_of, reachable

Stages = list[list[int]]
"""For each decision in order, the chance nodes that become known just before it."""

# Up to here, finding the nodes that matter takes longer than solving with them all.
_FEW_CELLS = 4096
# A longer list is no longer read line by line.
_FEW_CONTEXTS = 100


class InformationSets:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.in_full = _all_known(graph)
        events = [
            node for stage, decision in zip(self.in_full, graph.decisions, strict=True) for node in (*stage, decision)
        ]
        self.time = {node: place for place, node in enumerate(events)}
        """The decisions and what they know, in the order of events, each with its place in that order."""
        contexts = math.prod([graph.sizes[node] for stage in self.in_full for node in stage if node != graph.tabulated])
        self.has_few_contexts = contexts <= min(_FEW_CONTEXTS, limits.CONTEXTS.value)
        """Whether policies are listed by all that is known, rather than by what they depend on."""
        self.is_small = self.has_few_contexts and cell_count([graph.sizes[node] for node in events]) <= _FEW_CELLS
        self.orders: dict[tuple[frozenset[int], ...], list[int]] = {}
        """The elimination orders found so far, by their groups of nodes. Several plans often need the same one."""

    def requisite(self, revealed: Collection[int]) -> Stages:
        """Each node put off until a decision needs it, or dropped, whichever one of `revealed` is known at first."""
        graph, stages = self.graph, self.in_full
        known = {*graph.decisions, *graph.readings}.union(*stages)
        parents = list(graph.causes)
        children = children_of(parents)
        first_needed: dict[int, int] = {}
        readings = graph.readings
        for stage, decision in reversed(list(enumerate(graph.decisions))):
            starts = [node for node in reachable([decision], children) if node in graph.payoffs]
            starts += [parent for reading in readings for parent in graph.parents[reading]]
            needed = _bayes_ball(starts, known, revealed, parents, children).intersection(known).union(readings)
            parents[decision] = [node for node in needed if node != decision]
            for node in parents[decision]:
                children[node].append(decision)
                first_needed[node] = stage
            known.difference_update(stages[stage], readings, [decision])
            readings = []
        kept: Stages = [[] for _ in stages]
        for node in (node for stage in stages for node in stage if node in first_needed):
            kept[first_needed[node]].append(node)
        return kept

    def informative(self) -> set[int]:
        """The nodes that are d-connected to a utility node, alone or given what the decisions know."""
        graph = self.graph
        return _bayes_ball(graph.payoffs, (), {*graph.readings, *self.time}, graph.causes, graph.children)


def _all_known(graph: Graph) -> Stages:
    known = set(graph.decisions)
    stages = []
    for decision in graph.decisions:
        stages.append([node for node in graph.parents[decision] if node not in known and node not in graph.sources])
        known.update(stages[-1])
    for reading in graph.readings:
        # Where a hidden node decides whether there is a reading at all, its absence is evidence.
        absent = graph.sources[reading] == UNMEASURED
        hidden = tuple(axis for axis, parent in enumerate(graph.parents[reading]) if parent not in known)
        if absent.any() and (absent.any(hidden) != absent.all(hidden)).any():
            stages[-1].append(reading)
    return stages


def _bayes_ball(
    starts: Iterable[int], known: Collection[int], maybe_known: Collection[int], parents: Links, children: Links
) -> set[int]:
    """The nodes that a path from the starts reaches without being blocked (Shachter's Bayes-ball)."""
    from_child, from_parent = list(starts), list[int]()
    reached, sent_up, sent_down = set[int](), set[int](), set[int]()
    while from_child or from_parent:
        rising = bool(from_child)
        node = (from_child or from_parent).pop()
        reached.add(node)
        passes = node not in known
        if node not in sent_up and (passes if rising else not passes or node in maybe_known):
            sent_up.add(node)
            from_child += parents[node]
        if passes and node not in sent_down:
            sent_down.add(node)
            from_parent += children[node]
    return reached
