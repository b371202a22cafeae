"""The user's own rule."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cutwise.contract.errors import InputError
from cutwise.contract.fields import Name, Number
from cutwise.contract.models import Range, omitted
from cutwise.decision.compiled import Choice, CompiledProblem
from cutwise.decision.criteria.base import BaseCriterion, example
from cutwise.decision.criteria.optimising import Optimising
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.rule import Rule


class Fixed(BaseCriterion):
    """Your own cutoffs, evaluated as they stand."""

    model_config = example("fixed", thresholds=[4.5], actions=["sound", "cracked"])

    type: Literal["fixed"] = "fixed"
    """The criterion's name."""
    thresholds: list[Number] = Field(max_length=100_000, fail_fast=True)
    """The cutoffs, ascending."""
    actions: list[Name] = Field(fail_fast=True)
    """The action below the first cutoff, between each pair, and from the last one up."""
    chosen_for: Annotated[Optimising, Field(discriminator="type")] | None = omitted()
    """The criterion that led to these cutoffs, which a fit fills in. `validate` judges them by it. Default: by cost."""
    within: Range | None = omitted()
    """Where `drift` and `sensitivity` may put the cutoffs when they choose again. A fit gives its detection limits."""

    @model_validator(mode="after")
    def _is_a_rule(self) -> Self:
        for position, (lower, upper) in enumerate(pairwise(self.thresholds), 1):
            if lower >= upper:
                raise InputError(
                    f"The thresholds must ascend, but {upper} follows {lower}. Sort them.", "thresholds", position
                )
        if len(self.actions) != len(self.thresholds) + 1:
            raise InputError(
                f"Found {len(self.actions)} actions. Give {len(self.thresholds) + 1}: one more than thresholds.",
                "actions",
            )
        return self

    @property
    def has_grey_zone(self) -> bool:
        return self.chosen_for is not None and self.chosen_for.has_grey_zone

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        rule = self._rule(payoffs)
        if self.chosen_for:
            try:
                self.chosen_for.check(payoffs, None)
            except InputError as error:
                raise InputError(error.faults[0].detail, "criterion", "chosen_for") from None
        if isinstance(order, list) and not rule.keeps_to([payoffs.actions.index(action) for action in order]):
            raise InputError("The fixed rule's actions come in another order than this. Remove order.", "order")

    def choose(self, compiled: CompiledProblem) -> Choice:
        rule = self._rule(compiled.payoffs)
        return Choice(rule, rule.actions)

    def _rule(self, payoffs: Payoffs) -> Rule:
        actions = [payoffs.action_index(name, "criterion", "actions", at) for at, name in enumerate(self.actions)]
        return Rule.tidy(self.thresholds, actions)
