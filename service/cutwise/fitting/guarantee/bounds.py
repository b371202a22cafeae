"""An upper confidence bound on the probability that a limit caps, from how many rows of each class get its action."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.criteria.limit import Limit
from cutwise.distributions.numerics.clopper_pearson import clopper_pearson
from cutwise.fitting.data.design_effects import overall_design_effect, tail_effect
from cutwise.fitting.data.sample import Sample

_TAILS = np.array([0.03, 0.06, 0.12, 0.25, 1])
LOWERINGS: list[float] = (0.999**1.3 ** np.arange(32)).tolist()
"""Each round's mildest factor on a limit that fails. They fall, since among tied rows a small step changes nothing."""
STEEPEST_LOWERING = 0.9
"""For a limit that fails only on tied rows, where the excess is a whole group's and says little of the step."""


class Strata(NamedTuple):
    """How the rows were drawn."""

    sizes: Floats
    """The effective sample size of each class."""
    stated_priors: bool
    """If not, the rows are one random sample, and the classes' shares are themselves estimates."""
    shared_effects: Floats | float = 1.0
    """With clusters: the further design effect on each class, for a limit that spans classes."""

    @classmethod
    def of(
        cls, samples: Sequence[Sample], rates: Sequence["LimitedRate"], level: float, *, stated_priors: bool
    ) -> "Strata":
        """The cutoff is yet to be found, so clusters get the greatest design effect of any tail that it might bound."""
        sizes = np.array([_effective_size(sample) for sample in samples])
        if not samples[0].members:
            return cls(sizes, stated_priors)
        shares = np.unique([*_TAILS[:-1], 0.5, *(rate.limit.max for rate in rates if 0 < rate.limit.max < _TAILS[0])])
        effects = np.array([tail_effect(sample, shares, level) for sample in samples])
        sizes = np.minimum(sizes, [sample.size for sample in samples] / effects)
        if all(rate.limit.given_class for rate in rates):
            return cls(sizes, stated_priors)
        overall = tail_effect(Sample.joined(samples), shares, level)
        for own in () if stated_priors else samples:
            is_own = [np.full(len(sample.values), float(sample is own)) for sample in samples]
            overall = max(overall, overall_design_effect(samples, is_own, level))
        return cls(sizes, stated_priors, np.maximum(overall / effects, 1))

    def of_classes(self, kept: Mask) -> "Strata":
        return Strata(self.sizes[kept], self.stated_priors, np.broadcast_to(self.shared_effects, kept.shape)[kept])

    def scaled(self, factor: float) -> "Strata":
        return self._replace(sizes=self.sizes * factor)


@dataclass(frozen=True)
class LimitedRate:
    """The probability that a limit caps, as a function of `shares`: P(its action | class), a column for each rule."""

    limit: Limit
    action: int
    counted: Mask
    """The classes that count against the limit."""
    weights: Floats
    """The priors, or 1 within a given class."""

    @classmethod
    def of(cls, limit: Limit, compiled: CompiledProblem) -> Self:
        payoffs, name = compiled.payoffs, limit.given_class or limit.class_
        counted = np.array([name in (None, each) for each in payoffs.classes])
        action = payoffs.actions.index(limit.action or limit.given_action or "")
        return cls(limit, action, counted, counted * 1.0 if limit.given_class else compiled.priors)

    @property
    def is_ratio(self) -> bool:
        return self.limit.given_action is not None

    def estimate(self, shares: Floats) -> Floats:
        counted: Floats = (self.weights * self.counted) @ shares
        return counted / np.maximum(self.weights @ shares, np.finfo(float).tiny) if self.is_ratio else counted

    def upper_bound(self, shares: Floats, strata: Strata, alpha: float) -> Floats:
        """Clopper-Pearson for one count. Under stated priors the classes' counts are combined by MOVER."""
        sizes = strata.sizes if self.limit.given_class else strata.sizes / strata.shared_effects
        if strata.stated_priors or self.limit.given_class:
            return self._stratified(shares, sizes, alpha)
        # Where effective sizes are out of proportion to the priors, the class with the heaviest rows sets the size.
        size = (sizes / self.weights).min()
        trials = size * (self.weights @ shares) if self.is_ratio else np.array(size)
        share = self.estimate(shares)
        return clopper_pearson(share * trials, (1 - share) * trials, alpha)

    def _stratified(self, shares: Floats, sizes: Floats, alpha: float) -> Floats:
        """For a sum a, the bound is a + √Σₖ(wₖ(uₖ - pₖ))². For the odds a / b it is Donner and Zou's MOVER-R."""
        own, others = self.counted, ~self.counted
        above = _margin(shares[own], self.weights[own], sizes[own], alpha)
        counted = self.weights[own] @ shares[own]
        if not self.is_ratio:
            return np.asarray(counted + above)
        below = _margin(1 - shares[others], self.weights[others], sizes[others], alpha)
        rest = self.weights[others] @ shares[others]
        odds = counted * rest + np.sqrt((counted * below) ** 2 + above**2 * (rest**2 - below**2).clip(0))
        return np.asarray(np.where(rest > below, odds / (odds + rest**2 - below**2), 1.0))


def _effective_size(sample: Sample) -> float:
    """Kish's size is Σw / (Σw² / Σw). A limit rests on a tail's rows, so if those are heavier they set it."""
    if sample.is_whole or not sample.size:
        return sample.size
    if sample.values.ndim == 2:
        return min(_effective_size(sample.with_values(column)) for column in sample.values.T)
    weights = sample.counts
    squares = weights**2 / (1 if sample.draws is None else sample.draws)
    parts = [sample.values <= end for end in sample.quantiles(_TAILS)]
    parts += [sample.values >= end for end in sample.quantiles(1 - _TAILS)]
    return sample.size / max(float(squares[part].sum() / weights[part].sum()) for part in parts)


def _margin(shares: Floats, weights: Floats, sizes: Floats, alpha: float) -> Floats:
    bounds = clopper_pearson(shares * sizes[:, None], (1 - shares) * sizes[:, None], alpha)
    return np.asarray(np.linalg.norm(weights[:, None] * (bounds - shares), axis=0))
