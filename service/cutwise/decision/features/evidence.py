"""What rows say about the classes. Normal classes are read from the solution's formulas."""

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
_ALL = slice(None)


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


class _Squares(NamedTuple):
    """A weighted sum of the squares of some linear functions, and the output that it is added to."""

    output: int
    functions: slice
    weights: Floats


class _Formulas:
    """Its outputs are the classes' log likelihoods and, last, the part that they share and so leave out."""

    def __init__(
        self, laws: Sequence[Gaussian], bases: Floats, linear: Floats, squared: Floats, sums: list[_Squares]
    ) -> None:
        """Each output starts from its base, and those from the second on add a function in `linear`, if there is one.

        A function is a row of slopes, followed by its constant.
        """
        functions = np.vstack([linear, squared])
        self._slopes, self._constants = np.ascontiguousarray(functions[:, :-1]), functions[:, -1:].copy()
        self._bases, self._linear, self._sums = bases[:, None], len(linear), sums
        self._faintest = np.array([[law.log_peak] for law in laws]) - outlying_distance(len(laws[0].mean)) / 2
        self.readable = _readable(Population(laws), _FARTHEST_NORMAL_SPREADS)
        self.cells_per_point = len(functions)

    @classmethod
    def of_score(cls, laws: Sequence[Gaussian], score: LinearScore | QuadraticScore) -> Self:
        """The outputs are 0, the score, and the first class's log density."""
        first, halves = laws[0], np.full(len(score.weights), -0.5)
        if isinstance(score, LinearScore):
            linear, squared = np.array([[*score.weights, score.offset]]), _about(first.whitener, first.mean)
            return cls(laws, np.array([0, 0, first.log_peak]), linear, squared, [_Squares(2, _ALL, halves)])
        # Axes in which the score and the first class's distance are both sums of squares.
        center = np.array(score.centered.center)
        curvatures, axes = np.linalg.eigh(first.factor.T @ np.array(score.matrix) @ first.factor)
        whitener = axes.T @ first.whitener
        shift = whitener @ (center - first.mean)
        linear = _about(np.array([score.centered.weights, -shift @ whitener]), center)
        bases = np.array([0, score.centered.offset, first.log_peak - shift @ shift / 2])
        sums = [_Squares(1, _ALL, curvatures), _Squares(2, _ALL, halves)]
        return cls(laws, bases, linear, _about(whitener, center), sums)

    @classmethod
    def of_discriminants(cls, laws: Sequence[Gaussian], forms: Sequence[QuadraticScore], log_priors: Floats) -> Self:
        centers = np.array([form.centered.center for form in forms])
        count, width = centers.shape
        bases, minus = np.append([form.centered.offset for form in forms] - log_priors, 0), np.full(width, -1.0)
        if any(form.matrix != forms[0].matrix for form in forms):
            squared = np.vstack([_about(_root(form), center) for form, center in zip(forms, centers, strict=True)])
            sums = [_Squares(at, slice(at * width, (at + 1) * width), minus) for at in range(count)]
            return cls(laws, bases, squared[:0], squared, sums)
        # With one matrix the squares are common to all, and leaving them out keeps far points exact.
        gaps = centers[1:] - centers[0]
        slopes = gaps @ np.array(forms[0].matrix) * -2
        bases[1:count] -= (slopes * gaps).sum(axis=1) / 2
        linear, squared = _about(slopes, centers[0]), _about(_root(forms[0]), centers[0])
        return cls(laws, bases, linear, squared, [_Squares(count, _ALL, minus)])

    def weigh(self, points: Floats) -> Evidence:
        values = self._slopes @ points
        values += self._constants
        outputs = np.empty((len(self._bases), points.shape[1]))
        outputs[:] = self._bases
        outputs[1 : 1 + self._linear] += values[: self._linear]
        squares = np.square(values[self._linear :], out=values[self._linear :])
        for output, functions, weights in self._sums:
            outputs[output] += weights @ squares[functions]
        logs = outputs[:-1]
        return Evidence(logs, (logs - self._faintest).max(axis=0) < -outputs[-1], None)

    def score(self, logs: Floats) -> Floats:
        score: Floats = logs[1]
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
