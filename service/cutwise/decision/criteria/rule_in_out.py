"""A diagnostic test with a grey zone, as papers state it."""

from typing import Literal, Self

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed
from cutwise.contract.fields import Name, Probability
from cutwise.decision.compiled import Choice, CompiledProblem, Findings
from cutwise.decision.constrained.optimize import OptimizeResult
from cutwise.decision.criteria.base import BaseCriterion, example
from cutwise.decision.criteria.limit import Limit, minimize_within
from cutwise.decision.payoffs import ABSTAIN, Payoffs
from cutwise.decision.rule import Rule

# What an error weighs beside an undecided case. It only places a lone cutoff: around a zone, the limits fix the errors.
_ERROR_WEIGHT = 1e-4
# The cases of a class without a prior still count for a little, so that its cutoff has a place.
_LEAST_PRIOR = 1e-3


class RuleInOut(BaseCriterion):
    """Two classes: the narrowest `abstain` zone with which ruling out keeps a sensitivity, and ruling in a specificity.
    If one cutoff does both, it is the one of those with the highest Youden index. It needs no costs."""

    model_config = example("rule_in_out", positive="cracked", min_sensitivity=0.95, min_specificity=0.9)

    type: Literal["rule_in_out"] = "rule_in_out"
    """The criterion's name."""
    positive: Name
    """The class to detect."""
    min_sensitivity: Probability
    """The least share of positive cases that are not ruled out."""
    min_specificity: Probability
    """The least share of the other cases that are not ruled in."""

    @property
    def has_grey_zone(self) -> bool:
        return True

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        if len(payoffs.classes) != 2 or len(set(payoffs.right)) != 2 or payoffs.undecided != [payoffs.abstain]:
            raise InputError(
                "rule_in_out needs two classes, and beside 'abstain' one right action for each. The classes are "
                f"{listed(payoffs.classes)}, and the actions {listed(payoffs.actions)}. Use limits instead.",
                "criterion",
            )
        payoffs.class_index(self.positive, "criterion", "positive")
        if isinstance(order, list) and ABSTAIN not in order:
            raise InputError("rule_in_out needs a place for its grey zone. Put 'abstain' between the others.", "order")

    def stated_limits(self, payoffs: Payoffs) -> list[Limit]:
        positive = payoffs.classes.index(self.positive)
        return [
            # Rounding keeps 1 - 0.9 from falling short of one row in ten.
            Limit(
                action=payoffs.actions[payoffs.right[1 - own]],
                given_class=payoffs.classes[own],
                max=round(1 - least, 15),
            )
            for own, least in ((positive, self.min_sensitivity), (1 - positive, self.min_specificity))
        ]

    def tightened(self, margins: list[float]) -> Self:
        pairs = zip(("min_sensitivity", "min_specificity"), margins, strict=True)
        return self.model_copy(update={name: min(getattr(self, name) + margin, 1) for name, margin in pairs})

    def limited_losses(self, compiled: CompiledProblem) -> Floats:
        priors = compiled.priors.clip(_LEAST_PRIOR)
        losses: Floats = _ERROR_WEIGHT * priors.min() * compiled.payoffs.errors
        losses[:, compiled.payoffs.abstain] = priors
        return losses

    def choose(self, compiled: CompiledProblem) -> Choice:
        space, limits = compiled.rule_space("auto"), self.stated_limits(compiled.payoffs)
        losses, order = self.limited_losses(compiled), space.order

        def best(order: list[int] | None) -> OptimizeResult:
            return minimize_within(compiled, space._replace(order=order), losses, limits)[1]

        is_one_zone = order and len(order) == len(set(order)) == 3 and order[1] == compiled.payoffs.abstain
        if order and is_one_zone and not compiled.conditionals.discrete:
            # Each limit holds one cutoff, so each is a line search. If they cross, one cutoff does both.
            below, above = best(order[:2]).rule, best(order[1:]).rule
            if len(ends := below.thresholds + above.thresholds) == 2:
                rule, ties = (Rule(ends, order), []) if ends[0] < ends[1] else best(order[::2])[:2]
                return Choice(rule, order, ties)
        result = best(order)
        return Choice(result.rule, order, result.ties, lambda: Findings(notices=result.notices("share between")))
