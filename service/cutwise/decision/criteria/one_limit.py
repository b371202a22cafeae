"""Two-class criteria that keep one probability within a limit, and lower one class's error area."""

from abc import abstractmethod
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.fields import Name, Probability
from cutwise.decision.compiled import Choice, CompiledProblem
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.constrained.optimize import OptimizeResult, minimize
from cutwise.decision.criteria.base import example
from cutwise.decision.criteria.limit import Limit, limited_loss, minimize_within, reachable
from cutwise.decision.criteria.two_class import UNDERFLOW, TwoClassCriterion, error_weights
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.rule import Rule
from cutwise.decision.search.rule_space import RuleSpace

# Flagging less of the positive class than this is flagging nothing.
_LEAST_RECALL = 1e-12


class _OneLimit(TwoClassCriterion):
    @abstractmethod
    def _limit(self, payoffs: Payoffs) -> Limit:
        """The limit on one class's errors. The other class's error area is the loss."""

    def stated_limits(self, payoffs: Payoffs) -> list[Limit]:
        return [self._limit(payoffs)]

    def limited_losses(self, compiled: CompiledProblem) -> Floats:
        payoffs, limit = compiled.payoffs, self._limit(compiled.payoffs)
        errors: Floats = error_weights(payoffs)[1 - payoffs.classes.index(limit.given_class or limit.class_ or "")]
        return errors

    def objective(self, compiled: CompiledProblem, order: list[int] | None) -> Objective:
        return limited_loss(compiled, self.limited_losses(compiled), [self._limit(compiled.payoffs)])

    def _minimize(self, compiled: CompiledProblem, space: RuleSpace) -> OptimizeResult:
        payoffs = compiled.payoffs
        objective, result = minimize_within(compiled, space, self.limited_losses(compiled), [self._limit(payoffs)])
        return result._replace(rule=_with_slack_spent(compiled, space, objective, result.rule))

    def _when_areas_underflow(self, compiled: CompiledProblem, space: RuleSpace, separating: Rule) -> Rule:
        return _with_slack_spent(compiled, space, self.objective(compiled, space.order), separating)


class NeymanPearson(_OneLimit):
    """Two classes: at most this error area for one, and the lowest possible for the other."""

    model_config = example("neyman_pearson", **{"class": "cracked"}, max_error=0.05)

    type: Literal["neyman_pearson"] = "neyman_pearson"
    """The criterion's name."""
    class_: Annotated[Name, Field(alias="class")]
    """The class whose error area is limited."""
    max_error: Probability
    """The largest share of that class that may get the wrong action."""

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        super().check(payoffs, order)
        right = payoffs.actions[payoffs.right[payoffs.class_index(self.class_, "criterion", "class")]]
        if isinstance(order, list) and right not in order and self.max_error < 1:
            raise InputError(f"Without {quoted(right)} the lowest error that can be reached is 1. Add it.", "order")

    def _limit(self, payoffs: Payoffs) -> Limit:
        other = 1 - payoffs.classes.index(self.class_)
        return Limit(action=payoffs.actions[payoffs.right[other]], given_class=self.class_, max=self.max_error)

    def tightened(self, margins: list[float]) -> Self:
        return self.model_copy(update={"max_error": max(self.max_error - margins[0], 0)})


class Precision(_OneLimit):
    """Two classes: find as many positives as possible while at least this share of those flagged are right."""

    model_config = example("precision", positive="cracked", min_precision=0.9)

    type: Literal["precision"] = "precision"
    """The criterion's name."""
    positive: Name
    """The class to detect."""
    min_precision: Probability
    """The lowest permitted share of true positives among the flagged."""

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        super().check(payoffs, order)
        payoffs.class_index(self.positive, "criterion", "positive")

    def choose(self, compiled: CompiledProblem) -> Choice:
        choice = super().choose(compiled)
        recall, false_share = self._rates(compiled, choice.rule)
        if not (recall >= _LEAST_RECALL and 1 - false_share >= self.min_precision - 1e-11):
            # Far in a tail, precision comes within rounding of a bound that it never attains.
            highest = reachable(min(self._highest(compiled), self.min_precision * (1 - 1e-9)), is_highest=True)
            raise InputError(
                f"No rule reaches a precision of {self.min_precision:g} for {quoted(self.positive)}. "
                f"The highest that can be reached is {highest}: lower min_precision to that or less.",
                "criterion",
                "min_precision",
            )
        return choice

    def _limit(self, payoffs: Payoffs) -> Limit:
        positive = payoffs.classes.index(self.positive)
        flag = payoffs.actions[payoffs.right[positive]]
        return Limit(class_=payoffs.classes[1 - positive], given_action=flag, max=1 - self.min_precision)

    def tightened(self, margins: list[float]) -> Self:
        return self.model_copy(update={"min_precision": min(self.min_precision + margins[0], 1)})

    def _rates(self, compiled: CompiledProblem, rule: Rule) -> tuple[float, float]:
        """The rule's recall and false discovery rate."""
        payoffs, confusion = compiled.payoffs, compiled.confusion(rule)
        positive = payoffs.classes.index(self.positive)
        return confusion[positive, payoffs.right[positive]], self._limit(payoffs).value(compiled, confusion)

    def _highest(self, compiled: CompiledProblem) -> float:
        """Dinkelbach's method: each rule's false discovery rate is the next one's target, until none does better."""
        space, lowest = compiled.rule_space("auto"), 1.0
        counted, among = self._limit(compiled.payoffs).fraction(compiled)
        assert among is not None
        for _ in range(100):
            recall, false_share = self._rates(compiled, space.best(counted - lowest * among).rule)
            if recall < _LEAST_RECALL or false_share >= lowest:
                break
            lowest = false_share
        return 1 - lowest


def _with_slack_spent(compiled: CompiledProblem, space: RuleSpace, objective: Objective, rule: Rule) -> Rule:
    """Moves the threshold on to the limit, if the other class has a tail there whose gain is too small for doubles."""
    conditionals = compiled.conditionals
    is_one_cut = not isinstance(conditionals, SampleConditionals) and len(rule.thresholds) == 1
    if not is_one_cut or objective.merit(conditionals, rule).loss >= UNDERFLOW:
        return rule
    limited = int(objective.weights[0].sum(axis=1).argmin())
    weights = np.concatenate([np.zeros_like(objective.weights[:1]), objective.weights[1:]])
    weights[0, limited, compiled.payoffs.right[limited]] = 1
    edge = minimize(space._replace(order=rule.actions), objective._replace(weights=weights)).rule
    if compiled.confusion(edge)[limited] @ compiled.payoffs.errors[limited] < UNDERFLOW:
        return rule
    cuts = np.array(edge.thresholds) + 0.5 * conditionals.discrete
    places = cuts if len(cuts) else conditionals.points()[[0, -1]]
    return edge if (conditionals.laws[1 - limited].log_density(places) > -np.inf).all() else rule
