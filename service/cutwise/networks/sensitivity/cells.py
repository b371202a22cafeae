"""The swept numbers of a network: cells of its tables, each named by a JSON Pointer."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import Fault, InputError, listed, quoted
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.decision.analysis.parameters import FACTORS, position_of, steps_of, with_odds_scaled, with_share
from cutwise.networks.model.graph import Graph

# A node with more states is a quantity cut into bins. One bin's probability says little, so those are swept last.
_MOST_STATES = 30


class Cell(NamedTuple):
    graph: Graph
    node: int
    place: tuple[int, ...]

    @classmethod
    def at(cls, graph: Graph, pointer: str) -> Self:
        """A node or a state is given by its position or, failing that, by its name."""
        match steps_of(pointer.removeprefix("/network")):
            case ["nodes", name, "table", *states]:
                node = position_of("node", name, graph.names, by_number=name.isdecimal())
            case _:
                raise InputError("Point at a probability or a utility, as in /nodes/0/table/1.")
        if graph.kinds[node] not in ("chance", "utility"):
            raise InputError(f"{quoted(graph.names[node])} has no probabilities or utilities. Pick another node.")
        axes = _axes(graph, node)
        if len(states) != len(axes):
            wanted = f"a state of each of: {listed(graph.names[axis] for axis in axes)}" if axes else "nothing"
            raise InputError(f"Point at one number. After /table, give {wanted}.")
        if node in graph.chances and graph.sizes[node] == 1:
            raise InputError(f"{quoted(graph.names[node])} has one state, whose probability cannot vary. Add a second.")
        place = [
            position_of("state", state, graph.states[axis], by_number=state.isdecimal())
            for axis, state in zip(axes, states, strict=True)
        ]
        return cls(graph, node, tuple(place))

    @property
    def is_probability(self) -> bool:
        return self.node in self.graph.chances

    @property
    def table(self) -> Floats:
        return (self.graph.chances if self.is_probability else self.graph.payoffs)[self.node]

    @property
    def present(self) -> float:
        return float(self.table[self.place])

    @property
    def pointer(self) -> str:
        return Fault(("nodes", self.node, "table", *self.place), "").pointer

    @property
    def label(self) -> str:
        graph, axes = self.graph, _axes(self.graph, self.node)
        said = [f"{graph.names[axis]} is {graph.states[axis][at]}" for axis, at in zip(axes, self.place, strict=True)]
        subject = f"P({said.pop()})" if self.is_probability else graph.names[self.node]
        return f"{subject} if {' and '.join(said)}" if said else subject

    def default_values(self) -> list[float]:
        """From a third to three times the odds, or the payoff. A payoff of 0 moves as the table's smallest would."""
        if self.is_probability:
            return with_odds_scaled(self.present)
        step = self.present or min(np.abs(self.table[self.table != 0]).tolist(), default=1.0)
        values: list[float] = np.unique(
            (self.present + step * (FACTORS - 1)).clip(-LARGEST_AMOUNT, LARGEST_AMOUNT)
        ).tolist()
        return values

    def check(self, value: float) -> None:
        if self.is_probability and not 0 <= value <= 1:
            raise InputError("This is a probability. Give a value from 0 to 1.")
        if abs(value) > LARGEST_AMOUNT:
            raise InputError(f"A payoff lies within {LARGEST_AMOUNT:g} of zero. Give a smaller value.")

    def network_with(self, value: float) -> Graph:
        """The other probabilities of the row share the rest in proportion."""
        graph, table = copy(self.graph), self.table.copy()
        if self.is_probability:
            table[self.place[:-1]] = with_share(table[self.place[:-1]], self.place[-1], value)
            graph.chances = graph.chances | {self.node: table}
        else:
            table[self.place] = value
            graph.payoffs = graph.payoffs | {self.node: table}
        return graph


def most_influential_cells(graph: Graph, rows: dict[int, Floats], most: int) -> tuple[list[Cell], int]:
    """The cells that can move the expected utility most, in the network's order, and how many cells could be swept.

    `rows` has, for each node, the probabilities of its parents' states. A probability of 0 or 1 states a fact, and
    the first of two mirrors the second, so neither is swept.
    """
    span = sum(float(np.ptp(table)) for table in graph.payoffs.values())
    weights = {node: rows[node] * np.abs(table) for node, table in graph.payoffs.items()}
    for node, table in graph.chances.items():
        if graph.kinds[node] == "chance":
            variance, reach = table * (1 - table), span if graph.sizes[node] <= _MOST_STATES else 0
            weights[node] = np.where(variance > 0, rows[node][..., None] * variance * reach, -1)
            if graph.sizes[node] == 2:
                weights[node][..., 0] = -1
    ranked = sorted(cell for node, own in weights.items() for cell in _largest_weights(node, np.asarray(own), most))
    cells = [Cell(graph, node, place) for node, place in sorted(cell[1:] for cell in ranked[:most])]
    return cells, sum(int(np.count_nonzero(own >= 0)) for own in weights.values())


def _largest_weights(node: int, weights: Floats, most: int) -> Iterator[tuple[float, int, tuple[int, ...]]]:
    for flat in (-weights.ravel()).argsort(kind="stable")[:most].tolist():
        if (weight := float(weights.flat[flat])) >= 0:
            yield -weight, node, tuple(map(int, np.unravel_index(flat, weights.shape)))


def _axes(graph: Graph, node: int) -> list[int]:
    return [*graph.parents[node], node] if node in graph.chances else graph.parents[node]
