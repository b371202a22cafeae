"""Covariance estimation: scatter / degrees of freedom, with shrinkage where that is singular."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.errors import InputError, listed
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.contract.models import Notice
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample

_CELLS_PER_PIECE = 2**16
# A spread of fewer steps between doubles than this is rounding noise.
_NOISE_STEPS = 64
# In units of the features' variances: a direction with less variance has none, and is given the second amount.
_NO_VARIANCE, _FILLED_VARIANCE = 1e-10, 1e-6


class Moments(NamedTuple):
    size: float
    mean: Floats
    scatter: Floats
    """Σ (x - mean)(x - mean)ᵀ."""

    @classmethod
    def of(cls, sample: Sample) -> "Moments":
        rows, width = sample.values, sample.values.shape[1]
        # One pass keeps its digits if it measures from a typical value; a constant then gives exactly 0.
        head = np.sort(rows[:9], axis=0)
        origin = head[len(head) // 2]
        size = max(_CELLS_PER_PIECE // width, 1024)
        origins = np.empty_like(rows[:size])
        origins[:] = origin
        ones, total, products = np.ones(len(origins)), np.zeros(width), np.zeros((width, width))
        for start in range(0, len(rows), size):
            piece = rows[start : start + size]
            piece = piece - origins[: len(piece)]
            weights = ones[: len(piece)] if sample.weights is None else sample.weights[start : start + size]
            total += weights @ piece
            products += piece.T @ (piece if sample.weights is None else piece * weights[:, None])
        shift = total / sample.size
        return cls(sample.size, origin + shift, products - np.outer(shift, shift) * sample.size)

    @property
    def dof(self) -> float:
        return max(self.size - 1, 0)


class CovarianceEstimator:
    """Pooled, per-class or diagonal covariances of the features that vary. Each repair adds to `warnings`."""

    def __init__(self, rows: Rows) -> None:
        features = rows.features or []
        whole = [Moments.of(sample) for sample in rows.samples]
        sizes, means = rows.sizes, np.array([each.mean for each in whole])
        self.centre = means[0] + sizes @ (means - means[0]) / sizes.sum()
        total = (sum(each.scatter.diagonal() for each in whole) + sizes @ (means - self.centre) ** 2) / sizes.sum()
        _require_moderate(rows, features, total, means)
        noise = (_NOISE_STEPS * np.spacing(np.abs(means).max(axis=0))) ** 2
        self.varies = varying = total > noise
        self.warnings = _constant_features(features, varying)
        self.classes = [Moments(each.size, each.mean[varying], each.scatter[varying][:, varying]) for each in whole]
        self._names, self._features = rows.classes, list(compress(features, varying))
        self._total, self._noise = total[varying], noise[varying]
        self._dof = sum(each.dof for each in whole)
        if self._dof <= 0:
            raise InputError("No class has more than one row, so no spread can be estimated. Add rows.", "labels")

    @property
    def sds(self) -> Floats:
        """Over all the classes together."""
        return np.asarray(np.sqrt(self._total))

    def pooled_variances(self) -> Floats:
        variances = sum(each.scatter.diagonal() for each in self.classes) / self._dof
        if (flat := variances <= self._noise).any():
            self._warn(f"Only the class changes {self._named(flat)}, so a small spread was put in within the classes.")
        return np.where(flat, np.maximum(self._total / (self._dof + 1), self._noise), variances)

    def variances(self) -> list[Floats]:
        """Each class's, with features taken as independent."""
        pooled, found = self.pooled_variances(), []
        for name, each in zip(self._names, self.classes, strict=True):
            scatter = each.scatter.diagonal()
            if (flat := scatter <= self._noise * each.dof).any():
                self._warn(f"{name!r} has no spread in {self._named(flat)}, so it borrows some from the other classes.")
            own = np.where(flat, 2 * pooled / (each.dof + 2), scatter / (each.dof or 1))
            found.append(np.maximum(own, self._noise))
        return found

    def separate(self, shrinkage: float | None) -> list[Floats]:
        """Each class's covariance. One that its rows leave singular is drawn toward the pooled one."""
        pooled, filling = self.pooled(shrinkage)
        sds, found = np.sqrt(pooled.diagonal()), []
        for name, each in zip(self._names, self.classes, strict=True):
            own = toward_diagonal(each.scatter / (each.dof or 1), shrinkage or 0) + filling
            scales = np.where(own.diagonal() > self._noise, np.sqrt(own.diagonal()), np.inf)
            flat = _null_space(own / np.outer(scales, scales))
            if lacking := flat.shape[1]:
                share = (lacking + 1) / (each.dof + lacking + 1)
                own = (1 - share) * own + share * pooled + np.diag(sds**2 * _NO_VARIANCE + self._noise)
                self._warn(
                    f"The rows of {name!r} do not settle the covariance of {self._involved(flat)}, so it was "
                    f"shrunk by {share:.2g} toward that of all classes. Add rows, or use lda."
                )
            found.append(own)
        return found

    def pooled(self, shrinkage: float | None) -> tuple[Floats, Floats]:
        """The pooled covariance, and the part of it that stands in for directions in which no class varies."""
        sds = np.sqrt(self.pooled_variances())
        units = np.outer(sds, sds)
        correlation = sum(each.scatter for each in self.classes) / self._dof / units
        np.fill_diagonal(correlation, 1)
        correlation = toward_diagonal(correlation, shrinkage or 0)
        flat = _null_space(correlation)
        if flat.size and len(sds) - flat.shape[1] >= int(self._dof):
            share = oracle_shrinkage(correlation, self._dof).item()
            self._warn(
                f"There are too few rows to settle the covariance of {self._involved(flat)}, so the correlations "
                f"were shrunk by {share:.2g}. Add rows, drop features, or set shrinkage yourself."
            )
            return toward_diagonal(correlation, share) * units, np.zeros_like(units)
        if flat.size:
            self._warn(
                f"{self._involved(flat)} are collinear: some follow from the others. The covariance was shrunk just "
                "enough to be inverted, which gives the same rule as dropping those."
            )
        filling = _FILLED_VARIANCE * (flat @ flat.T)
        return (correlation + filling) * units, filling * units

    def _named(self, chosen: Mask) -> str:
        return listed(compress(self._features, chosen))

    def _involved(self, directions: Floats) -> str:
        return self._named((directions**2).sum(axis=1) > 1e-8)

    def _warn(self, detail: str) -> None:
        self.warnings.append(Notice(code="shrinkage", detail=detail))


