"""Youden's index, for any number of classes."""

from typing import Literal

import numpy as np

from cutwise.decision.criteria.base import BaseCriterion, example
from cutwise.decision.task import Choice, Task


class Youden(BaseCriterion):
    """The highest sum of the classes' correct rates. Priors and costs play no part."""

    model_config = example("youden")

    type: Literal["youden"]
    """The criterion's name."""

    def choose(self, task: Task) -> Choice:
        shape = task.shape("auto")
        rule, ties = shape.best(1 - np.eye(shape.action_count)[task.payoffs.right])
        return Choice(rule, shape.order, ties)
