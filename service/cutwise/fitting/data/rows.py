"""Labelled rows as users send them, and sorted into classes with the unusable ones counted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from cutwise.contract import limits
from cutwise.contract.arrays import Column, Floats, Indices, Mask
from cutwise.contract.errors import InputError, quoted, unknown, within
from cutwise.contract.labels import MISSING, Labels
from cutwise.contract.models import Model, Notice, Range
from cutwise.contract.observations import Observations
from cutwise.decision.predict.coding import Coding
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.data.clusters import ClusterLabels
from cutwise.fitting.data.sample import Sample

_SMALLEST_COUNT, _LARGEST_COUNT = 1e-50, 2.0**53


@dataclass(frozen=True)
class Rows:
    classes: list[str]
    samples: list[Sample]
    features: list[str] | None = None
    dropped: int = 0
    warnings: list[Notice] = field(default_factory=list)
    scales: Floats | None = None
    """With survey weights: for each class, the weight as given that one unit of its sample's size stands for."""
    context: tuple[str, ...] = ()
    """What else is known of each case, such as its stake or its segment's number. These are the last columns of the
    samples' values, which are then rows: so cases are never merged, and keep their context in folds and resamples."""
    is_univariate: bool = False
    """With `context`: whether a reading is a number, and not a row."""
    coding: Coding = field(default_factory=Coding)
    """How the features that are text became numbers. `features` then names its terms."""
    censoring: Censoring | None = None
    """With one feature: which of the samples' values stand for censored readings."""
    detection_limits: Mapping[int, tuple[float | None, float | None]] = field(default_factory=dict)
    """For a score: by column, the limits within which the values were held, as the score must hold new ones."""

    @property
    def feature_fields(self) -> dict[str, Any]:
        """The features as a problem states them."""
        return self.coding.fields if self.coding.names else {"features": self.features}

    @property
    def sizes(self) -> Floats:
        """Each class's effective sample size, which says how much is known about it."""
        return np.array([sample.size for sample in self.samples])

    @property
    def totals(self) -> Floats:
        """Each class's sum of weights as they were given, which says how common it is."""
        return self.sizes if self.scales is None else self.sizes * self.scales

    @property
    def least_size(self) -> float:
        """The effective number of rows, or of clusters, in the class that has fewest."""
        return min(sample.independent_size for sample in self.samples)

    def holding(self, samples: Iterable[Sample]) -> Self:
        return replace(self, samples=list(samples))

    def ranked(self) -> Self:
        """With each censored stretch as one value, which is how the rows are ranked and counted."""
        if self.censoring is None:
            return self
        return self.with_column(0, self.censoring.ranked)

    def with_column(self, at: int, change: Callable[[Floats], Floats]) -> Self:
        def changed(x: Floats) -> Floats:
            return change(x) if x.ndim == 1 else np.column_stack([x[:, :at], change(x[:, at]), x[:, at + 1 :]])

        return self.holding(sample.with_values(changed(sample.values)) for sample in self.samples)

    def parted(self, values: Floats) -> tuple[Floats, dict[str, Floats]]:
        """A sample's values as the readings, and each column of context."""
        if not self.context:
            return values, {}
        width = values.shape[1] - len(self.context)
        readings = values[:, 0] if self.is_univariate else values[:, :width]
        return readings, dict(zip(self.context, values[:, width:].T, strict=True))

    def without_context(self) -> Self:
        """The readings alone, as an estimator takes them."""
        if not self.context:
            return self
        samples = [sample.with_values(self.parted(sample.values)[0]) for sample in self.samples]
        return replace(self, samples=samples, context=(), is_univariate=False)


