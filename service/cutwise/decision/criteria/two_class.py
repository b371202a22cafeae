"""Criteria that trade one class's error area against the other's."""

from abc import abstractmethod

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed
from cutwise.decision.criteria.base import BaseCriterion
from cutwise.decision.goals.goal import Goal
from cutwise.decision.goals.pursuit import pursue
from cutwise.decision.line import SampleLine
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.task import Choice, Findings, Task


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
        shape, goal, errors = task.shape("auto"), self.goal(task), task.payoffs.errors
        if not isinstance(task.line, SampleLine):
            # Where the error areas vanish they cannot place the threshold, but the densities still can.
            rule, ties = shape.best(errors)
            if not (shape.confusion(rule) * errors).any():
                return Choice(rule, shape.order, ties)
        outcome = pursue(shape, goal)
        return Choice(outcome.rule, shape.order, outcome.ties, lambda: Findings(notices=outcome.notices("score")))


def error_weights(payoffs: Payoffs) -> Floats:
    """The weights whose sums are the first class's error area, the second's, and both together."""
    errors = payoffs.errors
    return np.array([errors * [[1], [0]], errors * [[0], [1]], errors])
