"""A score that is linear or quadratic in transformed features, with one formula or one for each later class."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from cutwise.contract import limits
from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.errors import InputError, listed
from cutwise.contract.fields import Amount, Positive
from cutwise.contract.models import Model, examples

# In units of a transform's scale. With coefficients of at most 1e100, no formula overflows within it.
_FARTHEST = 1e50
_CELLS_PER_BLOCK = 2**16
_OUTLYING_SCALES = 8
_EXAMPLE: Any = {
    "type": "discriminants",
    "transforms": [{"lower": 0.1, "upper": 50, "log_origin": 0}, {"center": 480, "scale": 5}],
    "formulas": [{"weights": [2, -1], "offset": 0.5}],
}


class Transform(Model):
    """How a reading x enters the formulas: held within its ends, perhaps made a logarithm, then standardised."""

    lower: Amount | None = None
    """A lower reading counts as this one."""
    upper: Amount | None = None
    """A higher reading counts as this one."""
    log_origin: Amount | None = None
    """If given, ln(x - log_origin) takes the place of x. It lies below `lower`."""
    center: Amount = 0.0
    """What is then subtracted."""
    scale: Positive = 1.0
    """What the difference is divided by."""

    @model_validator(mode="after")
    def _is_defined(self) -> Self:
        if self.log_origin is not None and (self.lower is None or self.upper is None or self.lower <= self.log_origin):
            raise InputError("A logarithm needs lower and upper, both above log_origin. Give them.", "lower")
        if self.ends[0] > self.ends[1]:
            raise InputError("lower lies above upper. Swap them.", "lower")
        return self

    @property
    def ends(self) -> tuple[float, float]:
        """Those stated, or else limits against overflow."""
        reach = _FARTHEST * self.scale
        return (
            self.center - reach if self.lower is None else self.lower,
            self.center + reach if self.upper is None else self.upper,
        )

    def readings_at(self, z: Floats) -> Floats:
        """The inverse, without the ends."""
        values = self.center + self.scale * z
        return values if self.log_origin is None else self.log_origin + np.exp(np.minimum(values, 600))


class Transforms:
    """All the features' transforms at once. Points are columns: one row per feature."""

    def __init__(self, transforms: Sequence[Transform]) -> None:
        table = np.array([(*each.ends, each.center, each.scale) for each in transforms])
        self._lows, self._highs, self._centers, self._scales = table.T[:, :, None]
        self._origins = {at: each.log_origin for at, each in enumerate(transforms) if each.log_origin is not None}
        self._transforms = transforms

    @cached_property
    def _far(self) -> Floats:
        reach = np.array([-_OUTLYING_SCALES, _OUTLYING_SCALES])
        far = np.array([each.readings_at(reach) for each in self._transforms])
        # A reading that the ends leave as it is, such as a probability of 0, is no outlier for lying at the origin.
        for at, origin in self._origins.items():
            far[at, 0] = min(origin, far[at, 0])
        return far.T[:, :, None]

    def at(self, points: Floats) -> Floats:
        z: Floats = np.maximum(points, self._lows, order="C")
        np.minimum(z, self._highs, out=z)
        for at, origin in self._origins.items():
            np.log(z[at] - origin, out=z[at])
        z -= self._centers
        z /= self._scales
        return z

    def is_outlying(self, points: Floats) -> Mask:
        return np.asarray(((points < self._far[0]) | (points > self._far[1])).any(axis=0))


class Formula(Model):
    """z·matrix·z + weights·z + offset, for the transformed features z."""

    weights: Annotated[list[Amount], Field(min_length=1, fail_fast=True)]
    """One weight per feature."""
    offset: Amount = 0.0
    """The constant term."""
    matrix: Annotated[list[Annotated[list[Amount], Field(fail_fast=True)]], Field(fail_fast=True)] | None = None
    """A row and a column per feature. Default: none, for a linear formula."""


