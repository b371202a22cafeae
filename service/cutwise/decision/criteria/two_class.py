"""Criteria that trade one class's error area against the other's."""

from abc import abstractmethod

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed
from cutwise.decision.criteria.base import BaseCriterion
from cutwise.decision.goals.goal import Goal
from cutwise.decision.goals.pursuit import Outcome, pursue
from cutwise.decision.line import SampleLine
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.rule import Rule
from cutwise.decision.search.shape import Shape
from cutwise.decision.task import Choice, Findings, Task

_VANISHING = 1e-200


class TwoClassCriterion(BaseCriterion):
    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        if len(payoffs.classes) != 2:
            cause = f"compares two classes, and there are {len(payoffs.classes)}"
        elif len(payoffs.actions) != 2 or payoffs.right[0] == payoffs.right[1]:
            cause = f"needs two actions, each right for one class, and there are {listed(payoffs.actions)}"
        else:
            return
        raise InputError(f"{self.type} {cause}. Use expected_utility, with limits if need be, or minimax.", "criterion")

    @abstractmethod
    def goal(self, task: Task) -> Goal: ...

    def choose(self, task: Task) -> Choice:
        shape, errors = task.shape("auto"), task.payoffs.errors
        parting = None if isinstance(task.line, SampleLine) else shape.best(errors)
        if parting and (shape.confusion(parting.rule) * errors).max() < _VANISHING:
            outcome = Outcome(self._far_apart(task, shape, parting.rule), parting.ties)
        else:
            outcome = self._pursue(task, shape)
        rule = _with_slack_spent(task, shape, self.goal(task), outcome.rule) if parting else outcome.rule
        return Choice(rule, shape.order, outcome.ties, lambda: Findings(notices=outcome.notices("score")))

    def _pursue(self, task: Task, shape: Shape) -> Outcome:
        return pursue(shape, self.goal(task))

    def _far_apart(self, task: Task, shape: Shape, parting: Rule) -> Rule:
        """Where the error areas vanish they cannot place the threshold, but the densities still can."""
        goal = self.goal(task)
        if goal.score is None:
            return parting
        first, second = goal.score.slopes(np.array(_VANISHING), np.array(_VANISHING))
        return shape.best(first * goal.weights[0] + second * goal.weights[1]).rule


def _with_slack_spent(task: Task, shape: Shape, goal: Goal, rule: Rule) -> Rule:
    """Moves the threshold on to the limit, if the other class has a tail there whose gain is too small for doubles."""
    line = task.line
    if not len(goal.bounds) or len(rule.thresholds) != 1 or goal.standing(line, rule).loss >= _VANISHING:
        return rule
    limited = int(goal.weights[0].sum(axis=1).argmin())
    weights = np.concatenate([np.zeros_like(goal.weights[:1]), goal.weights[1:]])
    weights[0, limited, task.payoffs.right[limited]] = 1
    edge = pursue(shape._replace(order=rule.actions), goal._replace(weights=weights)).rule
    if task.confusion(edge)[limited] @ task.payoffs.errors[limited] < _VANISHING:
        return rule
    places = np.array(edge.thresholds) + 0.5 * line.discrete if edge.thresholds else line.points()[[0, -1]]
    return edge if (line.laws[1 - limited].log_density(places) > -np.inf).all() else rule


def error_weights(payoffs: Payoffs) -> Floats:
    """The weights whose sums are the first class's error area, the second's, and both together."""
    errors = payoffs.errors
    return np.array([errors * [[1], [0]], errors * [[0], [1]], errors])