def idle_sd(values: Floats) -> Floats:
    """The spread given to a constant feature: so wide that no later value of it is an outlier."""
    return 1e9 * np.maximum(np.abs(values), 1)


def _constant_features(features: Sequence[str], varies: Mask) -> list[Notice]:
    if not varies.any():
        raise InputError(
            "Every feature is constant, so nothing tells the classes apart. Add one that varies.", "values"
        )
    detail = f"The rule ignores what is the same in every row: {listed(compress(features, ~varies))}."
    return [] if varies.all() else [Notice(code="constant_feature", detail=detail)]


def _require_moderate(rows: Rows, features: Sequence[str], variances: Floats, means: Floats) -> None:
    extreme = ~((variances < LARGEST_AMOUNT**1.8) & (np.abs(means).max(axis=0) < LARGEST_AMOUNT**0.9))
    for column in np.flatnonzero(variances < LARGEST_AMOUNT**-1.8):
        values = np.concatenate([sample.values[:, column] for sample in rows.samples])
        extreme[column] |= values.min() < values.max()
    if extreme.any():
        detail = f"{listed(compress(features, extreme))} is too large or too small to square. Use another unit for it."
        raise InputError(detail, "values")


def _null_space(correlation: Floats) -> Floats:
    variances, directions = np.linalg.eigh(correlation)
    return np.asarray(directions[:, variances < _NO_VARIANCE])


def toward_diagonal(covariances: Floats, share: Floats | float) -> Floats:
    return np.where(np.eye(covariances.shape[-1], dtype=np.bool_), covariances, (1 - share) * covariances)


def oracle_shrinkage(correlations: Floats, dof: Floats | float) -> Floats:
    """Oracle approximating shrinkage (Chen et al., 2010) of p features: (tr R² + p²) / ((n + 1)(tr R² - p)).

    For each of a stack of matrices, as a matrix of one number.
    """
    width, squares = correlations.shape[-1], (correlations**2).sum(axis=(-2, -1), keepdims=True)
    return np.asarray(np.minimum((squares + width**2) / ((dof + 1) * np.maximum(squares - width, 1e-9)), 1))