class Forms:
    """Several formulas in numbers: a row of `weights`, an offset and perhaps a matrix for each."""

    def __init__(self, weights: Floats, offsets: Floats, matrices: Floats | None = None) -> None:
        self.weights, self.offsets, self.matrices = weights, offsets, matrices

    @classmethod
    def of(cls, formulas: Sequence[Formula]) -> Self:
        weights, offsets = np.array([each.weights for each in formulas]), np.array([each.offset for each in formulas])
        if not any(each.matrix for each in formulas):
            return cls(weights, offsets)
        return cls(weights, offsets, np.array([each.matrix or np.diag(0 * weights[0]) for each in formulas]))

    def formulas(self) -> list[Formula]:
        matrices = [None] * len(self.offsets) if self.matrices is None else self.matrices.tolist()
        parts = zip((self.weights + 0.0).tolist(), self.offsets.tolist(), matrices, strict=True)
        return [Formula(weights=weights, offset=offset, matrix=matrix) for weights, offset, matrix in parts]

    def at(self, z: Floats) -> Floats:
        """A row for each formula, and a column for each point."""
        values: Floats = self.weights @ z + self.offsets[:, None]
        for row, matrix in zip(values, () if self.matrices is None else self.matrices, strict=False):
            row += np.einsum("ij,ij->j", matrix @ z, z)
        return values


class DiscriminantScore(Model):
    """Formulas in transformed features. One formula is a score like any other. With three or more classes there may be
    one for each class after the first: its log likelihood ratio to the first."""

    model_config = examples(_EXAMPLE)

    type: Literal["discriminants"] = "discriminants"
    """The kind of score."""
    transforms: Annotated[list[Transform], Field(min_length=1, fail_fast=True)]
    """One per feature."""
    formulas: Annotated[list[Formula], Field(min_length=1, fail_fast=True)]
    """One, or one for each class after the first."""

    def check(self, features: list[str], *path: str | int) -> None:
        limits.CLASSES.check(len(self.formulas), *path, "formulas")
        lists: dict[tuple[str | int, ...], Sequence[object]] = {("transforms",): self.transforms}
        for position, formula in enumerate(self.formulas):
            lists["formulas", position, "weights"] = formula.weights
            if formula.matrix is not None:
                lists["formulas", position, "matrix"] = formula.matrix
                lists |= {("formulas", position, "matrix", at): row for at, row in enumerate(formula.matrix)}
        for place, entries in lists.items():
            if len(entries) != len(features):
                detail = f"Found {len(entries)} entries. Give one for each feature: {listed(features)}."
                raise InputError(detail, *path, *place)
        for position, transform in enumerate(self.transforms):
            if transform.log_origin is None:
                distance = max(abs(end - transform.center) for end in transform.ends)
                if distance > 2 * _FARTHEST * transform.scale:
                    detail = f"An end lies over {_FARTHEST:g} scales from the center. Remove it, or raise the scale."
                    raise InputError(detail, *path, "transforms", position)

    @cached_property
    def _in_numbers(self) -> tuple[Transforms, Forms]:
        return Transforms(self.transforms), Forms.of(self.formulas)

    def at_points(self, points: Floats) -> Floats:
        """A row for each formula, and a column for each point."""
        transforms, forms = self._in_numbers
        return forms.at(transforms.at(points))

    def is_outlying(self, points: Floats) -> Mask:
        """Whether a reading lies over eight scales from its center. The ends hide that from the formulas."""
        return self._in_numbers[0].is_outlying(points)

    def readable(self) -> Floats:
        """Each feature's least and greatest value: any, since the transforms have ends of their own."""
        return np.outer([-np.inf, np.inf], np.ones(len(self.transforms)))

    def at(self, rows: Floats) -> Floats:
        """A number for each row or, with several formulas, a row of numbers."""
        values, size = np.empty((len(self.formulas), len(rows))), _CELLS_PER_BLOCK // len(self.transforms) + 1
        for start in range(0, len(rows), size):
            values[:, start : start + size] = self.at_points(rows[start : start + size].T)
        return values[0] if len(values) == 1 else values.T
