"""Samples of cases with their stakes, on which the limits' multipliers are found and the money is counted."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.multivariate.areas import best_actions
from cutwise.decision.multivariate.score_samples import ScoreSamples
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.stakes.amounts import per_stake_of
from cutwise.decision.stakes.model import StakedCases
from cutwise.decision.stakes.rule import StakedRule, with_stakes


class StakedSamples(ScoreSamples):
    def __init__(self, cases: Sequence[Floats], counts: Sequence[Floats], payoffs: Payoffs, priors: Floats) -> None:
        """For each class, a row for each case: its log likelihood ratios, its stake, and the amount to count."""
        super().__init__([own[:, :-2] for own in cases], counts)
        stakes, self._amounts = np.concatenate([own[:, -2:] for own in cases]).T
        self._likelihoods = with_stakes(self._likelihoods, stakes)
        self._shares = np.concatenate([own / own.sum() for own in counts])
        self._payoffs, self._priors, self._rule = payoffs, priors, StakedRule.of(payoffs, priors)

    @classmethod
    def of(cls, cases: Sequence[StakedCases], payoffs: Payoffs, priors: Floats) -> Self:
        return cls([own.table[:, :-2] for own in cases], [own.table[:, -2] for own in cases], payoffs, priors)

    def actions(self, losses: Floats) -> Indices:
        return best_actions(self._rule._replace(losses=losses).table, self._likelihoods)

    def cost_of_stakes(self, losses: Floats) -> float:
        """What the cases' stakes add to the expected cost of the rule with these losses."""
        per_stake = per_stake_of(self._payoffs)[self._classes, self.actions(losses)]
        return self._mean(self._amounts * per_stake)

    @property
    def mean_stakes(self) -> Floats:
        return np.asarray(np.bincount(self._classes, self._shares * self._amounts), dtype=np.float64)

    @property
    def cost_if_known(self) -> float:
        """The expected cost if each case's class were known."""
        costs = self._amounts[:, None] * per_stake_of(self._payoffs)[self._classes]
        return self._mean((costs - self._payoffs.utilities[self._classes]).min(axis=1))

    def risk(self, actions: Indices) -> float:
        """The posterior risk. The money lost on a sample hangs on a few large stakes, and would rank rules by luck."""
        return self._mean(np.take_along_axis(self._risks, actions[None], axis=0)[0])

    def _loss(self, compiled: CompiledProblem, losses: Floats, confusion: Floats) -> float:
        return self.risk(self.actions(losses))

    def _scale(self, objective: Objective) -> float:
        return self._mean(self._risks.max(axis=0)) or objective.scale

    @cached_property
    def _risks(self) -> Floats:
        """Each action's expected loss in each case."""
        evidence = self._priors @ self._likelihoods[: len(self._priors)]
        return np.asarray(self._rule.table.T @ self._likelihoods / evidence)

    def _mean(self, values: Floats) -> float:
        return float((self._priors[self._classes] * self._shares) @ values)
