"""A problem in numbers, and the choice that its criterion makes."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple, Protocol, Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice
from cutwise.decision.conditionals import Conditionals, SampleConditionals
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.rule import Rule
from cutwise.decision.search.auto_order import auto_order
from cutwise.decision.search.rule_space import RuleSpace
from cutwise.distributions.laws.point_masses import PointMasses


class Findings(NamedTuple):
    """What a criterion adds to the solution."""

    worst_priors: dict[str, float] | None = None
    shadow_prices: list[float] | None = None
    notices: Sequence[Notice] = ()


class Choice(NamedTuple):
    rule: Rule
    order: list[int] | None
    """The order that the rule was held to; None if it was free."""
    ties: Sequence[float] = ()
    findings: Callable[[], Findings] = Findings
    """Called only for a report, so that resampling does not pay for it."""
    lagrangian: Floats | None = None
    """With limits or minimax: the Lagrangian's losses, in the payoffs' units, which the rule minimises."""
    optimum: Rule | None = None
    """The compiled problem's `optimum`, if it was found on the way."""


class Chooser(Protocol):
    @property
    def is_plain(self) -> bool:
        """Whether this is expected utility without limits."""

    def choose(self, compiled: "CompiledProblem") -> Choice: ...


class CompiledProblem(NamedTuple):
    payoffs: Payoffs
    priors: Floats
    conditionals: Conditionals
    criterion: Chooser
    order: str | list[str] | None

    @classmethod
    def without_reading(cls, payoffs: Payoffs, priors: Floats, criterion: Chooser) -> Self:
        """Every class lies on one point. That serves for a criterion's tables, which need no distributions."""
        return cls(payoffs, priors, SampleConditionals(np.zeros(1), np.ones((len(priors), 1))), criterion, None)

    @property
    def losses(self) -> Floats:
        return self.payoffs.losses(self.priors)

    @property
    def _has_samples(self) -> bool:
        if isinstance(self.conditionals, SampleConditionals):
            return True
        return self.conditionals.discrete and any(isinstance(law, PointMasses) for law in self.conditionals.laws)

    def rule_space(self, default: str) -> RuleSpace:
        """The rules on offer, given the criterion's default order."""
        order = self.order or ("auto" if self._has_samples else default)
        places = None
        if isinstance(order, list):
            places = [action for action, _ in groupby(map(self.payoffs.actions.index, order))]
        elif order == "auto":
            places = auto_order(self.conditionals, self.payoffs, self.losses)
        return RuleSpace(self.conditionals, len(self.payoffs.actions), places)

    def confusion(self, rule: Rule) -> Floats:
        return rule.confusion(self.conditionals.masses(rule.thresholds), len(self.payoffs.actions))

    def loss(self, rule: Rule) -> float:
        """The rule's expected cost above that of knowing the class."""
        return float((self.confusion(rule) * self.losses).sum())

    def optimum(self) -> Rule:
        """The plain expected-utility rule in its default order, against which regret is measured."""
        return self._replace(order=None).rule_space("free").best(self.losses).rule
