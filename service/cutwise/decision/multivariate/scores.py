"""Scores: formulas that turn a row of features into one number."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed
from cutwise.contract.fields import LARGEST_AMOUNT, Number
from cutwise.contract.models import Model, Result, examples
from cutwise.decision.multivariate.discriminants import DiscriminantScore

_MOST_PLANES = 1000
_CELLS_PER_BLOCK = 2**16
# Safely below the largest double.
LARGEST_SUM = 1e300
_PIECEWISE_EXAMPLE: Any = {"type": "piecewise", "planes": [{"weights": [1, 0], "offset": -3}, {"weights": [0, 1]}]}


class Plane(Model):
    """weights·x + offset."""

    weights: Annotated[list[Number], Field(min_length=1, fail_fast=True)]
    """One weight per feature: the decision vector."""
    offset: Number = 0.0
    """What is added to the weighted sum."""

    def check(self, features: list[str], *path: str | int) -> None:
        if len(self.weights) != len(features):
            detail = f"Found {len(self.weights)} weights. Give one for each feature: {listed(features)}."
            raise InputError(detail, *path, "weights")
        for field, size in ("weights", max(map(abs, self.weights))), ("offset", abs(self.offset)):
            if size > LARGEST_AMOUNT:
                raise InputError(f"{size:g} is beyond {LARGEST_AMOUNT:g}. Rescale the score.", *path, field)


class _Linear(Model):
    type: Literal["linear"] = "linear"
    """The kind of score."""


class LinearScore(Plane, _Linear):
    """A weighted sum of the features, plus an offset."""

    model_config = examples({"type": "linear", "weights": [2, -1], "offset": 0.5})

    @property
    def planes(self) -> list[Plane]:
        return [self]

    def at(self, rows: Floats) -> Floats:
        return Planes(self.planes).highest(rows)


class PiecewiseScore(Model):
    """The largest of several planes' values."""

    model_config = examples(_PIECEWISE_EXAMPLE)

    type: Literal["piecewise"] = "piecewise"
    """The kind of score."""
    planes: Annotated[list[Plane], Field(min_length=1, max_length=_MOST_PLANES, fail_fast=True)]
    """The planes."""

    def check(self, features: list[str], *path: str | int) -> None:
        for position, plane in enumerate(self.planes):
            plane.check(features, *path, "planes", position)

    def at(self, rows: Floats) -> Floats:
        return Planes(self.planes).highest(rows)


class Centered(Result):
    """The same score in y = x - center: y·matrix·y + weights·y + offset."""

    center: list[float]
    """The point from which the features are measured."""
    weights: list[float]
    """One weight per feature."""
    offset: float
    """The score at the center."""


class QuadraticScore(Result):
    """x·matrix·x + weights·x + offset."""

    type: Literal["quadratic"]
    """The kind of score."""
    matrix: list[list[float]]
    """A symmetric table, with a row and a column per feature."""
    weights: list[float]
    """One weight per feature."""
    offset: float
    """The constant term."""
    centered: Centered
    """The form to compute with: it keeps its digits where a feature's mean is far larger than its spread."""

    @classmethod
    def around(cls, center: Floats, matrix: Floats, weights: Floats, offset: float) -> "QuadraticScore":
        pull = matrix @ center
        return cls(
            type="quadratic",
            matrix=(matrix + 0.0).tolist(),
            weights=(weights - 2 * pull + 0.0).tolist(),
            offset=offset + float(center @ (pull - weights)),
            centered=Centered(center=center.tolist(), weights=(weights + 0.0).tolist(), offset=offset),
        )

    def at(self, rows: Floats) -> Floats:
        y = rows - self.centered.center
        return np.asarray(((y @ self.matrix + self.centered.weights) * y).sum(axis=1) + self.centered.offset)


class LikelihoodRatioScore(Result):
    """The log of the second class's density over the first's, which has no simpler formula. It is held to ±1,000."""

    type: Literal["log_likelihood_ratio"]
    """The kind of score."""


OwnScore = Annotated[LinearScore | PiecewiseScore | DiscriminantScore, Field(discriminator="type")]
Score = Annotated[
    LinearScore | QuadraticScore | PiecewiseScore | DiscriminantScore | LikelihoodRatioScore,
    Field(discriminator="type"),
]


class Planes:
    def __init__(self, planes: list[Plane]) -> None:
        self._weights = np.array([plane.weights for plane in planes])
        self._offsets = np.array([[plane.offset] for plane in planes])

    @np.errstate(all="ignore")
    def highest(self, rows: Floats) -> Floats:
        scores = np.empty(len(rows))
        size = _CELLS_PER_BLOCK // len(self._weights)
        for start in range(0, len(rows), size):
            values = self._weights @ rows[start : start + size].T + self._offsets
            values.max(axis=0, out=scores[start : start + size])
        return scores

    def readable(self) -> Floats:
        """Each feature's least and greatest value, within which no plane overflows."""
        reach = LARGEST_SUM / 10 ** np.ceil(np.log10(max(np.abs(self._weights).sum(axis=1).max(), 1)))
        return np.outer([-reach, reach], np.ones(self._weights.shape[1]))
