"""One-at-a-time sweeps of a network: solving again with one cell changed, and the regret of keeping the policy.

Under a fixed policy the expected utility is linear in any one utility, and in any one probability whose row stays in
proportion. So one slope gives the regret at every value. The best expected utility, a maximum of such lines, is convex.
So a policy that is best at two values is best between them, where nothing need be solved.
"""

import math
from functools import lru_cache
from itertools import islice

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, within
from cutwise.contract.models import Notice
from cutwise.decision.analysis.sensitivity import PolicyChange, Sensitivity, Sweep, SweepPoint, Variation
from cutwise.networks.best_policy import BestPolicy
from cutwise.networks.inference.belief_propagation import Factor, propagations
from cutwise.networks.model.graph import Graph
from cutwise.networks.sensitivity.cells import Cell, most_influential_cells
from cutwise.networks.sensitivity.changes import Optimum, changes_along

_MOST_SWEEPS, _MOST_CHANGES = 40, 5
# With two readings a solve takes time for each hidden state, and a tolerance's retest has about a hundred.
_MOST_STATES_SWEPT = 300
# With readings each halving costs more, and a change is mostly the slow fading of a region.
_HALVINGS, _HALVINGS_WITH_READINGS = 34, 20
_NEARLY = 1e-12
# Regrets below this share of the payoffs are rounding or, with readings, the error of integration.
_NOISE, _NOISE_WITH_READINGS = 1e-13, 1e-9


@np.errstate(all="ignore")
def sweep_network(graph: Graph, vary: list[Variation] | None, field: str = "network") -> Sensitivity:
    """`field` is the request's name for the network."""
    if not graph.decisions:
        raise InputError("This network has no decision, and so no policy that could change. Add one.", field, "nodes")
    stated = [_stated(graph, variation, position) for position, variation in enumerate(vary or ())]
    with within(field):
        sweeper = _Sweeper(graph)
        sweeps = sweeper.default_sweeps() if vary is None else [sweeper.sweep(*each) for each in stated]
    return Sensitivity(thresholds=[], plateaus=[], sweeps=sweeps, warnings=sweeper.warnings())


def _stated(graph: Graph, variation: Variation, position: int) -> tuple[Cell, list[float], str]:
    with within("vary", position, "pointer"):
        cell = Cell.at(graph, variation.pointer)
    for index, value in enumerate(variation.values):
        with within("vary", position, "values", index):
            cell.check(value)
    return cell, variation.values, variation.pointer


class _FixedPolicy:
    """A network whose decisions keep to the policy that is best in it now."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._factors = BestPolicy(graph).factors()
        self._payoff_rows = self.rows([*self._graph.payoffs])

    def rows(self, nodes: list[int], changed: dict[int, Floats] | None = None) -> dict[int, Floats]:
        """For each node, the probabilities of its parents' joint states, with some nodes' tables `changed`."""
        graph, factors = self._graph, dict(self._factors)
        for node, table in (changed or {}).items():
            factors[node] = [Factor.of(graph, node, table)]
        runs = propagations(graph, factors, {}, {node: graph.parents[node] for node in nodes})
        return {node: joint for propagation in runs for node, joint in propagation.run()[1].items()}

    def slope(self, cell: Cell) -> float:
        if not cell.is_probability:
            return float(self._payoff_rows[cell.node][cell.place])
        payoffs, own = self._graph.payoffs, float(self._graph.chances[cell.node][cell.place])
        end = float(own < 0.5)
        moved = self.rows([*payoffs], {cell.node: cell.network_with(end).chances[cell.node]})
        gains = (float(((moved[node] - self._payoff_rows[node]) * table).sum()) for node, table in payoffs.items())
        return math.fsum(gains) / (end - own)


class _Sweeper:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._optimum, self._kept = graph, Optimum.of(graph), _FixedPolicy(graph)
        self._halvings = _HALVINGS_WITH_READINGS if graph.sources else _HALVINGS
        self._noise = _NOISE_WITH_READINGS if graph.sources else _NOISE
        self._left_out: dict[str, str] = {}

    def warnings(self) -> list[Notice]:
        return [Notice(code=code, detail=detail) for code, detail in self._left_out.items()]

    def default_sweeps(self) -> list[Sweep]:
        graph = self._graph
        tabled = [node for node, kind in enumerate(graph.kinds) if kind in ("chance", "utility")]
        affordable = _MOST_SWEEPS if graph.early_reading is None else _MOST_STATES_SWEPT // max(graph.sizes)
        cells, count = most_influential_cells(graph, self._kept.rows(tabled), min(max(affordable, 1), _MOST_SWEEPS))
        if count > len(cells):
            self._left_out["sweeps_left_out"] = (
                f"Of {count:,} probabilities and payoffs, the {len(cells)} weightiest were swept. Name others in vary."
            )
        sweeps = [self.sweep(cell, cell.default_values(), cell.pointer) for cell in cells]
        return sorted(sweeps, key=lambda sweep: -max(point.regret for point in sweep.points))

    def sweep(self, cell: Cell, values: list[float], pointer: str) -> Sweep:
        present, kept, now = cell.present, self._kept, self._optimum
        optimum_at = lru_cache(64)(lambda x: now if x == present else Optimum.of(cell.network_with(x)))
        if cell.is_probability and present in (0, 1):
            # The policy says nothing about what cannot happen now. It is taken as what is best if that barely can.
            kept = _FixedPolicy(cell.network_with(abs(present - _NEARLY)))
        slope, points = kept.slope(cell), dict[float, SweepPoint]()

        def point_at(value: float, best: Optimum) -> SweepPoint:
            shift, rules = slope * (value - present), best.rules()
            regret = best.expected_utility - now.expected_utility - shift
            return SweepPoint(
                value=value,
                thresholds=rules[0].thresholds,
                actions=rules[0].actions,
                expected_utility=best.expected_utility + 0.0,
                regret=regret if regret > self._noise * (abs(best.expected_utility) + abs(shift)) else 0.0,
                rules=rules,
            )

        points[present], changes = point_at(present, now), list[PolicyChange]()
        for side in (sorted({x for x in values if x < present})[::-1], sorted({x for x in values if x > present})):
            if not side:
                continue
            last = point_at(side[-1], farthest := optimum_at(side[-1]))
            if not last.regret and last.rules == points[present].rules and now.acts_like(farthest):
                gain = last.expected_utility - now.expected_utility
                for x in side:
                    utility = now.expected_utility + gain * ((x - present) / (last.value - present))
                    points[x] = last.model_copy(update={"value": x, "expected_utility": utility + 0.0})
                continue
            points |= {x: point_at(x, optimum_at(x)) for x in side}
            found = list(islice(changes_along(optimum_at, [present, *side], self._halvings), _MOST_CHANGES))
            changes += [change for at_one_value in found for change in at_one_value]
            if len(found) == _MOST_CHANGES:
                self._left_out["changes_left_out"] = (
                    f"Only the {_MOST_CHANGES} changes nearest to a number's present value are sought on each side. "
                    "For those further out, set the number nearer to them."
                )
        changes.sort(key=lambda change: change.value)
        return Sweep(
            pointer=pointer, points=[points[x] for x in values], label=cell.label, present=present, changes=changes
        )
