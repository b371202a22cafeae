"""Moving all of a rule's thresholds at once to the best place nearby, on densities."""

import numpy as np
from scipy.optimize import Bounds, minimize

from cutwise.contract.arrays import Floats
from cutwise.decision.goals.goal import Goal
from cutwise.decision.goals.one_cut import slide
from cutwise.decision.line import Line
from cutwise.decision.rule import Rule
from cutwise.decision.search.shape import Shape

_MOST_THRESHOLDS = 60
_REACH = 16
_ROUNDS = 8
# How far inside the limits to aim, further each time that rounding carries the rule over one.
_MARGINS = (1e-13, 1e-10, 1e-7)


def polish(shape: Shape, goal: Goal, rule: Rule) -> Rule:
    """Sliding takes thresholds across breakpoints, and the joint step settles them between."""
    line = shape.line
    if len(rule.thresholds) > _MOST_THRESHOLDS:
        return slide(shape, goal, rule, rounds=1) if goal.standing(line, rule).excess > 0 else rule
    for _ in range(_ROUNDS):
        before = goal.standing(line, rule)
        rule = slide(shape, goal, _settle(line, goal, rule), rounds=1)
        after = goal.standing(line, rule)
        if before.excess == 0 and after.loss >= before.loss - 1e-11 * abs(before.loss):
            break
    return rule


def _settle(line: Line, goal: Goal, rule: Rule) -> Rule:
    if len(rule.thresholds) < 2:
        return rule
    for margin in _MARGINS:
        moved = _Neighbourhood(line, goal, rule, margin).best()
        if goal.standing(line, moved).excess == 0:
            break
    return goal.best_of(line, [rule, moved])


class _Neighbourhood:
    """A smooth programme whose variables are each threshold's move in scan steps, and then the loss."""

    def __init__(self, line: Line, goal: Goal, rule: Rule, margin: float) -> None:
        self.line, self.goal, self.rule = line, goal, rule
        # A limit on an action that the rule never takes has no inside to aim at.
        self.margin = margin * goal.weights[goal.objectives : -1, :, rule.actions].any(axis=(1, 2))
        self.start = np.array(rule.thresholds)
        self.steps = line.spacing_at(self.start)
        self.unit = max(abs(goal.standing(line, rule).loss), 1e-12 * goal.scale)

    def best(self) -> Rule:
        goal, line = self.goal, self.line
        halfway = self.start[:-1] / 2 + self.start[1:] / 2
        walls = np.unique(np.concatenate([[-np.inf, np.inf], line.breakpoints(), halfway]))
        lower = (walls[walls.searchsorted(self.start, side="right") - 1] - self.start) / self.steps
        upper = (walls[walls.searchsorted(self.start, side="left")] - self.start) / self.steps
        direction = np.append(np.zeros(len(self.start)), 1)
        result = minimize(  # type: ignore[call-overload]
            lambda variables: (variables[-1], direction),
            direction * goal.standing(line, self.rule).loss / self.unit,
            jac=True,
            method="SLSQP",
            bounds=Bounds(np.append(np.maximum(lower, -_REACH), -np.inf), np.append(np.minimum(upper, _REACH), np.inf)),
            constraints={"type": "ineq", "fun": self._room, "jac": self._room_slopes},
            options={"ftol": 1e-15, "maxiter": 60},
        )
        return Rule.tidy(*self._moved(result.x)) if np.isfinite(result.x).all() else self.rule

    def _moved(self, variables: Floats) -> Rule:
        return Rule(
            np.maximum.accumulate(self.start + np.nan_to_num(variables[:-1]) * self.steps).tolist(), self.rule.actions
        )

    def _room(self, variables: Floats) -> Floats:
        goal = self.goal
        sums = goal.sums(self.line, self._moved(variables))
        losses = np.atleast_1d(goal.loss(sums)) if goal.score else sums[: goal.objectives]
        return np.concatenate([variables[-1] - losses / self.unit, -goal.excesses(sums) - self.margin])

    def _room_slopes(self, variables: Floats) -> Floats:
        goal, rule = self.goal, self._moved(variables)
        densities = np.exp(np.minimum(self.line.log_densities(np.array(rule.thresholds)) + np.log(self.steps), 50))
        rates = goal.rates(rule, densities)
        losses = rates[: goal.objectives]
        if goal.score:
            losses = np.array([goal.score.slopes(*goal.sums(self.line, rule)[:2])]) @ losses
        slopes = -np.vstack([losses / self.unit, rates[goal.objectives : -1] / goal.units[:, None]])
        return np.column_stack([slopes, np.arange(len(slopes)) < len(losses)])
