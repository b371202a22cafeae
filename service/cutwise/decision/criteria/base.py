"""What every criterion has."""

from abc import abstractmethod
from typing import Any, Self

from pydantic import ConfigDict

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Model, examples
from cutwise.decision.compiled import Choice, CompiledProblem
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.payoffs import Payoffs


def example(name: str, **fields: Any) -> ConfigDict:
    return examples({"type": name, **fields})


class BaseCriterion(Model):
    type: str

    @property
    def is_plain(self) -> bool:
        return False

    @property
    def has_grey_zone(self) -> bool:
        """Whether the rule may abstain, though no `abstain_cost` is given."""
        return False

    def linear_losses(self, compiled: CompiledProblem) -> Floats | None:
        """The classes-by-actions table whose expected value this criterion minimises, if it is that simple."""
        return None

    def stated_limits(self, payoffs: Payoffs) -> list[Limit]:
        """The probabilities that this criterion caps. A fit guarantees them on new cases."""
        return []

    def tightened(self, margins: list[float]) -> Self:
        """With each of those limits lower by its margin."""
        return self

    def limited_losses(self, compiled: CompiledProblem) -> Floats:
        """The classes-by-actions table whose expected value it minimises within those limits."""
        return compiled.losses

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        """Refuse a problem that this criterion does not fit."""

    @abstractmethod
    def choose(self, compiled: CompiledProblem) -> Choice: ...
