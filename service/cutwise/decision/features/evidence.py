"""What rows say about the classes. Normal classes are read from the solution's formulas, in two matrix products."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.decision.features.population import Population, ratio
from cutwise.decision.features.scores import LinearScore, QuadraticScore
from cutwise.decision.reader import FARTHEST_SPREADS
from cutwise.decision.solution import Solution
from cutwise.distributions.joint import Gaussian, outlying_distance

# Squares of this many spreads, times a ratio of variances, are still finite.
_FARTHEST_NORMAL_SPREADS = 1e100


class Evidence(NamedTuple):
    logs: Floats
    """Each class's log likelihood, up to a constant for each point."""
    outlying: Mask
    possible: Mask | None
    """Where some class can produce the point; None for everywhere."""


class Witness(Protocol):
    readable: Floats
    """Each feature's least and greatest value. A reading beyond them is taken as lying there."""
    cells_per_point: int

    def weigh(self, points: Floats) -> Evidence: ...

    def score(self, logs: Floats) -> Floats: ...


def witness_of(population: Population, solution: Solution) -> Witness:
    if population.gaussians is None:
        return _Densities(population)
    if isinstance(solution.score, LinearScore | QuadraticScore):
        return _Formulas.of_score(population.gaussians, solution.score)
    stored = solution.discriminants or {}
    forms, log_priors = [], []
    for law, (name, prior) in zip(population.gaussians, solution.priors.items(), strict=True):
        forms.append(stored[name] or discriminant(law, 1))
        log_priors.append(np.log(prior or 1))
    return _Formulas.of_discriminants(population.gaussians, forms, np.array(log_priors))


def discriminant(law: Gaussian, prior: float) -> QuadraticScore:
    matrix = law.whitener.T @ law.whitener / -2
    return QuadraticScore.around(law.mean, matrix, np.zeros(len(matrix)), float(np.log(prior)) + law.log_peak)


def _readable(population: Population, spreads: float) -> Floats:
    ranges = np.array([law.ordinary_range for law in population.laws])
    lows, highs = ranges[:, 0].min(axis=0), ranges[:, 1].max(axis=0)
    reach = np.minimum(spreads * (highs - lows), 1e300)
    return np.array([lows - reach, highs + reach])


class _Densities:
    def __init__(self, population: Population) -> None:
        self._population = population
        # Whole numbers, which a count can still take.
        lows, highs = _readable(population, FARTHEST_SPREADS)
        self.readable = np.array([np.floor(lows) - 1, np.ceil(highs) + 1])
        self.cells_per_point = len(population.laws)

    def weigh(self, points: Floats) -> Evidence:
        points = np.ascontiguousarray(points)
        logs, possible = self._population.compare(points)
        outlying = np.logical_and.reduce([law.is_outlying(points) for law in self._population.laws])
        return Evidence(logs, outlying, possible)

    def score(self, logs: Floats) -> Floats:
        return ratio(logs)


class _Formulas:
    """Each output is a linear function of the point, plus a weighted sum of the squares of some others.

    The outputs are the classes' log likelihoods, and last what they have in common and leave out.
    """

    def __init__(self, laws: Sequence[Gaussian], squared: Floats, mix: Floats, linear: Floats) -> None:
        """The last column of `squared` and of `linear` is the constant term."""
        functions = np.vstack([linear, squared])
        self._slopes, self._constants = np.ascontiguousarray(functions[:, :-1]), functions[:, -1:].copy()
        self._mix, self._classes = mix, len(laws)
        self._faintest = np.array([[law.log_peak] for law in laws]) - outlying_distance(len(laws[0].mean)) / 2
        self.readable = _readable(Population(laws), _FARTHEST_NORMAL_SPREADS)
        self.cells_per_point = len(functions)

    @classmethod
    def of_score(cls, laws: Sequence[Gaussian], score: LinearScore | QuadraticScore) -> Self:
        width = len(score.weights)
        linear, mix = np.zeros((3, width + 1)), np.zeros((3, width))
        mix[2] = -0.5
        if isinstance(score, LinearScore):
            linear[1], linear[2, -1] = [*score.weights, score.offset], laws[0].log_peak
            return cls(laws, _about(laws[0].whitener, laws[0].mean), mix, linear)
        center = np.array(score.centered.center)
        own = min((0, 1), key=lambda at: (not np.array_equal(laws[at].mean, center), -laws[at].log_peak))
        law, sign = laws[own], 1 - 2 * own
        # Axes in which both the score and this class's distance are sums of squares.
        curvatures, axes = np.linalg.eigh(law.factor.T @ np.array(score.matrix) @ law.factor)
        mix[1 - own] = sign * curvatures
        linear[1 - own] = sign * _about(np.array([score.centered.weights]), center)[0]
        linear[[1 - own, 2], -1] += sign * score.centered.offset, law.log_peak
        return cls(laws, _about(axes.T @ law.whitener, center), mix, linear)

    @classmethod
    def of_discriminants(cls, laws: Sequence[Gaussian], forms: Sequence[QuadraticScore], log_priors: Floats) -> Self:
        centers = np.array([form.centered.center for form in forms])
        count, width = centers.shape
        linear = np.zeros((count + 1, width + 1))
        linear[:count, -1] = [form.centered.offset for form in forms] - log_priors
        if any(form.matrix != forms[0].matrix for form in forms):
            squared = np.vstack([_about(_root(form), center) for form, center in zip(forms, centers, strict=True)])
            return cls(laws, squared, -np.eye(count + 1, count).repeat(width, axis=1), linear)
        # With one matrix the squares are common to all, and leaving them out keeps far points exact.
        gaps = centers - centers[0]
        slopes = gaps @ np.array(forms[0].matrix) * -2
        linear[:count] += _about(slopes, centers[0])
        linear[:count, -1] -= (slopes * gaps).sum(axis=1) / 2
        mix = np.zeros((count + 1, width))
        mix[-1] = -1
        return cls(laws, _about(_root(forms[0]), centers[0]), mix, linear)

    def weigh(self, points: Floats) -> Evidence:
        values = self._slopes @ points
        values += self._constants
        outputs, squares = values[: self._classes + 1], values[self._classes + 1 :]
        outputs += self._mix @ np.square(squares, out=squares)
        logs = outputs[:-1]
        return Evidence(logs, (logs - self._faintest).max(axis=0) < -outputs[-1], None)

    def score(self, logs: Floats) -> Floats:
        score: Floats = logs[1] - logs[0]
        return score


def _about(slopes: Floats, center: Floats) -> Floats:
    """Linear functions that are 0 at the center."""
    return np.column_stack([slopes, -(slopes @ center)])


def _root(form: QuadraticScore) -> Floats:
    """Linear functions whose squares add up to minus the form's quadratic part."""
    matrix = -np.array(form.matrix)
    scales = np.sqrt(matrix.diagonal())
    sizes, axes = np.linalg.eigh(matrix / np.outer(scales, scales))
    return np.asarray((axes * np.sqrt(np.maximum(sizes, 0))).T * scales)
