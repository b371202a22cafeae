"""A solved problem, ready to classify with."""

from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError, within
from cutwise.decision.batch import Batch, Classification
from cutwise.decision.line import Line, SampleLine
from cutwise.decision.payoffs import table_rows
from cutwise.decision.pooling import PooledSamples
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule
from cutwise.decision.solution import Solution
from cutwise.decision.solve import solve

NO_ACTION = -1
_OUTLYING_TAIL = 1e-6
# Beyond this, log densities are too large for their differences to keep any digits.
_FAINTEST_LOG = -1e14
_FARTHEST_SPREADS = 1e6


class Classifier:
    """Takes its actions from the solution's thresholds, and never solves again."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Problem, solution: Solution) -> None:
        self.problem, self.solution = problem, solution
        self.task, self.rule = problem.task(), Rule.of(solution)
        line = self.task.line
        self.likelihoods: Line | PooledSamples = (
            PooledSamples(line, self.rule) if isinstance(line, SampleLine) else line
        )
        self._log_priors = np.log(self.task.priors)[:, None]
        self._names = np.array([*solution.actions, None], dtype=object)
        self._lay_out_cells(line.quantiles(_OUTLYING_TAIL), line.quantiles(_OUTLYING_TAIL, upper=True))

    @classmethod
    def solving(cls, problem: Problem) -> Self:
        """For a request whose `problem` is yet to be solved."""
        with within("problem"):
            return cls(problem, solve.run(problem))

    def _lay_out_cells(self, lows: Floats, highs: Floats) -> None:
        """Cut the line wherever the answer changes, so that one look-up gives all of it. NaN falls in the last cell."""
        valid_from, valid_to = self.problem.valid_range.ends if self.problem.valid_range else (-np.inf, np.inf)
        ends = np.nextafter([*highs, valid_to], np.inf)
        self._edges = np.unique([*self.rule.thresholds, *lows, *ends, valid_from, np.inf])
        starts = np.concatenate([[-np.inf], self._edges])
        self._usable = (starts >= valid_from) & (starts <= valid_to) & (starts < np.inf)
        ordinary = ((starts >= lows[:, None]) & (starts <= highs[:, None])).any(axis=0)
        self._unusual = ~(self._usable & ordinary)
        fallback = self.problem.fallback_action
        unusable_action = NO_ACTION if fallback is None else self.solution.actions.index(fallback)
        self._actions = np.where(self._usable, self.rule.actions_at(starts), unusable_action)
        self._action_names = self._names[self._actions]
        reach = _FARTHEST_SPREADS * (highs.max() - lows.min())
        self._readable = lows.min() - reach, highs.max() + reach

    def actions(self, x: Floats) -> Indices:
        """Positions in the solution's actions, or NO_ACTION."""
        return self._actions[self._edges.searchsorted(x, side="right")]

    @np.errstate(all="ignore")
    def log_likelihoods(self, x: Floats) -> Floats:
        """One row per class, for observations that are not missing; comparable within a column."""
        logs = self.likelihoods.log_densities(x)
        if (faint := logs.max(axis=0) < _FAINTEST_LOG).any():
            logs[:, faint] = self.likelihoods.log_densities(x[faint].clip(*self._readable))
        return np.minimum(logs, -_FAINTEST_LOG, out=logs)

    @np.errstate(all="ignore")
    def classify(self, batch: Batch) -> Classification:
        x = batch.observations
        cells = self._edges.searchsorted(x, side="right")
        unusual = self._unusual[cells].nonzero()[0]
        posteriors = None
        if batch.include_posteriors or batch.stakes is not None:
            posteriors = self._posteriors(x, cells, unusual)
        if posteriors is None or batch.stakes is None:
            actions = self._action_names[cells]
        else:
            actions = self._names[self._actions_at_stake(batch, batch.stakes, posteriors, self._actions[cells])]
        return Classification(
            actions=actions.tolist(),
            posteriors=dict(zip(self.solution.classes, posteriors, strict=True))
            if posteriors is not None and batch.include_posteriors
            else None,
            outliers=unusual[~np.isnan(x[unusual])].tolist() if len(unusual) else [],
        )

    def _posteriors(self, x: Floats, cells: Indices, unusual: Indices) -> Floats:
        if len(unusual):
            usable = self._usable[cells]
            logs = self.log_likelihoods(np.where(usable, x, 0.0))
            logs[:, ~usable] = np.nan
        else:
            logs = np.minimum(self.likelihoods.log_densities(x), -_FAINTEST_LOG)
        logs += self._log_priors
        logs -= logs.max(axis=0)
        np.exp(logs, out=logs)
        logs /= logs.sum(axis=0)
        return logs

    def _actions_at_stake(self, batch: Batch, stakes: Floats, posteriors: Floats, usual: Indices) -> Indices:
        """Each case's cheapest action; one without a posterior keeps its usual action."""
        if not self.problem.criterion.is_plain:
            raise InputError(
                "Stakes need the expected_utility criterion, without limits. Remove one or the other.", "stakes"
            )
        payoffs = self.task.payoffs
        stated = self.problem.actions or payoffs.classes
        per_stake = np.zeros(payoffs.utilities.shape)
        per_stake[:, : len(stated)] = table_rows(
            batch.costs_per_stake or [], payoffs.classes, stated, "costs_per_stake", own_action_is_free=True
        )
        per_stake -= per_stake.min(axis=1, keepdims=True)
        costs = payoffs.regrets.T @ posteriors + stakes * (per_stake.T @ posteriors)
        return np.where(np.isnan(posteriors[0]), usual, costs.argmin(axis=0))
