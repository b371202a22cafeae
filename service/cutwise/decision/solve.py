"""Solving a problem."""

import numpy as np

from cutwise.contract.operation import operation
from cutwise.decision.describe import describe
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.decision.task import Choice, Task


@np.errstate(all="ignore")
def choose(task: Task) -> Choice:
    """The rule alone, without a report on it."""
    return task.criterion.choose(task)


@operation(Problem)
@np.errstate(all="ignore")
def solve(problem: Problem) -> Solution:
    """Find the best thresholds for a problem, with their error areas and what they are worth."""
    task = problem.task()
    return describe(task, task.criterion.choose(task))
