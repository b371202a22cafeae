"""The highest expected utility."""

from typing import Literal

from cutwise.decision.criteria.base import BaseCriterion
from cutwise.decision.task import Choice, Task


class ExpectedUtility(BaseCriterion):
    """The highest expected utility, which is the lowest expected cost."""

    type: Literal["expected_utility"]
    """The criterion's name."""

    @property
    def is_plain(self) -> bool:
        return True

    def choose(self, task: Task) -> Choice:
        shape = task.shape("free")
        rule, ties = shape.best(task.losses)
        return Choice(rule, shape.order, ties)
