"""Smoothed samples, whose folds and resamples are smoothed by one Newton step from the models of all the rows.

So each is a few matrix products, and many are done at once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.conditionals import Conditionals, SampleConditionals
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.splits import Partition
from cutwise.fitting.solving.empirical import counts_at
from cutwise.fitting.solving.estimates import Estimate, Refit, as_distributions, best_rule
from cutwise.fitting.solving.optima import optima, searched
from cutwise.fitting.solving.shown_order import with_shown_order
from cutwise.fitting.solving.template import ProblemTemplate, Solved

# Few enough to stay in the processor's cache.
_CELLS_AT_ONCE = 30_000
# In each class, and on average. With fewer rows, a fold's fit lies more than a step away. See `benchmarks/folds.py`.
_FEWEST_ROWS, _FEWEST_ON_AVERAGE = 5, 20
# A step does not undo all that the test rows taught. That flatters a fit to noise, unless every class has many rows.
_LEAST_SEPARATION, _MANY_ROWS = 2, 100


@dataclass
class SmoothedSamples(Estimate):
    """Point masses that stand in for the samples."""

    samples: Sequence[Sample]
    smoothed: SampleConditionals
    observed: SampleConditionals
    """The samples' own counts at the same points."""
    smoother: Callable[[Floats], Floats]
    """Smooths resamples or parts of those counts, many at once: by class, resample and point."""

    def solve(self, template: ProblemTemplate) -> Solved:
        template = with_shown_order(template, self.samples, self.smoothed, self.observed)
        return template.solve(as_distributions(self.smoothed))

    def refit(self, template: ProblemTemplate) -> Refit:
        return best_rule(template.compile(self.smoothed))

    def conditionals(self, template: ProblemTemplate) -> Conditionals:
        return self.smoothed

    def in_folds(self, partitions: Sequence[Partition], template: ProblemTemplate) -> Iterator[Refit] | None:
        least = self._sizes.min()
        is_near = least >= _FEWEST_ROWS and self._sizes.mean() >= _FEWEST_ON_AVERAGE
        is_clear = least >= _MANY_ROWS or self.separation > _LEAST_SEPARATION
        return self.fold_rules(partitions, template) if is_near and is_clear else None

    @property
    def separation(self) -> float:
        """The gap between the lowest and the highest class's mean ranks, in standard errors: Mann and Whitney's z."""
        shares = self.observed.counts / self.observed.counts.sum(axis=1, keepdims=True)
        pooled = shares.mean(axis=0)
        ranks = shares @ (pooled.cumsum() - pooled / 2)
        variance = (1 / self._sizes[[ranks.argmin(), ranks.argmax()]]).sum() / 12
        return float(np.ptp(ranks) / variance**0.5)

    def fold_rules(self, partitions: Sequence[Partition], template: ProblemTemplate) -> Iterator[Refit]:
        """The rule for each fold, by one step from this fit. The parts' values count at its nearest points."""
        folds = (own for each in partitions for own in self._training_counts(each))
        while batch := list(islice(folds, self._at_once)):
            for refit in self._rules(np.stack(batch, axis=1), template):
                if refit is None:
                    raise InputError("No rule meets the limits there.", "criterion")
                yield refit

    def in_resamples(self, count: int, template: ProblemTemplate, rng: np.random.Generator) -> Iterator[Refit | None]:
        """The rule on each stratified resample of samples whose counts are whole; None if it has none."""
        for left in range(count, 0, -self._at_once):
            size = min(left, self._at_once)
            drawn = [rng.multinomial(round(own.sum()), own / own.sum(), size) for own in self.observed.counts]
            yield from self._rules(np.array(drawn, dtype=np.float64), template)

    @property
    def _sizes(self) -> Floats:
        return np.array([sample.independent_size for sample in self.samples])

    @property
    def _at_once(self) -> int:
        return max(_CELLS_AT_ONCE // self.observed.counts.size, 1)

    def _training_counts(self, partition: Partition) -> Floats:
        """By fold, class and point."""
        samples = [sample for part in partition.parts for sample in part.samples]
        counts = counts_at(samples, self.observed.values).reshape(len(partition.parts), *self.observed.counts.shape)
        return np.asarray(counts.sum(axis=0) - counts[: partition.tested])

    @np.errstate(all="ignore")
    def _rules(self, observed: Floats, template: ProblemTemplate) -> list[Refit | None]:
        counts, values, totals = self.smoother(observed), self.observed.values, self.observed.totals
        # A last point without rows stands for the cut above all others.
        is_filled = np.ones((counts.shape[1], len(values) + 1), dtype=np.bool_)
        is_filled[:, :-1] = counts.any(axis=0)
        if (pruner := template.pruner(totals[:, 0])) is None:
            return [
                searched(template.compile(SampleConditionals(values[kept], own[:, kept])))
                for own, kept in zip(counts.swapaxes(0, 1), is_filled[:, :-1], strict=True)
            ]
        below = np.zeros((len(counts), *is_filled.shape))
        np.cumsum(counts, axis=2, out=below[..., 1:])
        below *= totals[..., None] / below[..., -1:]
        runs, places = is_filled.nonzero()
        return list(optima(template.compiled, pruner, runs, np.append(values, np.inf)[places], below[:, is_filled]))
