"""Rows dealt into folds once, so that a score's fits to all the training parts share one pass over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.decision.multivariate.discriminants import Forms, Transform, Transforms
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.multivariate.logistic_model import Cases

FormsFitter = Callable[["Folds"], list[Forms]]
"""Gives a fit for each fold, made from the fold's training part."""


@dataclass(frozen=True)
class Folds:
    """A fold's training part is all the other folds. A single fold is its own, which gives the fit to all the rows."""

    rows: Rows
    parts: list[list[Sample]]
    """By fold and class. Only their weights and clusters are read."""
    cases: Cases
    """The parts one after another."""

    @classmethod
    def single(cls, rows: Rows, transforms: list[Transform] | None = None) -> Self:
        return cls(rows, [rows.samples], Cases.of(rows, transforms))

    @classmethod
    def of(cls, rows: Rows, parts: list[Rows], transforms: list[Transform] | None = None) -> Self:
        blocks = [sample for part in parts for sample in part.samples]
        points = np.concatenate([each.values for each in blocks]).T
        points = Transforms(transforms).at(points) if transforms else np.ascontiguousarray(points)
        classes = (np.arange(len(blocks)) % len(rows.classes)).repeat([len(each.values) for each in blocks])
        counts = np.concatenate([each.counts for each in blocks]) * Cases.factors(rows).take(classes)
        cases = Cases(points, classes, counts, np.log(rows.totals[1:] / rows.totals[0]))
        return cls(rows, [part.samples for part in parts], cases)

    def transformed(self, transforms: list[Transform]) -> Self:
        return replace(self, cases=self.cases._replace(points=Transforms(transforms).at(self.cases.points)))

    def scores(self, fits: Sequence[Forms]) -> Floats:
        """By formula and case, each under its own fold's fit."""
        points = self.cases.points
        return np.concatenate([fit.at(points[:, span]) for fit, span in zip(fits, self._spans, strict=True)], axis=1)

    def as_rows(self, scores: Floats) -> Rows:
        """With a row of scores in place of each row's features."""
        scored = [sample.with_values(scores[:, span].T) for sample, span in self._blocks]
        count = len(self.rows.classes)
        return self.rows.holding(Sample.joined(scored[own::count]) for own in range(count))

    @cached_property
    def is_training(self) -> Mask:
        """By fold and case."""
        return self._training.astype(np.bool_).repeat([span.stop - span.start for span in self._spans], axis=1)

    @cached_property
    def sizes(self) -> Floats:
        """By training part and class, as the next two are."""
        return self._of_training([sample.size for sample, _ in self._blocks])

    @cached_property
    def means(self) -> Floats:
        sums = self._of_training([self.cases.points[:, span] @ sample.counts for sample, span in self._blocks])
        return sums / self.sizes[..., None]

    @cached_property
    def scatters(self) -> Floats:
        """Σ (x - mean)(x - mean)ᵀ. It keeps its digits only for standardised features."""
        products = self._of_training([self._products(*block) for block in self._blocks])
        return products - self.sizes[..., None, None] * self.means[..., None] * self.means[..., None, :]

    @cached_property
    def pooled_scatters(self) -> Floats:
        """By training part: the sum of `scatters`, without a matrix for each class."""
        count = len(self.rows.classes)
        by_fold = np.zeros((len(self.parts), *[len(self.cases.points)] * 2))
        for at, block in enumerate(self._blocks):
            by_fold[at // count] += self._products(*block)
        products = (self._training @ by_fold.reshape(len(by_fold), -1)).reshape(by_fold.shape)
        return np.asarray(products - (self.means.mT * self.sizes[:, None]) @ self.means)

    def _products(self, sample: Sample, span: slice) -> Floats:
        points = self.cases.points[:, span]
        return np.asarray((points if sample.weights is None else points * sample.weights) @ points.T)

    def _of_training(self, by_block: Sequence[Floats] | Sequence[float]) -> Floats:
        table, folds = np.array(by_block), len(self.parts)
        return np.asarray(self._training @ table.reshape(folds, -1)).reshape(folds, -1, *table.shape[1:])

    @cached_property
    def _training(self) -> Floats:
        """1 for each fold of each training part."""
        return 1 - np.eye(len(self.parts)) if len(self.parts) > 1 else np.ones((1, 1))

    @cached_property
    def _blocks(self) -> list[tuple[Sample, slice]]:
        """Each of the parts, and where it lies among the cases."""
        samples = [sample for part in self.parts for sample in part]
        return list(zip(samples, _spans([len(each.values) for each in samples]), strict=True))

    @cached_property
    def _spans(self) -> list[slice]:
        return _spans([sum(len(each.values) for each in part) for part in self.parts])


def _spans(lengths: list[int]) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise([0, *accumulate(lengths)])]
