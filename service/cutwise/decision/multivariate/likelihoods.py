"""The classes' log likelihoods at points (columns). Normal classes use the formulas stored in the solution."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.multivariate.population import Population, ratio
from cutwise.decision.multivariate.scores import LARGEST_SUM, LinearScore, QuadraticScore
from cutwise.decision.posteriors import FARTHEST_SPREADS
from cutwise.decision.solution import Solution
from cutwise.distributions.laws.joint import Gaussian, Product, outlying_distance

# A formula is still finite this many spreads out.
_LINEAR_SPREADS, _QUADRATIC_SPREADS = 1e250, 1e100


class LogLikelihoods(NamedTuple):
    logs: Floats
    """Each class's log likelihood, up to a constant for each point."""
    outlying: Mask | None = None
    """It may be None unless it was asked for."""
    possible: Mask | None = None
    """Where some class can produce the point; None for everywhere."""


class Likelihood(Protocol):
    readable: Floats
    """Each feature's least and greatest value. A reading beyond them is taken as lying there."""

    def weigh(self, points: Floats, with_outliers: bool = False) -> LogLikelihoods: ...

    def score(self, logs: Floats) -> Floats:
        """The log likelihood ratio of two classes. A formula gives the first class a log likelihood of 0."""
        return np.asarray(logs[1])


def likelihood_of(population: Population, solution: Solution) -> Likelihood:
    laws, score = population.gaussians, solution.score
    if laws is None:
        return _Densities(population)
    if isinstance(score, LinearScore):
        return _SharedCovariance(laws, _AffineMap(np.array([score.weights]), np.array([score.offset])))
    if isinstance(score, QuadraticScore):
        return _QuadraticPair(laws, score)
    stored, priors = solution.discriminants or {}, solution.priors
    forms = [stored[name] or discriminant(law, 1) for law, name in zip(laws, priors, strict=True)]
    centers = np.array([form.centered.center for form in forms])
    peaks = np.array([form.centered.offset for form in forms]) - np.log([prior or 1 for prior in priors.values()])
    if any(form.matrix != forms[0].matrix for form in forms):
        drops = [_SquaredDistance(center, _root(form)) for center, form in zip(centers, forms, strict=True)]
        return _OwnCovariances(laws, drops, peaks)
    # With one matrix the squares are common to all, and leaving them out keeps far points exact.
    gaps = centers[1:] - centers[0]
    slopes = gaps @ np.array(forms[0].matrix) * -2
    return _SharedCovariance(
        laws, _AffineMap.around(centers[0], slopes, peaks[1:] - peaks[0] - _dots(slopes.T, gaps.T) / 2)
    )


def discriminant(law: Gaussian, prior: float) -> QuadraticScore:
    """log(prior) + log f(x)."""
    matrix = law.whitener.T @ law.whitener / -2
    return QuadraticScore.around(law.mean, matrix, np.zeros(len(matrix)), float(np.log(prior)) + law.log_peak)


class _AffineMap:
    """slopes·x + constants."""

    def __init__(self, slopes: Floats, constants: Floats) -> None:
        self._slopes, self._constants = np.ascontiguousarray(slopes), constants[:, None]

    @classmethod
    def around(cls, center: Floats, slopes: Floats, at_center: Floats) -> "_AffineMap":
        return cls(slopes, at_center - slopes @ center)

    def at(self, points: Floats, out: Floats | None = None) -> Floats:
        values: Floats = np.matmul(self._slopes, points, out=out)
        values += self._constants
        return values


class _SquaredDistance:
    """|slopes·(x - center)|²: a squared Mahalanobis distance, if the slopes whiten a covariance."""

    def __init__(self, center: Floats, slopes: Floats) -> None:
        # Rotated so that the center lies on the first axis, which leaves one subtraction for each point.
        turn, height = np.linalg.qr(slopes @ center[:, None], mode="complete")
        self._slopes, self._height = turn.T @ slopes, height[0, 0]

    def at(self, points: Floats) -> Floats:
        values = self._slopes @ points
        values[0] -= self._height
        return _dots(values, values)


class _SharedCovariance(Likelihood):
    def __init__(self, laws: Sequence[Gaussian], ratios: _AffineMap) -> None:
        """Linear discriminants: `ratios` are the later classes' log likelihood ratios to the first."""
        self._ratios, self._count = ratios, len(laws)
        self._distance = _SquaredDistance(laws[0].mean, laws[0].whitener)
        self._limit = outlying_distance(len(laws[0].mean))
        self.readable = _readable_by_formula(laws, _LINEAR_SPREADS)

    def weigh(self, points: Floats, with_outliers: bool = False) -> LogLikelihoods:
        logs = np.zeros((self._count, points.shape[1]))
        self._ratios.at(points, out=logs[1:])
        if not with_outliers:
            return LogLikelihoods(logs)
        # The squared distance to a class is that to the first, less twice the log ratio.
        distances = self._distance.at(points)
        outlying = distances > self._limit
        far = outlying.nonzero()[0]
        outlying[far] = distances[far] - 2 * logs.take(far, axis=1).max(axis=0) > self._limit
        return LogLikelihoods(logs, outlying)


