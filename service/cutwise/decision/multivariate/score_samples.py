"""Three or more classes as samples of their discriminants. The formulas pick the action; the samples give its figures.

A case with likelihoods fₖ takes the action a with the least Σₖ losses[k, a] fₖ. Each limit adds its own table to the
losses, times a Lagrange multiplier: the least with which the samples keep that limit.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.criteria import Criterion, ExpectedUtility
from cutwise.decision.criteria.limit import Limit, limited_loss
from cutwise.decision.multivariate.areas import best_actions
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.posteriors import posteriors_of

# A multiplier is sought between these, in units of the losses.
_LEAST_MULTIPLIER, _MOST_MULTIPLIER = 1e-9, 1e15
_BISECTIONS = 32
_SWEEPS = 12


class SampledRule(NamedTuple):
    losses: Floats
    """By class and action, with the limits' terms. None is negative."""
    confusion: Floats
    shadow_prices: list[float] | None = None


def likelihoods_of(scores: Floats) -> Floats:
    """By class and case, from a row for each case of the later classes' log likelihood ratios to the first."""
    return posteriors_of(np.vstack([np.zeros(len(scores)), scores.T]))


class ScoreSamples:
    def __init__(self, scores: Sequence[Floats], counts: Sequence[Floats]) -> None:
        """For each class: a row of scores for each case, and how many cases each row stands for."""
        self._likelihoods, self._counts = likelihoods_of(np.concatenate(scores)), np.concatenate(counts)
        self._classes: Indices = np.repeat(np.arange(len(scores)), [len(own) for own in scores])

    def actions(self, losses: Floats) -> Indices:
        return best_actions(losses, self._likelihoods)

    def confusion(self, losses: Floats) -> Floats:
        cells = self._classes * losses.shape[1] + self.actions(losses)
        table = np.bincount(cells, self._counts, losses.size).reshape(losses.shape)
        return np.asarray(table / table.sum(axis=1, keepdims=True))

    @np.errstate(all="ignore")
    def best_rule(self, payoffs: Payoffs, priors: Floats, criterion: Criterion) -> SampledRule:
        losses = payoffs.losses(priors)
        if not isinstance(criterion, ExpectedUtility) or not criterion.limits:
            return SampledRule(losses, self.confusion(losses))
        return self._within(CompiledProblem.without_reading(payoffs, priors, criterion), criterion.limits)

    def _loss(self, compiled: CompiledProblem, losses: Floats, confusion: Floats) -> float:
        """What ranks the rules that keep the limits."""
        return float(np.vdot(confusion, compiled.losses))

    def _scale(self, objective: Objective) -> float:
        """The size of the losses."""
        return objective.scale

    def _within(self, compiled: CompiledProblem, limits: list[Limit]) -> SampledRule:
        """Dual coordinate ascent, by bisection on each multiplier. Of the rules that keep every limit, the cheapest."""
        objective = limited_loss(compiled, compiled.losses, limits)
        tables, multipliers, kept = objective.weights[1:-1], np.zeros(len(limits)), []
        scale = self._scale(objective)

        def broken() -> Floats:
            losses = compiled.losses + np.tensordot(multipliers, tables, 1)
            losses -= losses.min(axis=1, keepdims=True)
            confusion = self.confusion(losses)
            excesses: Floats = (tables * confusion).sum(axis=(1, 2)) - objective.bounds
            if excesses.max() <= 0:
                kept.append((self._loss(compiled, losses, confusion), losses, confusion, multipliers.copy()))
            return excesses

        for sweep in range(2 * _SWEEPS):
            before = multipliers.copy()
            for at in range(len(limits)):
                # Steps in the samples can make limits take turns to fail, so later sweeps only raise, and overshoot.
                multipliers[at] = 0 if sweep < _SWEEPS else multipliers[at] * 1.02
                if broken()[at] > 0:
                    low, high = _LEAST_MULTIPLIER * scale, _MOST_MULTIPLIER * scale
                    for _ in range(_BISECTIONS):
                        multipliers[at] = middle = math.sqrt(low * high)
                        low, high = (middle, high) if broken()[at] > 0 else (low, middle)
                    multipliers[at] = high
            excesses = broken()
            is_settled = len(limits) == 1 or np.allclose(multipliers, before, rtol=1e-3, atol=0)
            if kept and (is_settled or sweep >= _SWEEPS - 1):
                break
        if not kept:
            position = int((excesses / objective.units).argmax())
            limit, beside = limits[position], " beside the other limits" * (len(limits) > 1)
            raise InputError(
                f"No rule was found that keeps {limit} within {limit.aim:g}{beside}. Raise a max, or remove a limit.",
                *("criterion", "limits", position),
            )
        # Of equals the last, whose multipliers are the least.
        _, losses, confusion, multipliers = min(reversed(kept), key=lambda each: each[0])
        prices = [
            limit.shadow_price(compiled, confusion, multiplier)
            for limit, multiplier in zip(limits, multipliers.tolist(), strict=True)
        ]
        return SampledRule(losses, confusion, prices)
