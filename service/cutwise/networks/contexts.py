"""The contexts that each decision meets under the best policy, and how often."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Indices
from cutwise.networks.knowledge import Knowledge
from cutwise.networks.plan import Plan
from cutwise.networks.readings import ReadingChoice
from cutwise.networks.steps import Average, Choice
from cutwise.networks.tables import Axes, Table, nodes_of


class Contexts(NamedTuple):
    step: Choice | ReadingChoice
    states: dict[int, Indices]
    """For each node that is shown, its state in each context."""
    probabilities: list[float]


def contexts_met(plan: Plan, knowledge: Knowledge) -> Iterator[Contexts]:
    """For each decision in turn. Where contexts are many, they show only the nodes that the policy uses."""
    names, known, in_full = knowledge.graph.names, knowledge.events, knowledge.is_small
    axes, tables = plan.axes, list[Table]()
    time = {node: place for place, node in enumerate(known)}
    last_use: dict[int, int] = {}
    if not in_full:
        for place, step in enumerate(plan.history):
            last_use.update(dict.fromkeys(step.conditional.scope if isinstance(step, Average) else step.context, place))
    for place, step in enumerate(plan.history):
        if isinstance(step, Average):
            tables.append(step.conditional)
            continue
        if in_full:
            shown = known[: time[step.decision]]
            joint = tables = _product(axes, tables)
        else:
            shown = sorted(step.context, key=time.__getitem__)
            tables = _sum_out(axes, names, tables, [n for n in nodes_of(tables) if last_use.get(n, -1) < place])
            joint = _product(axes, _sum_out(axes, names, tables, nodes_of(tables).difference(shown)))
        if shown:
            values = joint[0].values.transpose([*map(joint[0].scope.index, shown)])
            possible = values.nonzero()
            yield Contexts(step, dict(zip(shown, possible, strict=True)), values[possible].tolist())
        else:
            yield Contexts(step, {}, [1.0])
        if isinstance(step, Choice) and step is not plan.history[-1]:
            tables.append(step.policy())


def _product(axes: Axes, tables: Sequence[Table]) -> list[Table]:
    if len(tables) < 2:
        return list(tables)
    scope = axes.reserve(nodes_of(tables))
    return [Table(scope, axes.combine(tables, scope))]


def _sum_out(axes: Axes, names: Sequence[str], tables: list[Table], nodes: Collection[int]) -> list[Table]:
    left = set(nodes)
    while left:
        around: dict[int, set[int]] = {node: set() for node in left}
        for table in tables:
            for node in left.intersection(table.scope):
                around[node].update(table.scope)
        node = min(left, key=lambda candidate: axes.cells(around[candidate]))
        left.remove(node)
        scope = axes.reserve(around[node])
        axes.check_limit(names, "Listing the contexts")
        values = np.add.reduce(axes.combine([t for t in tables if node in t.scope], scope), scope.index(node))
        summed = Table(tuple([other for other in scope if other != node]), values)
        tables = [table for table in tables if node not in table.scope] + ([summed] if summed.scope else [])
    return tables
