"""Error areas without a closed form: summed over cells of constant density, or else by quasi-Monte Carlo."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.compiled import Choice, Chooser, CompiledProblem
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.multivariate.population import SCORE_DECIMALS, Population, ratio
from cutwise.decision.multivariate.quasi_monte_carlo import BinnedMasses, QuasiMonteCarlo
from cutwise.decision.multivariate.tabulation import exact_cells, tabulated
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.posteriors import posteriors_of
from cutwise.decision.rule import Rule, midpoint
from cutwise.distributions.laws.analytic import NO_POINTS

# Expected losses within this share of each other are equal but for rounding.
_TIE = 1e-13


class Accuracy(NamedTuple):
    """The size of the first round, and the standard errors at which to stop doubling it."""

    first_points: int
    error_rate: float
    error_area: float
    """Waived once the points are four times `first_points`."""

    @property
    def bins(self) -> int:
        """For each term of a convolution."""
        return 2 * math.isqrt(self.first_points)

    def is_met(self, standard_errors: tuple[float, float], points: int) -> bool:
        of_rate, of_area = standard_errors
        return of_rate <= self.error_rate and (of_area <= self.error_area or points >= 4 * self.first_points)


PROMISED_ERROR = 1e-4
# Under what is promised, since a standard error is itself an estimate.
FULL = Accuracy(2**16, 9e-5, 2e-4)
# For when only the rule is wanted.
ROUGH = Accuracy(2**12, 1, 1)


def accuracy_for(rows: float) -> Accuracy:
    """For a resample of this many rows: well within the noise of the rows themselves."""
    error = max(0.04 / math.sqrt(rows), FULL.error_rate)
    return Accuracy(ROUGH.first_points, error, 2 * error)


def on_score_table(
    population: Population,
    payoffs: Payoffs,
    priors: Floats,
    criterion: Chooser,
    order: str | list[str] | None,
    accuracy: Accuracy,
) -> tuple[CompiledProblem, float]:
    """Two classes as masses on a table of their log likelihood ratio, and the standard error of their error rate."""
    chooser = _AtCrossings(criterion) if criterion.is_plain else criterion

    def compiled_on(values: Floats, masses: Floats) -> CompiledProblem:
        return CompiledProblem(payoffs, priors, SampleConditionals(values, masses, [math.inf] * 2), chooser, order)

    if (cells := exact_cells(population)) is not None:
        values, bins = np.unique(ratio(np.log(cells)), return_inverse=True)
        return compiled_on(values, np.array([np.bincount(bins, row) for row in cells])), 0.0

    integral = QuasiMonteCarlo(tabulated(population, accuracy.bins), accuracy.first_points)
    blocks = [block._replace(points=NO_POINTS) for block in integral.round()]
    # Later points join the nearest of these, which leaves the masses between their midpoints unbiased.
    values = np.unique(np.concatenate([ratio(block.logs) for block in blocks]))
    cuts = midpoint(values[:-1], values[1:])
    binned = BinnedMasses(2, len(values), lambda logs: cuts.searchsorted(ratio(logs), side="right"))
    binned.add(blocks)
    while True:
        compiled = compiled_on(values, binned.masses())
        errors = binned.standard_errors(priors, payoffs.errors[:, chooser.choose(compiled).rule.actions_at(values)])
        if accuracy.is_met(errors, integral.points) or not integral.can_double:
            return compiled, errors[0]
        binned.add(integral.round())


class _AtCrossings(NamedTuple):
    """Moves each threshold from between two tabulated scores to where its two actions are exactly as good."""

    plain: Chooser
    is_plain: bool = True

    def choose(self, compiled: CompiledProblem) -> Choice:
        choice = self.plain.choose(compiled)
        values, losses = compiled.conditionals.points(), compiled.losses
        thresholds = list(choice.rule.thresholds)
        for position, (before, after) in enumerate(pairwise(choice.rule.actions)):
            added = losses[:, after] - losses[:, before]
            crossing = float(np.log(-added[0] / added[1]))
            if added[0] > 0 > added[1] and np.abs(values - crossing).min() > 2 * 10.0**-SCORE_DECIMALS:
                thresholds[position] = crossing
        ends = values.searchsorted([-np.inf, *thresholds, np.inf])
        if (np.diff(ends) <= 0).any():
            return choice
        return choice._replace(
            rule=Rule(thresholds, choice.rule.actions),
            order=choice.order if compiled.order else None,
            ties=choice.ties if thresholds == choice.rule.thresholds else (),
        )


def best_actions(regrets: Floats, beliefs: Floats) -> Indices:
    """The Bayes action for each column of class probabilities; of equals, the first."""
    losses = regrets.T @ beliefs
    is_worse = losses > losses.min(axis=0) * (1 + _TIE)
    # Counting the actions before the first best one is quicker than an argmin across rows.
    first, still_worse = is_worse[0].astype(np.uint16), is_worse[0]
    for row in is_worse[1:-1]:
        still_worse &= row
        first += still_worse
    return np.asarray(first, dtype=np.intp)


def with_ties_broken(regrets: Floats) -> Floats:
    """Each later action a trifle dearer, so that an exact comparison agrees with `best_actions`."""
    return regrets * (1 + _TIE * np.arange(regrets.shape[1]))


def confusion_of(population: Population, payoffs: Payoffs, priors: Floats, accuracy: Accuracy) -> tuple[Floats, float]:
    """P(action given class) when every point gets its best action, and the error rate's standard error."""
    log_priors, regrets, count = np.log(priors)[:, None], payoffs.regrets, len(payoffs.actions)

    def actions_at(logs: Floats) -> Indices:
        return best_actions(regrets, posteriors_of(logs + log_priors))

    if (cells := exact_cells(population)) is not None:
        actions = actions_at(np.log(cells))
        return np.array([np.bincount(actions, row, count) / row.sum() for row in cells]), 0.0
    integral = QuasiMonteCarlo(tabulated(population.aligned(), accuracy.bins), accuracy.first_points // 4)
    binned = BinnedMasses(len(priors), count, actions_at)
    while True:
        binned.add(integral.round())
        errors = binned.standard_errors(priors, payoffs.errors)
        if accuracy.is_met(errors, integral.points) or not integral.can_double:
            return binned.masses(), errors[0]
