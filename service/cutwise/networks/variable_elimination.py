"""Strong variable elimination for influence diagrams.

With I_k the nodes observed just before decision D_k, and H those never observed, the maximum expected utility is
sum_I1 max_D1 ... sum_In max_Dn sum_H prod(p) sum(u). Nodes are eliminated from right to left.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract import limits
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.models import Notice
from cutwise.decision.quadrature import NODES_PER_PANEL
from cutwise.networks.continuous.elimination import ContinuousMaxOut, HiddenNodes
from cutwise.networks.inference.belief_propagation import BoundaryMarginals
from cutwise.networks.inference.elimination_order import elimination_order
from cutwise.networks.inference.elimination_steps import Bucket, MaxOut, SumOut
from cutwise.networks.inference.potentials import CASES, Axes, Potential
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.model.structure import reachable

Step = SumOut | MaxOut | ContinuousMaxOut


class PerfectInformation(NamedTuple):
    """Cases in which a node is known from the start, one for each of these states."""

    node: int
    states: range


class Elimination:
    """Every potential's size is known before `run`. Cases of perfect information share one pass, as one more axis."""

    def __init__(
        self,
        info: InformationSets,
        revealed: Sequence[PerfectInformation] = (),
        *,
        baseline: bool = True,
        in_full: bool = False,
        marginals: BoundaryMarginals | None = None,
    ) -> None:
        """`baseline` puts the case with nothing revealed first. `in_full` keeps known nodes that cannot matter, too."""
        graph = info.graph
        self.in_full = in_full = in_full or info.is_small
        stages = info.in_full if in_full else info.requisite({case.node for case in revealed})
        self._graph, self.revealed, self._marginals = graph, revealed, marginals
        self._known = known = set(graph.decisions).union(*stages)
        hidden = HiddenNodes.behind_readings(graph, known)
        boundary = marginals.boundary if marginals else []
        wanted = [*graph.payoffs, *known, *hidden.nodes, *(case.node for case in revealed)]
        # The other nodes are barren: summing them out would give 1.
        needed = reachable(wanted, graph.causes).difference(marginals.nodes if marginals else ())
        families = {node: [*graph.parents[node], node] for node in needed if node in graph.chances}

        unseen = {*families, *boundary}.difference(known, hidden.nodes)
        groups = [unseen & hidden.consequences, unseen - hidden.consequences, *([node] for node in hidden.nodes)]
        for decision, stage in zip(graph.decisions[::-1], stages[::-1], strict=True):
            # Contexts are listed in full in the order in which the nodes become known.
            groups += [[decision], *([[node] for node in stage[::-1]] if in_full else [stage])]
        if (order := info.orders.get(key := tuple(map(frozenset, groups)))) is None:
            scopes = [*families.values(), *(graph.parents[node] for node in graph.payoffs), hidden.nodes, boundary]
            order = info.orders[key] = elimination_order(scopes, groups, graph.sizes)
        self.node_count = len(order)
        self._first_revealed = int(baseline)
        self._cases = self._first_revealed + sum(len(case.states) for case in revealed)
        self.axes = axes = Axes([*order, CASES], [*graph.sizes, self._cases])

        self._buckets = defaultdict[int, Bucket](Bucket)
        if marginals:
            self._by_case = [Potential(axes.reserve([*boundary, CASES]), heads=len(boundary) + 1)]
        else:
            self._by_case = [Potential((case.node, CASES), heads=1) for case in revealed]
        self._to_buckets(
            [axes.table(family, graph.chances[node], 1) for node, family in families.items()] + self._by_case,
            [axes.table(graph.parents[node], payoffs) for node, payoffs in graph.payoffs.items()],
        )
        self._steps = [self._eliminate(node, hidden) for node in order if axes.fits and node not in hidden.nodes]
        self.history: list[Step] = []
        """Once run: the steps of the decisions and of what they know, in the order of events."""

    @classmethod
    def within_limit(cls, info: InformationSets) -> Self:
        plan = cls(info)
        plan.axes.check_limit(info.graph.names, "Solving this network")
        if (early := info.graph.tabulated) is not None and plan.contexts_with_readings > limits.CONTEXTS.value:
            raise InputError(
                f"{quoted(info.graph.names[early])} is read in too many contexts: each is solved again around the "
                f"cutoffs of all the others. Solve them apart. {limits.CONTEXTS.refusal(plan.contexts_with_readings)}",
                *("nodes", early),
            )
        for last in info.graph.decisions[-1:]:
            limits.CONTEXTS.check(plan.contexts_with_readings, "nodes", last, "parents")
        return plan

    @classmethod
    def for_listing(cls, info: InformationSets) -> Self:
        """A plan that keeps every known node where the contexts are few, and else only the nodes that matter."""
        if info.has_few_contexts:
            plan = cls(info, in_full=True)
            if plan.axes.fits and plan.contexts_with_readings <= limits.CONTEXTS.value:
                return plan
        return cls.within_limit(info)

    @property
    def contexts_with_readings(self) -> int:
        """Each is a problem to solve. The points of an early reading count by the panel."""
        count = sum(step.context_count for step in self._steps if isinstance(step, ContinuousMaxOut))
        return count if self._graph.tabulated is None else count // NODES_PER_PANEL

    def posed(self) -> ContinuousMaxOut:
        """In place of `run`, where the last decision has readings: its problems, not yet solved."""
        self._fill_cases()
        for step in self._steps:
            if isinstance(step, ContinuousMaxOut):
                step.pose()
                return step
            step.run()
        raise AssertionError("The last decision has no readings.")

    def _eliminate(self, node: int, hidden: HiddenNodes) -> Step:
        graph, bucket = self._graph, self._buckets.pop(node, Bucket())
        step: Step
        if node in graph.chances:
            step = SumOut(self.axes, bucket, known=node in self._known)
        elif graph.readings and node == graph.decisions[-1]:
            buckets = [bucket, *(self._buckets.pop(other, Bucket()) for other in hidden.nodes)]
            step = ContinuousMaxOut(self.axes, buckets, graph, hidden)
        else:
            step = MaxOut(self.axes, bucket, node, graph.smallest_payoff)
        self._to_buckets(step.chances, step.utilities)
        return step

    def _to_buckets(self, chances: list[Potential], utilities: list[Potential]) -> None:
        for table in chances:
            self._buckets[table.scope[0]].chances.append(table)
        for table in utilities:
            self._buckets[table.scope[0] if table.scope else CASES].utilities.append(table)

    def run(self) -> list[tuple[float, float]]:
        """Each case's probability and maximum expected utility. Runs once: each step's potentials are then freed."""
        self._fill_cases()
        self._steps.reverse()
        while self._steps:
            step = self._steps.pop()
            step.run()
            if step.known:
                self.history.append(step)
        self.history.reverse()
        probabilities, utilities = np.ones(self._cases), np.zeros(self._cases)
        for table in self._buckets[CASES].chances:
            probabilities *= table.values
        for table in self._buckets[CASES].utilities:
            utilities += table.values
        return list(zip(probabilities.tolist(), utilities.tolist(), strict=True))

    def _fill_cases(self) -> None:
        if self._marginals:
            joints = self._marginals.joints()
            values = np.concatenate([joints[node][..., states] for node, states in self.revealed], -1)
            self._by_case[0].values = self.axes.table([*self._marginals.boundary, CASES], values).values
            return
        # One table holds the indicators of all the revealed nodes, each in rows of its own.
        sizes = self._graph.sizes
        rows, column = np.ones((sum([sizes[node] for node, _ in self.revealed]), self._cases)), self._first_revealed
        for (node, states), indicator in zip(self.revealed, self._by_case, strict=True):
            indicator.values, rows = rows[: sizes[node]], rows[sizes[node] :]
            indicator.values[:, column : column + len(states)] = 0
            for state in states:
                indicator.values[state, column] = 1
                column += 1

    def warnings(self) -> list[Notice]:
        last = self.history[-1] if self.history else None
        return last.cache.warnings() if isinstance(last, ContinuousMaxOut) else []
