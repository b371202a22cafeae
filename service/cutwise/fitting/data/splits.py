"""Stratified splits into training and test rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from cutwise.contract.errors import InputError
from cutwise.contract.fields import Count, Number
from cutwise.contract.models import Model
from cutwise.fitting.data.clusters import cluster_parts
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.data.sample import Sample

DEFAULT_FOLDS = 5
# By default the folds are repeated until this many rows have been tested, within this many refits.
_ROWS_TESTED, _MOST_REFITS = 600, 25
_CELLS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Partition:
    """Rows dealt into parts. Iterating gives the training rows and the test rows of each split."""

    parts: list[Rows]
    tested: int
    """How many of the parts are tested, each after a fit to all the others."""
    trainings: Callable[[int], Rows] | None = None
    """All but the part at this place, where joining the other parts would mean sorting them again."""

    def __iter__(self) -> Iterator[tuple[Rows, Rows]]:
        for at, test in enumerate(self.tests):
            yield self.trainings(at) if self.trainings else pooled(self.parts[:at] + self.parts[at + 1 :]), test

    @property
    def tests(self) -> list[Rows]:
        return self.parts[: self.tested]

    def mapped(self, change: Callable[[Rows], Rows]) -> Self:
        return type(self)(list(map(change, self.parts)), self.tested)


class ValidationPlan(Model):
    """How to test the fit on rows that it did not see. Give `folds` or `holdout`."""

    folds: Annotated[Count, Field(le=100)] | None = None
    """Cross-validate in this many parts, each with its share of every class; fewer if a class is small. 0: no test."""
    repeats: Annotated[Count, Field(ge=1, le=100)] | None = None
    """How often to deal the folds afresh, so that the seed matters less. Default: with 5 folds, 5 times up to 120 rows,
    falling to once above 300."""
    holdout: Annotated[Number, Field(gt=0, lt=1)] | None = None
    """Test on this share of each class, after fitting to the rest. The returned problem still uses every row."""

    @model_validator(mode="after")
    def _is_one_plan(self) -> Self:
        if self.folds is not None and self.holdout is not None:
            raise InputError("Both folds and holdout are given. Keep one.", "holdout")
        if self.repeats is not None and self.holdout is not None:
            raise InputError("A holdout is drawn once. Remove repeats, or use folds.", "repeats")
        if self.folds == 1:
            raise InputError("One fold leaves no rows to fit to. Use 2 or more, or 0 for no validation.", "folds")
        return self

    def split_count(self, rows: Rows) -> int:
        folds = 1 if self.holdout else DEFAULT_FOLDS if self.folds is None else self.folds
        return min(folds, *(sample.units for sample in rows.samples))

    def repeat_count(self, rows: Rows) -> int:
        if self.holdout or not (folds := self.split_count(rows)):
            return 1
        units = sum(sample.units for sample in rows.samples)
        return self.repeats or max(min(_ROWS_TESTED // units, _MOST_REFITS // folds), 1)

    def dealings(self, rows: Rows, rng: np.random.Generator) -> Iterator[list[Partition]]:
        """A partition for each repeat. Those of few rows come in batches, so that they can be fitted at once."""
        at_once = _CELLS_AT_ONCE // sum(sample.values.size for sample in rows.samples) + 1
        for left in range(self.repeat_count(rows), 0, -at_once):
            yield [self.split(rows, rng) for _ in range(min(left, at_once))]

    def split(self, rows: Rows, rng: np.random.Generator, folds: int | None = None) -> Partition:
        """Stratified k-fold, or one stratified holdout."""
        folds, by_class, dealt = folds or self.split_count(rows), [], 0
        if rows.samples[0].members:
            return Partition(list(map(rows.holding, cluster_parts(rows.samples, folds, self.holdout, rng))), folds)
        for sample in rows.samples:
            if self.holdout is None:
                # Each class starts where the last left off, so that the folds are equal overall too.
                sizes = [(sample.units + (fold - dealt) % folds) // folds for fold in range(folds)]
                dealt += sample.units
            else:
                held = min(max(round(self.holdout * sample.units), 1), max(sample.units - 1, 0))
                sizes = [held, sample.units - held]
            by_class.append(sample.parts(sizes, rng))
        by_part = list(zip(*by_class, strict=True))

        def training(at: int) -> Rows:
            return rows.holding(map(Sample.without, rows.samples, by_part[at]))

        parts = [rows.holding(each.sample for each in own) for own in by_part]
        return Partition(parts, folds, training if rows.samples[0].values.ndim == 1 else None)
