"""What every criterion has."""

from abc import abstractmethod

from cutwise.contract.errors import InputError, listed
from cutwise.contract.models import Model
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.task import Choice, Task


class BaseCriterion(Model):
    type: str

    @property
    def is_plain(self) -> bool:
        return False

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        """Refuse a problem that this criterion does not fit."""

    @abstractmethod
    def choose(self, task: Task) -> Choice: ...


class TwoClassCriterion(BaseCriterion):
    """A criterion that trades one class's error area against the other's."""

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        remedy = "Use expected_utility, with limits if need be, or minimax."
        if len(payoffs.classes) != 2:
            raise InputError(
                f"{self.type} compares two classes, and there are {len(payoffs.classes)}. {remedy}", "criterion"
            )
        if len(payoffs.actions) != 2 or payoffs.right[0] == payoffs.right[1]:
            raise InputError(
                f"{self.type} needs two actions, each right for one class, and there are {listed(payoffs.actions)}. {remedy}",
                "criterion",
            )
