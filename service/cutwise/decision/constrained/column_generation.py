"""Column generation (Dantzig-Wolfe) for the best randomised rule, whose loss bounds that of every single rule.

The master linear programme mixes the rules found so far. The search at its Lagrange multipliers gives the next rule.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from cutwise.contract.arrays import Floats
from cutwise.decision.constrained.dual_newton import dual_at
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.rule import Rule
from cutwise.decision.search.rule_space import RuleSpace

_ROUNDS_PER_MULTIPLIER = 40
_MOST_ROUNDS = 300
_GAP = 1e-10
LP_OPTIONS: Any = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10, "presolve": False}


class RandomisedRule(NamedTuple):
    rules: list[Rule]
    shares: list[float]
    dual_bound: float
    """No permitted rule has a lower loss."""
    multipliers: Floats


def column_generation(space: RuleSpace, objective: Objective, rules: list[Rule]) -> RandomisedRule | None:
    """Starts from `rules` and adds to them. None if not even a randomised rule meets the limits."""
    rules += [Rule([], [action]) for action in sorted(set(space.order or range(space.action_count)))]
    if len(objective.bounds) and min(objective.merit(space.conditionals, rule).excess for rule in rules) > 0:
        # A rule's confusion rows each add up to 1, so a bound can be folded into the weights.
        weights = objective.weights
        excesses = weights[objective.loss_count : -1] - objective.bounds[:, None, None] / weights.shape[1]
        least_excess = Objective(np.concatenate([excesses / objective.units[:, None, None], 0 * weights[:1]]))
        _generate(space, least_excess, rules, until_feasible=True)
    return _generate(space, objective, rules, until_feasible=False)


def _generate(space: RuleSpace, objective: Objective, rules: list[Rule], until_feasible: bool) -> RandomisedRule | None:
    """`until_feasible` is phase one: the loss is the largest excess, and only its sign is wanted."""
    sums = [objective.sums(space.conditionals, rule) for rule in rules]
    relaxed, bound, unit = None, -np.inf, 1.0 if until_feasible else objective.scale
    for _ in range(min(_ROUNDS_PER_MULTIPLIER * (len(objective.weights) - 1), _MOST_ROUNDS)):
        if (solved := _master(objective, np.array(sums).T, unit)) is None:
            break
        loss, shares, multipliers = solved
        newest = dual_at(space, objective, multipliers)
        if newest.dual_bound > bound:
            bound, best_multipliers = newest.dual_bound, multipliers
        drawn = np.flatnonzero(shares > 1e-14)
        shares = shares[drawn] / shares[drawn].sum()
        relaxed = RandomisedRule([rules[at] for at in drawn], shares.tolist(), bound, best_multipliers)
        if loss - bound <= _GAP * unit or newest.rule in rules or (until_feasible and (loss < 0 or bound > _GAP)):
            break
        rules.append(newest.rule)
        sums.append(newest.sums)
        unit = unit if until_feasible else max(abs(loss), 1e-6 * objective.scale)
    return relaxed


class Mix(NamedTuple):
    loss: float
    shares: Floats
    multipliers: Floats


def best_mix_of_actions(objective: Objective) -> Mix | None:
    """The best that can be done without a reading. None if no mix is within the limits."""
    return _master(objective, objective.weights.sum(axis=1), objective.scale)


def _master(objective: Objective, sums: Floats, unit: float) -> Mix | None:
    """The master programme, over rules that have a column of `sums` each."""
    count, known = objective.loss_count, sums.shape[1]
    rows = np.vstack([sums[:count] / unit, objective.excesses(sums)])
    loss_column = -(np.arange(len(rows)) < count).astype(float)
    result = scipy.optimize.linprog(
        np.append(np.zeros(known), 1),
        A_ub=np.column_stack([rows, loss_column]),
        b_ub=np.zeros(len(rows)),
        A_eq=[np.append(np.ones(known), 0)],
        b_eq=[1],
        bounds=[(0, None)] * known + [(None, None)],
        method="highs-ds",
        options=LP_OPTIONS,
    )
    if result.x is None or result.fun is None or not result.success:
        return None
    multipliers = np.maximum(-result.ineqlin.marginals, 0)
    multipliers[count:] *= unit / objective.units
    return Mix(result.fun * unit, result.x[:-1], multipliers)