class LabelledRows(Model):
    """Observations whose true classes are known."""

    values: Observations
    """One number for each row or, with several features, a row of numbers or an object keyed by feature. Text
    such as "<0.05" or ">500" is a censored reading. A category or a grade is its name."""
    labels: Labels
    """Each row's true class. Labels are read as text: 1, 1.0 and "1" are one class. Null is missing."""
    weights: Column | None = None
    """How many cases each row stands for, and not amounts of money. Whole numbers are counts, as from a GROUP BY. If
    any is not whole they are survey weights: each row is one sampled case, and intervals use the effective size."""

    def sorted_into(
        self,
        values: Floats,
        classes: Sequence[str] | None,
        *,
        named: Iterable[str] = (),
        valid_range: Range | None = None,
        context: Mapping[str, Floats] | None = None,
        clusters: ClusterLabels | None = None,
    ) -> Rows:
        """The rows of each class, given `values` as an array. Without `classes`, the labels say which there are.

        `context` has further columns for the rows to carry, each under the name of its field in the request.
        """
        context = context or {}
        self._check_lengths(len(values), context)
        with within("labels"):
            class_of_name = self.labels.spelt_as(classes or named)
        missing = unusable(values) | (self.labels.codes == MISSING)
        if self.weights is not None:
            missing |= np.isnan(self.weights)
        outside = outside_of(valid_range, values) & ~missing
        left_out = missing | outside
        dropped = int(np.count_nonzero(left_out))
        if self.weights is not None:
            left_out |= self._without_weight(self.weights)
        codes = np.where(left_out, MISSING, self.labels.codes) if left_out.any() else self.labels.codes
        owners = None if clusters is None else clusters.numbers(left_out)

        is_survey = self.weights is not None and bool((self.weights != np.floor(self.weights))[~left_out].any())
        is_univariate = bool(context) and values.ndim == 1
        values = np.column_stack([values, *context.values()]) if context else values
        samples, scales = {}, {}
        for name in dict.fromkeys(class_of_name):
            first, *others = (codes == code for code, own in enumerate(class_of_name) if own == name)
            rows = np.flatnonzero(np.logical_or.reduce([first, *others]) if others else first)
            if not len(rows):
                continue
            if classes and name not in classes:
                raise InputError(unknown("class", name, classes), "labels", int(rows[0]))
            weights = None if self.weights is None else self.weights.take(rows)
            if weights is not None and is_survey:
                samples[name] = Sample.surveyed(_taken(values, rows), weights)
                scales[name] = weights.sum() / samples[name].size
            else:
                samples[name] = Sample.of(_taken(values, rows), weights, overwrite=True)
            if owners is not None:
                samples[name] = samples[name].in_clusters(_taken(values, rows), weights, owners.take(rows))
        limits.CLASSES.check(len(samples), "labels")
        names = list(classes or sorted(samples))
        warnings = dropped_rows(int(np.count_nonzero(missing)), int(np.count_nonzero(outside)))
        empty = Sample(values[:0]) if owners is None else Sample(values[:0]).in_clusters(values[:0], None, owners[:0])
        found = Rows(names, [samples.get(name, empty) for name in names], None, dropped, warnings)
        found = replace(found, context=tuple(context), is_univariate=is_univariate)
        if not is_survey:
            return found
        scaled = np.array([scales.get(name, 1.0) for name in names])
        return replace(found, scales=scaled, warnings=[*warnings, _survey_weights(found)])

    def in_use(self, values: Floats, valid_range: Range | None) -> Mask:
        """The rows that have every reading, a label and some weight."""
        self._check_lengths(len(values), {})
        used = ~(unusable(values) | outside_of(valid_range, values)) & (self.labels.codes != MISSING)
        return np.asarray(used if self.weights is None else used & (self.weights > 0))

    def _check_lengths(self, rows: int, context: Mapping[str, Floats]) -> None:
        for name, column in ("labels", self.labels), ("weights", self.weights), *context.items():
            if column is not None and len(column) != rows:
                raise InputError(f"There are {rows:,} values but {len(column):,} {name}. Give one for each row.", name)

    @staticmethod
    def _without_weight(weights: Floats) -> Mask:
        if (too_small := (weights < _SMALLEST_COUNT) & (weights != 0)).any():
            row = int(too_small.argmax())
            raise InputError(f"A weight is a count of cases and cannot be {weights[row]:g}.", "weights", row)
        if (weights > _LARGEST_COUNT).any() or np.nansum(weights) > _LARGEST_COUNT:
            raise InputError(f"The weights add up to more than {_LARGEST_COUNT:.0f}. Give counts of cases.", "weights")
        return np.equal(weights, 0)


def unusable(values: Floats) -> Mask:
    """Which observations have a reading missing."""
    if values.ndim == 1:
        return np.isnan(values)
    # A product passes over rows far quicker than `any` does.
    return np.isnan(values @ np.zeros(values.shape[1]))


def outside_of(valid_range: Range | None, values: Floats) -> Mask:
    if valid_range is None:
        return np.zeros(len(values), dtype=np.bool_)
    lower, upper = valid_range.ends
    outside: Mask = (values < lower) | (values > upper)
    return outside if values.ndim == 1 else np.asarray(outside.any(axis=1))


def dropped_rows(missing: int, outside: int) -> list[Notice]:
    reasons = [
        f"{count:,} {reason}"
        for count, reason in ((missing, "with something missing"), (outside, "with a reading outside `valid_range`"))
        if count
    ]
    return [Notice(code="rows_dropped", detail=f"Rows left out: {' and '.join(reasons)}.")] if reasons else []


def _taken(values: Floats, rows: Indices) -> Floats:
    """`take` would first copy all of a data frame's values, which lie column by column."""
    return values.take(rows, axis=0) if values.flags.c_contiguous else values.T.take(rows, axis=-1).T


def _survey_weights(rows: Rows) -> Notice:
    sizes = ", ".join(f"{size:,.0f} of {quoted(name)}" for name, size in zip(rows.classes, rows.sizes, strict=True))
    return Notice(
        code="fractional_weights",
        detail="Some weights are not whole numbers, so each row is taken as one sampled case. Together they say as "
        f"much as this many rows of equal weight: {sizes}.",
    )


def pooled(parts: Sequence[Rows]) -> Rows:
    return parts[0].holding(map(Sample.joined, zip(*(part.samples for part in parts), strict=True)))
