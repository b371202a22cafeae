"""One-at-a-time sweeps: solving again with one number changed, and the regret of keeping the original rule."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.analysis.parameters import Scenario
from cutwise.decision.analysis.reopening import Margins
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.multivariate.quasi_monte_carlo import QuasiMonteCarlo
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule
from cutwise.decision.solve import solve

# Two rules are compared on the same points, so their difference needs fewer than an area would.
_POINTS, _MOST_WEIGHTS = 2**17, 2**21


class Reoptimized(NamedTuple):
    rule: Rule
    loss: float
    """The new rule's expected cost above that of knowing the class."""
    regret: float


class ThresholdSweeper:
    """For a problem with thresholds."""

    def __init__(self, problem: Problem, compiled: CompiledProblem, rule: Rule) -> None:
        self._problem, self.compiled, self.rule = problem, compiled, rule
        self.confusion, self.margins = compiled.confusion(rule), Margins.of(compiled)

    def run(self, varied: Scenario) -> Reoptimized:
        if varied.problem is self._problem:
            compiled = self.compiled._replace(payoffs=varied.payoffs, priors=varied.priors)
        elif varied.problem.is_joint and varied.problem.classes != self._problem.classes:
            return _with_other_classes(self._original, varied)
        else:
            compiled = varied.problem.compile()
        if self.margins:
            compiled = compiled._replace(criterion=self.margins.reopened(varied.problem.criterion, compiled))
        rule = compiled.criterion.choose(compiled).rule
        loss = compiled.loss(rule)
        return Reoptimized(rule, loss, compiled.loss(self.rule) - loss)

    @cached_property
    def _original(self) -> Classifier:
        return _solved(self._problem)


class DiscriminantSweeper:
    """For three or more classes in several features, whose rules are compared on common quasi-Monte Carlo points."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._original = problem, _solved(problem)
        self.confusion = self._original.solution.confusion_table()
        self._weights, (self._kept,) = _weighted_points(problem, self._original)

    def run(self, varied: Scenario) -> Reoptimized:
        if varied.problem is not self._problem:
            return _with_other_classes(self._original, varied)
        losses = varied.losses.T @ self._weights
        regret = float((_taken(losses, self._kept) - losses.min(axis=0)).sum())
        return Reoptimized(self._original.rule, max(float((self.confusion * varied.losses).sum()) - regret, 0), regret)


class ScoreSampleSweeper:
    """For three or more classes that are samples of a score's formulas, on which both rules are counted."""

    def __init__(self, problem: Problem) -> None:
        original = _solved(problem)
        self._problem, self._samples, self._rule = problem, problem.score_samples(), original.rule
        self._losses = np.array(original.solution.decision_costs or original.payoffs.losses(original.priors))
        self.confusion = original.solution.confusion_table()

    def run(self, varied: Scenario) -> Reoptimized:
        samples = self._samples if varied.problem is self._problem else varied.problem.score_samples()
        confusion = samples.best_rule(varied.payoffs, varied.priors, varied.problem.criterion).confusion
        loss, kept = (float(np.vdot(each, varied.losses)) for each in (confusion, samples.confusion(self._losses)))
        return Reoptimized(self._rule, loss, kept - loss)


Sweeper = ThresholdSweeper | DiscriminantSweeper | ScoreSampleSweeper


def _with_other_classes(original: Classifier, varied: Scenario) -> Reoptimized:
    """For changed class distributions. The score changes too, so the two rules are compared on common points."""
    changed = _solved(varied.problem)
    weights, (kept, taken) = _weighted_points(varied.problem, original, changed)
    losses = varied.losses.T @ weights
    regret = float((_taken(losses, kept) - _taken(losses, taken)).sum())
    return Reoptimized(changed.rule, changed.solution.value_of_perfect_information, regret)


def _solved(problem: Problem) -> Classifier:
    """The classifier without `valid_range`, of which error areas take no account."""
    return Classifier(problem.model_copy(update={"valid_range": None}), solve(problem))


def _weighted_points(problem: Problem, *rules: Classifier) -> tuple[Floats, Indices]:
    """Each class's mass at points that cover them all, and each rule's actions there."""
    count = len(problem.classes)
    integral = QuasiMonteCarlo(problem.population(), min(_POINTS, _MOST_WEIGHTS // count))
    shares, actions = [], []
    for block in integral.round():
        shares.append(block.shares())
        actions.append([rule.actions(block.points.T) for rule in rules])
    return np.hstack(shares) * (count / integral.points), np.hstack(actions)


def _taken(losses: Floats, actions: Indices) -> Floats:
    return losses[actions, np.arange(len(actions))]
