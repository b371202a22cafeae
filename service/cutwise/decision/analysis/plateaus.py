"""How far each threshold can move before it matters."""

from collections.abc import Iterator

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.models import Bounds
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.conditionals import Conditionals, Cumulative
from cutwise.decision.criteria import Criterion, ExpectedUtility
from cutwise.decision.rule import Rule
from cutwise.decision.search.roots import root_between

# Of a limit: a threshold that leaves it as it is must not break it by rounding.
_ROUNDING = 1e-9


def plateaus(compiled: CompiledProblem, purpose: Criterion, rule: Rule, budget: float) -> list[Bounds]:
    """For each threshold alone, the stretch around it within which the rule keeps all its allowances."""
    conditionals, allowances = compiled.conditionals, list(_allowances(compiled, purpose, rule, budget))
    cuts = conditionals.every_cut().cuts[1:-1] if conditionals.discrete else conditionals.points()
    table = conditionals.cumulative(np.union1d(cuts, rule.thresholds))
    places = [0, *table.cuts.searchsorted(rule.thresholds).tolist(), len(table.cuts) - 1]
    found = []
    for position in range(len(rule.thresholds)):
        first, own, last = places[position : position + 3]
        walks, ends = (np.arange(own, first - 1, -1), np.arange(own, last + 1)), []
        for losses, room in allowances:
            step = losses[:, rule.actions[position]] - losses[:, rule.actions[position + 1]]
            ceiling = float(step @ table.below[:, own]) + room
            ends.append([_end(conditionals, table, step, ceiling, walk) for walk in walks])
        found.append(Bounds.of(max(lower for lower, _ in ends), min(upper for _, upper in ends)))
    return found


def _allowances(
    compiled: CompiledProblem, purpose: Criterion, rule: Rule, budget: float
) -> Iterator[tuple[Floats, float]]:
    """Weights on the confusion table, and by how much each weighted sum may grow."""
    yield compiled.losses, budget
    if not isinstance(purpose, ExpectedUtility):
        # Such a rule gets cheaper only by leaving what it was chosen for.
        yield -compiled.losses, budget
    for limit in purpose.stated_limits(compiled.payoffs):
        counted, among = limit.fraction(compiled)
        weights, most = (counted, limit.aim) if among is None else (counted - limit.aim * among, 0.0)
        yield weights, max(most - float(np.vdot(weights, compiled.confusion(rule))), 0) + _ROUNDING * limit.max + 1e-15


def _end(conditionals: Conditionals, table: Cumulative, step: Floats, ceiling: float, walk: Indices) -> float:
    """Where the loss first reaches the ceiling on this walk through the table, or else the walk's end."""
    over = np.flatnonzero(step @ table.below[:, walk[1:]] >= ceiling)
    if not len(over):
        return float(table.cuts[walk[-1]])
    inside, outside = map(float, table.cuts[walk[over[0] : over[0] + 2]])
    lower, upper = sorted([inside, outside])
    if conditionals.discrete:
        first, last = conditionals.points().searchsorted([lower, upper])
        atoms = conditionals.support(conditionals.points()[first:last])
        return float(atoms[0]) if len(atoms) else inside
    if not np.isfinite(outside):
        return inside
    end = root_between(lambda cut: float(step @ conditionals.masses([cut])[:, 0]) - ceiling, lower, upper)
    return inside if end is None else end
