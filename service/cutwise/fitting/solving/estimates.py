"""The forms in which an estimator can state p(x | class), and how each leads to a rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.models import Notice
from cutwise.decision.compiled import Choice, CompiledProblem
from cutwise.decision.conditionals import Conditionals, SampleConditionals, conditionals_of
from cutwise.decision.multivariate.areas import accuracy_for
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.rule import Rule
from cutwise.decision.solve import choose
from cutwise.distributions.families.tabulated import Empirical
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.splits import Partition
from cutwise.fitting.solving.empirical import empirical_optimum, is_short, neighbours, thinned, unbinned
from cutwise.fitting.solving.shown_order import with_shown_order
from cutwise.fitting.solving.template import ProblemTemplate, Solved

_TIES_KEPT = 100


class Refit(NamedTuple):
    """What a fold or a resample needs of a fit. It has a score only with several features."""

    rule: Rule
    confusion: Floats
    actions_at: Callable[[Floats], Indices]
    score: Any = None
    scores_at: Callable[[Floats], Floats] | None = None
    cost_of_stakes: float = 0.0

    def on_score(self, scores_at: Callable[[Floats], Floats], score: Any = None) -> "Refit":
        """This rule for one feature, as a rule for several."""
        return Refit(self.rule, self.confusion, lambda x: self.rule.actions_at(scores_at(x)), score, scores_at)


@dataclass(kw_only=True)
class Estimate(ABC):
    warnings: Sequence[Notice] = ()
    default_terms: dict[str, Any] = field(default_factory=dict)
    """Fields of `Terms` to use if the request states none."""
    reports: dict[str, Any] = field(default_factory=dict)
    """Fields of `Fit` that only this model fills."""

    @abstractmethod
    def solve(self, template: ProblemTemplate) -> Solved:
        """The problem and the solution of the answer."""

    @abstractmethod
    def refit(self, template: ProblemTemplate) -> Refit:
        """The same rule, without the cost of a report on it."""

    @abstractmethod
    def conditionals(self, template: ProblemTemplate) -> Conditionals:
        """The classes along the thresholds' axis."""

    def in_folds(self, partitions: Sequence[Partition], template: ProblemTemplate) -> Iterator[Refit] | None:
        """The rule for each fold of the rows that this was fitted to. None if each must be fitted from the start."""
        return None


@dataclass
class Densities(Estimate):
    """A distribution of one feature for each class."""

    distributions: Sequence[Any]

    def solve(self, template: ProblemTemplate) -> Solved:
        model = self.conditionals(template)
        return with_shown_order(template, template.rows.samples, model).solve(self.distributions)

    def refit(self, template: ProblemTemplate) -> Refit:
        return best_rule(template.compile(self.conditionals(template)))

    def conditionals(self, template: ProblemTemplate) -> Conditionals:
        return conditionals_of([each.law() for each in self.distributions])


@dataclass
class JointDensities(Densities):
    """A distribution of several features for each class. A refit integrates only as finely as `size` rows warrant."""

    size: float

    def solve(self, template: ProblemTemplate) -> Solved:
        return template.solve(self.distributions)

    def refit(self, template: ProblemTemplate) -> Refit:
        classifier = Classifier.solving(template.problem(self.distributions), accuracy_for(self.size))
        solution = classifier.solution
        return Refit(classifier.rule, solution.confusion_table(), classifier.actions, solution.score, classifier.scores)

    def conditionals(self, template: ProblemTemplate) -> Conditionals:
        return template.problem(self.distributions).compile(accuracy_for(self.size)).conditionals


@dataclass
class RawSamples(Estimate):
    """Each class's empirical distribution. The rule is exact on all the rows, though the problem may be thinned."""

    samples: Sequence[Sample]

    def solve(self, template: ProblemTemplate) -> Solved:
        if is_short(self.samples):
            return template.solve([Empirical(values=each.values, weights=each.weights) for each in self.samples])
        template = with_shown_order(template, self.samples)
        choice = self._optimum(template)
        cuts = [*choice.rule.thresholds, *choice.ties[:_TIES_KEPT]]
        distributions = as_distributions(thinned(self.samples, neighbours(self.samples, cuts)))
        if Rule.of((solved := template.solve(distributions)).solution) == choice.rule:
            return solved
        notice = Notice(
            code="tied_optima" if choice.ties else "rule_fixed",
            detail="The problem holds too few points to single out the rule that is best on all the rows"
            f"{f', which has {len(choice.ties):,} equals' if choice.ties else ''}. So its criterion states that rule.",
        )
        return template.held_to(choice.rule).solve(distributions)._replace(warnings=[notice])

    def refit(self, template: ProblemTemplate) -> Refit:
        rule = self._optimum(template).rule
        cuts = np.array([-np.inf, *rule.thresholds, np.inf])
        masses = np.array([np.diff(sample.below(cuts)) / sample.size for sample in self.samples])
        return Refit(rule, rule.confusion(masses, len(template.payoffs.actions)), rule.actions_at)

    def conditionals(self, template: ProblemTemplate) -> Conditionals:
        return unbinned(self.samples)

    def _optimum(self, template: ProblemTemplate) -> Choice:
        sizes = np.array([sample.size for sample in self.samples])
        return empirical_optimum(self.samples, template.compiled, template.pruner(sizes))


@dataclass
class Scored(Estimate):
    """A problem's `score`, which maps each row to one number, and any one-feature estimate of those numbers."""

    score: Any
    of_scores: Estimate
    held_out: Rows | None = None
    """Each row's score under a fit that did not see it, if the estimator has found that."""

    def solve(self, template: ProblemTemplate) -> Solved:
        return self.of_scores.solve(replace(template, score=self.score))

    def refit(self, template: ProblemTemplate) -> Refit:
        return self.of_scores.refit(template).on_score(self.score.at, self.score)

    def conditionals(self, template: ProblemTemplate) -> Conditionals:
        return self.of_scores.conditionals(template)


@np.errstate(all="ignore")
def best_rule(compiled: CompiledProblem) -> Refit:
    rule = choose(compiled).rule
    return Refit(rule, compiled.confusion(rule), rule.actions_at)


def as_distributions(conditionals: SampleConditionals) -> list[Empirical]:
    return [Empirical(values=conditionals.values[row > 0], weights=row[row > 0]) for row in conditionals.counts]
