"""The best deterministic rule for each segment within the limits: which method serves which case."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.constrained.optimize import minimize
from cutwise.decision.criteria.limit import Limit, reachable
from cutwise.decision.rule import Rule
from cutwise.decision.segments.integer import best_whole
from cutwise.decision.segments.newton import newton
from cutwise.decision.segments.population import Segments
from cutwise.decision.segments.programme import ROUNDING, Plan, Programme
from cutwise.decision.segments.relaxation import Columns, Relaxed, least_excess, relax
from cutwise.decision.segments.window import best_in_window, is_one_window


class Optimum(NamedTuple):
    rules: list[Rule]
    multipliers: Floats
    """One for each row of the programme."""
    gap: float = 0.0
    """At most how much lower the loss of another plan may be, or 0 where that is too little to matter."""


def best_within(programme: Programme, unlimited: list[Rule]) -> Optimum:
    """`unlimited` has each segment's best rule without the limits. Refuses limits that cannot hold together."""
    if optimum := _optimum(programme, unlimited):
        return optimum
    raise _out_of_reach(programme.segments, programme.limits, unlimited)


def _optimum(programme: Programme, unlimited: list[Rule]) -> Optimum | None:
    start, none, is_smooth = programme.plan(unlimited), np.zeros(len(programme.bounds)), not programme.segments.discrete
    if programme.is_met(start):
        return Optimum(unlimited, none)
    if is_smooth and (proven := newton(programme, none, start)):
        return Optimum(proven[0].rules, proven[1])
    columns = Columns(programme)
    columns.add_plan(start)
    columns.add_even_cuts()
    if (relaxed := relax(programme, columns)) is None:
        return None
    if is_smooth and (proven := newton(programme, relaxed.multipliers)):
        return Optimum(proven[0].rules, proven[1])
    if is_one_window(programme):
        # The relaxation only prices the gap.
        return (plan := best_in_window(programme)) and Optimum(plan.rules, relaxed.multipliers)
    best, bound = _allotted(programme, relaxed), relaxed.bound
    if best is None or not programme.is_settled(best, bound):
        best, bound = best_whole(programme, relaxed, best)
    if best is None:
        return None
    return Optimum(best.rules, relaxed.multipliers, 0.0 if programme.is_close(best, bound) else best.loss - bound)


def _allotted(programme: Programme, relaxed: Relaxed) -> Plan | None:
    """Each segment that mixes rules becomes a plain problem, limited to what the others leave of each row."""
    sums, rules = relaxed.sums.copy(), [mixture[0] for mixture in relaxed.mixtures]
    matrix, width = programme.matrix.tocsc(), len(programme.limits)
    # The windows stay where the relaxation has them.
    room = matrix @ sums[:, 1:].ravel() - programme.residuals(sums) + ROUNDING * programme.units
    for segment in (at for at, mixture in enumerate(relaxed.mixtures) if len(mixture) > 1):
        space, weights = programme.spaces[segment], programme.weights[segment]
        own = matrix[:, segment * width : (segment + 1) * width].toarray() * weights[1:].any(axis=(1, 2))
        bound, sums[segment] = own.any(axis=1), 0
        tables = np.array([weights[0], *np.tensordot(own[bound], weights[1:], 1), weights[1:].sum(axis=0)])
        left = (room - matrix @ sums[:, 1:].ravel())[bound]
        rules[segment] = minimize(space, Objective(tables, left, programme.units[bound])).rule
        sums[segment] = programme.objectives[segment].sums(space.conditionals, rules[segment])[:-1]
    return plan if programme.is_met(plan := programme.plan(rules)) else None


def _out_of_reach(segments: Segments, limits: Sequence[Limit], unlimited: list[Rule]) -> InputError:
    """Names the first limit that cannot join those before it."""
    fewer = (count for count in range(1, len(limits)) if not _optimum(Programme(segments, limits[:count]), unlimited))
    count = next(fewer, len(limits))
    programme, limit = Programme(segments, limits[:count]), limits[count - 1]
    columns = Columns(programme)
    relax(programme, columns)
    excess = None if limit.given_action else least_excess(programme, columns)
    lowest = (
        f" It cannot be less than {reachable(limit.aim + excess, is_highest=False)}." if excess and excess > 0 else ""
    )
    beside = ", together with the limits listed before it" if count > 1 else ""
    return InputError(
        f"No rule was found that keeps {limit} within {limit.aim:g}{beside}.{lowest} Loosen a limit, or remove one.",
        *("criterion", "limits", count - 1),
    )
