"""A problem that lacks only its classes' distributions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice
from cutwise.contract.reading import read
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.criteria import Fixed
from cutwise.decision.multivariate.areas import FULL
from cutwise.decision.payoffs import Payoffs, PayoffTable
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule
from cutwise.decision.solution import Solution
from cutwise.decision.solve import solution_of
from cutwise.decision.stakes.amounts import with_costs_per_stake
from cutwise.decision.stakes.model import Stakes
from cutwise.decision.terms import Terms
from cutwise.fitting.data.design_effects import effective_size
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.solving.pruning import Pruner


class Solved(NamedTuple):
    problem: Problem
    solution: Solution
    warnings: Sequence[Notice] = ()


@dataclass(frozen=True)
class ProblemTemplate:
    rows: Rows
    """They give the problem its classes, features and sample sizes."""
    priors: Floats
    terms: Terms
    score: Any = None
    costs_per_stake: PayoffTable | None = None

    @cached_property
    def payoffs(self) -> Payoffs:
        payoffs, table = self.terms.payoffs(self.rows.classes), self.costs_per_stake
        return payoffs if table is None else with_costs_per_stake(payoffs, table, self.terms.actions)

    @cached_property
    def compiled(self) -> CompiledProblem:
        """With placeholder conditionals, for a search to replace."""
        compiled = CompiledProblem.without_reading(self.payoffs, self.priors, self.terms.criterion)
        return compiled._replace(order=self.terms.order)

    def compile(self, conditionals: Conditionals) -> CompiledProblem:
        return CompiledProblem(self.payoffs, self.priors, conditionals, self.terms.criterion, self.terms.order)

    def with_terms(self, **changes: Any) -> Self:
        return replace(self, terms=read(Terms, dict(self.terms) | changes)) if changes else self

    def held_to(self, rule: Rule) -> Self:
        """With this rule as a `fixed` criterion, so that no later solve can move it."""
        own, actions = self.terms.criterion, [self.payoffs.actions[action] for action in rule.actions]
        purpose = own.chosen_for if isinstance(own, Fixed) else own
        within = self.rows.censoring.cuttable if self.rows.censoring else None
        fixed = Fixed(thresholds=rule.thresholds, actions=actions, chosen_for=purpose, within=within)
        return self.with_terms(criterion=fixed)

    def pruner(self, sizes: Floats) -> Pruner | None:
        """For samples of these sizes. None until the order is a list."""
        return Pruner.of(self.compiled, self.terms.criterion, sizes) if isinstance(self.terms.order, list) else None

    def problem(self, distributions: Sequence[Any], stakes: Stakes | None = None) -> Problem:
        columns = self.rows.classes, self.priors.tolist(), distributions, self.rows.samples
        classes = [
            {"name": name, "prior": prior, "distribution": distribution, "sample_size": effective_size(sample)}
            for name, prior, distribution, sample in zip(*columns, strict=True)
        ]
        own = {"score": self.score, "costs_per_stake": self.costs_per_stake, "stakes": stakes}
        return read(Problem, dict(self.terms, classes=classes, **self.rows.feature_fields, **own))

    def solve(self, distributions: Sequence[Any]) -> Solved:
        problem = self.problem(distributions)
        return Solved(problem, solution_of(problem, FULL))
