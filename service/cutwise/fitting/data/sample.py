"""One class's rows, and the ways to draw from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.distributions.laws.point_masses import tallied

_Counts = NDArray[np.int64]

MOST_POINTS = 2000
"""Of each class, in a fitted problem."""
# Past this many rows for each distinct one, dealing them one by one would cost more than the fit.
_ROWS_DEALT_SINGLY = 1_000_000


class Members(NamedTuple):
    """The rows behind a sample, each with its cluster."""

    places: Indices
    """In the sample's `values`."""
    weights: Floats
    clusters: Indices
    """Numbered across all the classes."""


class Part(NamedTuple):
    """Some of a sample's rows."""

    sample: "Sample"
    places: Indices
    """Of its values, among those of the whole sample."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Single values are sorted and distinct, so a table of counts gives the same results as the rows behind it."""

    values: Floats
    """One number each, or one row each in any order."""
    weights: Floats | None = None
    """How many rows each stands for, all above 0. None for one each."""
    draws: _Counts | None = None
    """With survey weights: how many sampled rows lie behind each. Folds and resamples keep such a row whole."""
    members: Members | None = None
    """With clusters: which rows are whose. `with_values`, `subset` and `joined` carry that along."""

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None, *, overwrite: bool = False) -> Self:
        """From values in any order. With `overwrite`, they may be sorted where they are."""
        if values.ndim == 2 or not len(values):
            return cls(values, weights)
        return cls(*tallied(values, weights, overwrite=overwrite))

    @classmethod
    def surveyed(cls, values: Floats, weights: Floats) -> Self:
        """From rows that were each sampled once. The weights are scaled to add up to Kish's (Σw)² / Σw²."""
        weights = weights / weights.max()
        weights *= weights.sum() / (weights @ weights)
        sample, squares = cls.of(values, weights), cls.of(values, weights**2).counts
        return cls(sample.values, sample.counts, np.rint(sample.counts**2 / squares).astype(np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Sample"]) -> Self:
        values = np.concatenate([part.values for part in parts])
        is_plain = all(part.weights is None for part in parts)
        weights = None if is_plain else np.concatenate([part.counts for part in parts])
        draws = [part.draws for part in parts if part.draws is not None]
        starts = accumulate((len(part.values) for part in parts), initial=0)
        moved = [
            part.members._replace(places=part.members.places + start)
            for part, start in zip(parts, starts, strict=False)
            if part.members
        ]
        members = Members(*map(np.concatenate, zip(*moved, strict=True))) if moved else None
        return cls(values, weights, np.concatenate(draws) if draws else None, members).with_values(values)

    def in_clusters(self, values: Floats, weights: Floats | None, clusters: Indices) -> Self:
        """Given the rows that it was made from, and the cluster of each."""
        places = np.arange(len(values)) if values.ndim == 2 else np.unique(values, return_inverse=True)[1]
        weights = (
            np.ones(len(values))
            if weights is None
            else weights * (1 if self.draws is None else self.size / weights.sum())
        )
        return replace(self, members=Members(places, weights, clusters))

    def with_values(self, values: Floats) -> Self:
        """The same rows, each with another value. Single values are sorted and merged."""
        if values.ndim == 2 or not len(values):
            return type(self)(values, self.weights, self.draws, self.members)
        merged = self.of(values, self.weights)
        if self.members:
            places = np.unique(values, return_inverse=True)[1].take(self.members.places)
            merged = replace(merged, members=self.members._replace(places=places))
        if self.draws is None:
            return merged
        draws = self.of(values, self.draws.astype(np.float64)).counts
        return replace(merged, weights=merged.counts, draws=draws.astype(np.int64))

    def subset(self, positions: Indices) -> Self:
        """The rows at these distinct positions in `values`."""
        if self.members:
            return self._with_members(np.isin(self.members.places, positions))
        weights, draws = self.weights, self.draws
        return type(self)(
            self.values[positions],
            None if weights is None else weights[positions],
            None if draws is None else draws[positions],
        )

    def of_clusters(self, times: Indices | Mask) -> Self:
        """With each cluster's rows taken this many times."""
        assert self.members
        return self._with_members(times.take(self.members.clusters))

    @cached_property
    def size(self) -> float:
        """The effective sample size: the number of rows, the sum of their counts, or Kish's for survey weights."""
        return float(len(self.values) if self.weights is None else self.weights.sum())

    @property
    def counts(self) -> Floats:
        return np.ones(len(self.values)) if self.weights is None else self.weights

    @cached_property
    def is_whole(self) -> bool:
        return self.weights is None or bool((self.weights == self._units_by_value).all())

    @cached_property
    def units(self) -> int:
        """The rows, or the clusters, that can be drawn."""
        return int(np.count_nonzero(self.cluster_sizes)) if self.members else self.row_count

    @cached_property
    def row_count(self) -> int:
        return int(self.size if self.is_whole else self._units_by_value.sum())

    @cached_property
    def cluster_sizes(self) -> Floats:
        """By the cluster's number, up to the last that has rows here."""
        assert self.members
        return np.bincount(self.members.clusters, self.members.weights).astype(np.float64, copy=False)

    @cached_property
    def independent_size(self) -> float:
        """`size` or, with clusters, Kish's effective number of them: the rows' worth if each one's are all alike."""
        if not self.members or not self.size:
            return self.size
        return min(self.size**2 / float(self.cluster_sizes @ self.cluster_sizes), self.size)

    def before(self, positions: Indices) -> Floats:
        """The rows before each of these positions in `values`."""
        return positions.astype(np.float64) if self.weights is None else self._running_total.take(positions)

    def below(self, cuts: Floats) -> Floats:
        return self.before(np.searchsorted(self.values, cuts))

    def share_below(self, values: Floats) -> Floats:
        """Ties count half."""
        return (self.below(values) + self.before(self.values.searchsorted(values, "right"))) / (2 * self.size)

    def quantiles(self, shares: Floats) -> Floats:
        """For each share, the first value with more than that share of the rows at or below it."""
        rows = shares * self.size
        found = rows.astype(np.intp) if self.weights is None else self._running_total[1:].searchsorted(rows, "right")
        return self.values.take(found, mode="clip")

    def mean(self, of: Floats) -> float:
        """The mean over the rows of a number given for each value."""
        return float(of.mean() if self.weights is None else self.weights @ of / self.size)

    def resample(self, rng: np.random.Generator) -> Self:
        if self.weights is None:
            return self._with_units(np.bincount(rng.integers(self.units, size=self.units), minlength=self.units))
        return self._with_units(rng.multinomial(self.units, self._units_by_value / self.units))

    def parts(self, sizes: Sequence[int], rng: np.random.Generator) -> list[Part]:
        """A random partition into parts of these sizes."""
        if self.weights is None:
            dealt = _shuffled_parts(sizes, rng)
            places = (np.flatnonzero(dealt == part) for part in range(len(sizes)))
            return [Part(Sample(self.values.take(own, axis=0)), own) for own in places]
        drawn = self._deal(self._units_by_value, sizes, rng)
        return [Part(self._with_units(units), np.flatnonzero(units)) for units in drawn]

    def without(self, part: Part) -> Self:
        """All but one of its `parts`."""
        if self.weights is None:
            is_kept = np.ones(len(self.values), dtype=np.bool_)
            is_kept[part.places] = False
            return type(self)(self.values.compress(is_kept, axis=0))
        units = self._units_by_value.copy()
        units[part.places] -= part.sample._units_by_value
        return self._with_units(units)

    def _deal(self, units: _Counts, sizes: Sequence[int], rng: np.random.Generator) -> Iterator[_Counts]:
        if self.units <= _ROWS_DEALT_SINGLY + 4 * len(units):
            dealt, places = _shuffled_parts(sizes, rng), np.arange(len(units)).repeat(units)
            for part in range(len(sizes)):
                yield np.bincount(places.compress(dealt == part), minlength=len(units))
            return
        for part, size in enumerate(sizes):
            drawn = rng.binomial(units, size / sum(sizes[part:]))
            units = units - drawn
            yield drawn

    @cached_property
    def _units_by_value(self) -> _Counts:
        return np.ceil(self.counts).astype(np.int64) if self.draws is None else self.draws

    @cached_property
    def _running_total(self) -> Floats:
        return np.concatenate([[0.0], np.cumsum(self.counts)])

    def _with_members(self, times: Indices | Mask) -> Self:
        assert self.members
        kept = np.flatnonzero(times)
        places, times = self.members.places.take(kept), times.take(kept)
        weights = self.members.weights.take(kept) * times
        counts = np.bincount(places, weights, len(self.values)).astype(np.float64, copy=False)
        is_left = counts > 0
        members = Members((is_left.cumsum() - 1).take(places), weights, self.members.clusters.take(kept))
        draws = None if self.draws is None else np.bincount(members.places, times).astype(np.int64)
        is_plain = draws is None and times.dtype == np.bool_ and self.weights is None
        return type(self)(self.values.compress(is_left, axis=0), None if is_plain else counts[is_left], draws, members)

    def _with_units(self, units: _Counts) -> Self:
        kept = np.flatnonzero(units > 0)
        values, units = self.values.take(kept, axis=0), units.take(kept)
        if self.is_whole:
            return type(self)(values, units.astype(np.float64))
        return type(self)(values, units * (self.counts / self._units_by_value).take(kept), units)


def tally(count: float) -> int | float:
    """Whole counts are written without a decimal point, and others without the noise of rounding."""
    return int(count) if float(count).is_integer() else float(f"{count:.14g}")


def _shuffled_parts(sizes: Sequence[int], rng: np.random.Generator) -> NDArray[np.uint8]:
    parts = np.repeat(np.arange(len(sizes), dtype=np.uint8), sizes)
    rng.shuffle(parts)
    return parts