class _QuadraticPair(Likelihood):
    """Works in axes in which the score and the distance to the first class are both sums of squares."""

    def __init__(self, laws: Sequence[Gaussian], score: QuadraticScore) -> None:
        first, form, center = laws[0], score.centered, np.array(score.centered.center)
        curvatures, axes = np.linalg.eigh(first.factor.T @ np.array(score.matrix) @ first.factor)
        whitener = axes.T @ first.whitener
        shift = whitener @ (center - first.mean)
        slopes, at_center = np.array([form.weights, 2 * shift @ whitener]), np.array([form.offset, shift @ shift])
        self._parts = _AffineMap.around(center, np.vstack([slopes, whitener]), np.pad(at_center, (0, len(center))))
        self._curvatures = np.array([curvatures, np.ones(len(center))])
        self._limit, self._peak_ratio = outlying_distance(len(center)), laws[1].log_peak - first.log_peak
        self.readable = _readable_by_formula(laws, _QUADRATIC_SPREADS)

    def weigh(self, points: Floats, with_outliers: bool = False) -> LogLikelihoods:
        parts = self._parts.at(points)
        score, distances = parts[:2] + self._curvatures @ np.square(parts[2:], out=parts[2:])
        outlying = distances - 2 * np.maximum(score - self._peak_ratio, 0) > self._limit
        return LogLikelihoods(np.array([np.zeros(len(score)), score]), outlying)


class _OwnCovariances(Likelihood):
    def __init__(self, laws: Sequence[Gaussian], drops: Sequence[_SquaredDistance], peaks: Floats) -> None:
        """Quadratic discriminants: a class's log density is its peak less half its squared Mahalanobis distance."""
        self._drops, self._peaks = drops, peaks[:, None]
        self._limit = outlying_distance(len(laws[0].mean)) / 2
        self.readable = _readable_by_formula(laws, _QUADRATIC_SPREADS)

    def weigh(self, points: Floats, with_outliers: bool = False) -> LogLikelihoods:
        drops = np.array([drop.at(points) for drop in self._drops])
        return LogLikelihoods(self._peaks - drops, drops.min(axis=0) > self._limit)


class _Densities(Likelihood):
    def __init__(self, population: Population) -> None:
        self._population = population
        lows, highs = _ordinary_range(population.laws)
        reach = np.minimum(FARTHEST_SPREADS * (highs - lows), LARGEST_SUM)
        # Whole numbers, which a count can still take.
        self.readable = np.array([np.floor(lows - reach) - 1, np.ceil(highs + reach) + 1])

    def weigh(self, points: Floats, with_outliers: bool = False) -> LogLikelihoods:
        points = np.ascontiguousarray(points)
        logs, possible = self._population.compare(points)
        if not with_outliers:
            return LogLikelihoods(logs, None, possible)
        outlying = np.logical_and.reduce([law.is_outlying(points) for law in self._population.laws])
        return LogLikelihoods(logs, outlying, possible)

    def score(self, logs: Floats) -> Floats:
        return ratio(logs)


class StatedRatios(Likelihood):
    """A score's formulas, which are the later classes' log likelihood ratios to the first."""

    def __init__(self, score: DiscriminantScore) -> None:
        self._score, self.readable = score, score.readable()

    def weigh(self, points: Floats, with_outliers: bool = False) -> LogLikelihoods:
        logs = np.vstack([np.zeros(points.shape[1]), self._score.at_points(points)])
        return LogLikelihoods(logs, self._score.is_outlying(points) if with_outliers else None)


def _ordinary_range(laws: Sequence[Gaussian | Product]) -> tuple[Floats, Floats]:
    ranges = np.array([law.ordinary_range for law in laws])
    return ranges[:, 0].min(axis=0), ranges[:, 1].max(axis=0)


def _readable_by_formula(laws: Sequence[Gaussian], spreads: float) -> Floats:
    """Limits against overflow, equal across features of comparable scale so that equal huge readings stay equal."""
    sds = np.min([law.sds for law in laws], axis=0)
    reach = 10 ** np.floor(np.log10(np.minimum(spreads * np.maximum(sds.min(), sds * 1e-30), LARGEST_SUM)))
    lows, highs = _ordinary_range(laws)
    return np.array([lows - reach, highs + reach])


def _dots(left: Floats, right: Floats) -> Floats:
    """The dot product of each pair of columns."""
    return np.asarray(np.einsum("ij,ij->j", left, right))


def _root(form: QuadraticScore) -> Floats:
    """A square root R of the form's matrix, with RᵀR = -matrix, by a scaled eigendecomposition."""
    matrix = -np.array(form.matrix)
    scales = np.sqrt(matrix.diagonal())
    sizes, axes = np.linalg.eigh(matrix / np.outer(scales, scales))
    return np.asarray((axes * np.sqrt(np.maximum(sizes, 0))).T * scales)
