"""The likeliest mixture of one family, by expectation-maximisation over that family's own weighted fit.

A row with a label adds log(share · density) of its class to the likelihood, and one without adds the log of the sum
over the classes. That is right however the labelled rows were picked by their readings. For a censored
row, the probability of its stretch takes the density's place.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.errors import InputError
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.predict.univariate import stretch_masses
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.nonparametric import condensed
from cutwise.fitting.estimators.per_class import PerClass
from cutwise.fitting.estimators.squarem import Iterate, squarem

_GROUPS = 500
_FEWEST_ROWS = 4
# A normal's sd divides by n - 1, which is maximum likelihood only for very many rows.
_AS_IF_MANY, _TRACE = 1e9, 1e-18
# A normal class with more of its rows on one value is narrower than 0.6 of a rounding step. Its density there then
# overstates that value's probability, without bound as it shrinks.
_MOST_ON_ONE_VALUE = 2 / 3
# In log likelihood. One standard error of a parameter is worth 0.5.
_SETTLED, _ROUGHLY = 2e-3, 0.5
_STARTS_FOLLOWED = 2
_FIRST_CUTS = np.array([0.02, 0.15, 0.5, 0.85, 0.98])


class CollapseError(InputError):
    """A class has shrunk onto one value or a few rows, where the likelihood has no maximum."""


@dataclass(frozen=True, eq=False)
class Mixture:
    family: PerClass
    classes: Sequence[str]
    values: Floats
    """Ascending and distinct."""
    labelled: Floats
    """The rows known to be of each class, at each value."""
    unlabelled: Floats
    censoring: Censoring | None = None

    @classmethod
    def of(cls, family: PerClass, rows: Rows) -> Self:
        """From each class's rows and then those without a label."""
        samples = [_grouped(each, rows.censoring, _is_discrete(family)) for each in rows.samples]
        values = np.unique(np.concatenate([each.values for each in samples]))
        counts = np.array([np.bincount(values.searchsorted(each.values), each.counts, len(values)) for each in samples])
        counts = counts.astype(np.float64)
        return cls(family, rows.classes[:-1], values, counts[:-1], counts[-1], rows.censoring)

    @property
    def is_discrete(self) -> bool:
        return _is_discrete(self.family)

    @cached_property
    def pooled(self) -> Sample:
        return Sample(self.values, self.unlabelled + self.labelled.sum(axis=0))

    @cached_property
    def is_known(self) -> Mask:
        """Which values are readings, and not the keys of censored ones."""
        return ~np.isin(self.values, self.censoring.keys if self.censoring else [])

    @cached_property
    def has_labels(self) -> bool:
        return bool(self.labelled.any())

    def without_labels(self, class_count: int) -> Self:
        none = np.zeros((class_count, len(self.values)))
        return replace(self, classes=self.classes[:class_count], labelled=none, unlabelled=self.pooled.counts)

    def rows(self, expected: Floats, scale: float = 1) -> Rows:
        pairs = zip(expected * scale, expected > _TRACE, strict=True)
        samples = [Sample(self.values[kept], own[kept]) for own, kept in pairs]
        return Rows(list(self.classes), samples, censoring=self.censoring)

    def log_joint(self, fitted: Iterate) -> Floats:
        """log(share · density), by class and value."""
        laws = [each.law() for each in fitted.distributions]
        densities = np.array([law.log_density(self.values) for law in laws])
        if self.censoring:
            densities[:, ~self.is_known] = np.log(stretch_masses(Conditionals(laws), self.censoring.limits))
        totals = fitted.expected.sum(axis=1, keepdims=True)
        return np.asarray(np.maximum(densities, -1e200) + np.log(totals / totals.sum()))

    def step(self, expected: Floats) -> Iterate:
        """Fit each class to the rows expected of it, and share the unlabelled rows out again by Bayes's rule."""
        known = expected * self.is_known if self.censoring else expected
        totals, peaks = known.sum(axis=1).tolist(), known.max(axis=1).tolist()
        for own, total, peak in zip(expected, totals, peaks, strict=True):
            if not total >= _FEWEST_ROWS or (peak > _MOST_ON_ONE_VALUE * total and not self.is_discrete):
                raise CollapseError(f"{self.values[own.argmax()]:.6g}")
        distributions = self.family.fit(self.rows(expected, _AS_IF_MANY)).distributions
        logs = self.log_joint(Iterate(distributions, 0, expected))
        top = logs.max(axis=0)
        parts = np.exp(logs - top)
        total = parts.sum(axis=0)
        likelihood = self.unlabelled @ (top + np.log(total))
        parts *= self.unlabelled / total
        if self.has_labels:
            return Iterate(distributions, likelihood + np.vdot(self.labelled, logs), parts + self.labelled)
        return Iterate(distributions, likelihood, parts)

    def fit(self) -> Iterate:
        """The best of several starts. Classes that have no labelled row come in ascending order."""
        if not self.has_labels:
            return self._ascending(self._best(self._cuts()))
        starts = [self.labelled + self.unlabelled * share for share in self._nearest_label()]
        with suppress(InputError):
            starts.append(self._matched(self.without_labels(len(self.classes)).fit()))
        return self._ascending(self._best(starts or self._cuts()))

    def refit(self, fitted: Iterate, rng: np.random.Generator) -> Iterate:
        """To a resample of all the rows together, so that the classes' shares vary too."""
        cells, size = np.vstack([self.labelled, self.unlabelled]), self.pooled.size
        drawn = rng.multinomial(round(size), cells.ravel() / size).reshape(cells.shape).astype(np.float64)
        resample = replace(self, labelled=drawn[:-1], unlabelled=drawn[-1])
        start = resample.step(resample.labelled + self.posteriors(fitted) * resample.unlabelled)
        return self._ascending(squarem(resample.step, start, _SETTLED))

    def posteriors(self, fitted: Iterate) -> Floats:
        logs = self.log_joint(fitted)
        return np.asarray(np.exp(logs - np.logaddexp.reduce(logs)))

    def _best(self, starts: Iterable[Floats]) -> Iterate:
        """Every start takes a step, the likeliest go on until they slow down, and the best of those to the end."""
        begun = _surviving(self.step, starts, None)
        followed = _surviving(lambda each: squarem(self.step, each, _ROUGHLY, 4), begun, _STARTS_FOLLOWED)
        return _surviving(lambda each: squarem(self.step, each, _SETTLED), [*followed, *begun], 1)[0]

    def _cuts(self) -> Iterator[Floats]:
        """Starts that cut the readings into stretches: the best for one class fewer, with one stretch cut again."""
        count, pooled = len(self.classes), self.pooled
        if count == 1:
            yield pooled.counts[None]
            return
        fewer = pooled.counts[None] if count == 2 else self.without_labels(count - 1).fit().expected
        for at, own in enumerate(fewer):
            running = own.cumsum()
            middle = self.values[running.searchsorted(running[-1] * np.array([0.001, 0.999]))].mean()
            # A rare class far from the rest lies beyond the middle of the range, whatever its share.
            places = {*running.searchsorted(_FIRST_CUTS * running[-1]).tolist(), int(self.values.searchsorted(middle))}
            for place in sorted(places | {int(np.diff(self.values, append=self.values[-1]).argmax())}):
                is_low = np.arange(len(own)) <= place
                yield np.vstack([fewer[:at], own * is_low, own * ~is_low, fewer[at + 1 :]])

    def _nearest_label(self) -> Iterator[Floats]:
        """If every class has labelled rows: a start that gives each reading to the class whose mean is nearest."""
        totals = self.labelled.sum(axis=1)
        if totals.all():
            distances = np.abs(self.values - (self.labelled @ self.values / totals)[:, None])
            yield 0.01 / len(totals) + 0.99 * (distances == distances.min(axis=0))

    def _matched(self, fitted: Iterate) -> Floats:
        """Give each component of a fit without labels to the class whose labelled rows it suits best."""
        from scipy.optimize import linear_sum_assignment

        posteriors = self.posteriors(fitted)
        _, components = linear_sum_assignment(self.labelled @ np.log(posteriors + 1e-6).T, maximize=True)
        return np.asarray(self.labelled + self.unlabelled * posteriors[components])

    def _ascending(self, fitted: Iterate) -> Iterate:
        order, free = np.arange(len(self.classes)), np.flatnonzero(~self.labelled.any(axis=1))
        ranks = fitted.expected @ self.pooled.counts.cumsum() / fitted.expected.sum(axis=1)
        order[free] = free[ranks[free].argsort()]
        return Iterate([fitted.distributions[at] for at in order], fitted.log_likelihood, fitted.expected[order])


def _grouped(sample: Sample, censoring: Censoring | None, is_discrete: bool) -> Sample:
    if censoring and (is_key := censoring.find(sample.values)[0]).any():
        keys, known = (Sample(sample.values[kept], sample.counts[kept]) for kept in (is_key, ~is_key))
        return Sample.joined([keys, _grouped(known, None, is_discrete)])
    groups = condensed(sample, _GROUPS)
    are_counts = is_discrete and groups is not sample and not (sample.values % 1).any()
    return groups.with_values(np.rint(groups.values)) if are_counts else groups


def _is_discrete(family: PerClass) -> bool:
    return family.estimate.__name__ in ("poisson", "binomial")


def _surviving(run: Callable[[Any], Iterate], starts: Iterable[Any], count: int | None) -> list[Iterate]:
    """The first `count` runs that do not fail, likeliest first."""
    found: list[Iterate] = []
    failures: list[InputError] = []
    for start in starts:
        try:
            found.append(run(start))
        except InputError as error:
            failures.append(error)
        if len(found) == count:
            break
    if not found:
        raise min(failures, key=lambda error: isinstance(error, CollapseError))
    return sorted(found, key=lambda each: -each.log_likelihood)
