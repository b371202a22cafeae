"""Prediction from several features: through the problem's own score, or through its classes' joint distributions."""

from collections.abc import Iterator

import numpy as np

from cutwise.contract.arrays import Floats, Indices, Mask, require_finite
from cutwise.decision.multivariate.areas import best_actions
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.multivariate.likelihoods import StatedRatios, likelihood_of
from cutwise.decision.multivariate.population import Population
from cutwise.decision.multivariate.scores import OwnScore, Planes
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.posteriors import posteriors_of
from cutwise.decision.predict.univariate import NO_RANGE, UNUSABLE, Prediction, UnivariatePredictor
from cutwise.decision.rule import Rule, digitize
from cutwise.decision.solution import Solution
from cutwise.distributions.cost import Extent, formula_cost

# numpy broadcasts shorter chunks through a slow buffer.
_ROWS_PER_CHUNK, _MOST_CELLS = 8192, 2**21


class _Chunks:
    """Takes rows in chunks that stay in the processor's cache, so that they are fetched from memory only once."""

    def __init__(self, readable: Floats, outputs: int) -> None:
        self._lows, self._highs = readable[:, :, None]
        self._harmless_size = max(min(-self._lows.max(), self._highs.min(), 1e150), 0) ** 2
        self._length = min(_ROWS_PER_CHUNK, _MOST_CELLS // max(len(self._lows), outputs))

    def of(self, x: Floats) -> Iterator[tuple[slice, Floats, Mask | None]]:
        """Each chunk's place, its readable points as columns, and which have a reading missing, if any may."""
        rows = _as_rows(x)
        for start in range(0, len(rows), self._length):
            span = slice(start, start + self._length)
            points, missing = rows[span].T, None
            flat = points.ravel("K")
            if not flat @ flat < self._harmless_size:
                if np.isinf(flat).any():
                    require_finite(x)
                points = np.array(points, order="C")
                missing = np.asarray(np.isnan(points).any(axis=0))
                np.fmin(np.fmax(points, self._lows, out=points), self._highs, out=points)
            yield span, points, missing


class ScorePredictor:
    def __init__(self, score: OwnScore, axis: UnivariatePredictor, valid: tuple[float, float]) -> None:
        self._score = score if isinstance(score, DiscriminantScore) else Planes(score.planes)
        self._stated, self._axis, self._valid = score, axis, valid
        self.cell_actions, self.readable = axis.cell_actions, self._score.readable()
        self._chunks = _Chunks(self.readable, 1)

    def predict(self, x: Floats, with_posteriors: bool, with_outliers: bool = True) -> Prediction:
        scores = self.scores(x)
        if self._valid != NO_RANGE:
            # Infinity is unusable and an outlier; NaN is only unusable.
            scores[_outside(_as_rows(x), self._valid)] = np.inf
        prediction = self._axis.predict(scores, with_posteriors, with_outliers)
        if isinstance(self._score, Planes) or not with_outliers:
            return prediction
        outlying = self._score.is_outlying(_as_rows(x).T) & ~np.isnan(scores)
        outlying[prediction.outliers] = True
        return prediction._replace(outliers=outlying.nonzero()[0].tolist())

    def cost(self, readings: Extent, with_posteriors: bool) -> float:
        return _scoring_cost(self._stated, readings.size) + self._axis.cost(Extent(readings.size), with_posteriors)

    def log_likelihoods(self, x: Floats) -> Floats:
        return self._axis.log_likelihoods(self.scores(x))

    def scores(self, x: Floats) -> Floats:
        scores, at = np.empty(len(x)), self._score.highest if isinstance(self._score, Planes) else self._score.at
        for span, points, missing in self._chunks.of(x):
            scores[span] = _unless(missing, at(points.T))
        return scores


class JointPredictor:
    """Its cells are the regions of two classes' score, or else the actions; the last is for unusable rows."""

    def __init__(
        self, classes: Population | DiscriminantScore, solution: Solution, payoffs: Payoffs, valid: tuple[float, float]
    ) -> None:
        self._likelihood = (
            likelihood_of(classes, solution) if isinstance(classes, Population) else StatedRatios(classes)
        )
        self._classes, self._valid, self._regrets = classes, valid, payoffs.regrets
        self._decision_costs = np.array(solution.decision_costs) if solution.decision_costs else None
        self._log_priors = np.log([[prior] for prior in solution.priors.values()])
        self._thresholds = np.array(solution.thresholds) if solution.regions else None
        actions = Rule.of(solution).actions if solution.regions else range(len(solution.actions))
        self.cell_actions, self.readable = np.array([*actions, UNUSABLE]), self._likelihood.readable
        self._chunks = _Chunks(self.readable, max(self._regrets.shape))

    def predict(self, x: Floats, with_posteriors: bool, with_outliers: bool = True) -> Prediction:
        cells, outlying = np.empty(len(x), dtype=np.intp), np.zeros(len(x), dtype=np.bool_)
        posteriors = np.empty((len(self._log_priors), len(x))) if with_posteriors else None
        for span, points, missing in self._chunks.of(x):
            evidence = self._likelihood.weigh(points, with_outliers)
            beliefs = evidence.logs
            if with_posteriors or self._thresholds is None:
                out = None if posteriors is None else posteriors[:, span]
                beliefs = posteriors_of(np.add(evidence.logs, self._log_priors, out=out))
            cells[span] = self._cells(evidence.logs, beliefs)
            if evidence.outlying is not None:
                outlying[span] = evidence.outlying
            if evidence.possible is not None:
                beliefs[:, ~evidence.possible] = np.nan
            if missing is not None:
                cells[span][missing], outlying[span][missing], beliefs[:, missing] = -1, False, np.nan
            if self._valid != NO_RANGE:
                outside = _outside(_as_rows(x[span]), self._valid)
                cells[span][outside], outlying[span][outside], beliefs[:, outside] = -1, True, np.nan
        return Prediction(cells, posteriors, outlying.nonzero()[0].tolist() if with_outliers else [])

    def cost(self, readings: Extent, _with_posteriors: bool) -> float:
        """A missing reading is evaluated at the far end of `readable`, so where the readings lie is no help."""
        size, population = readings.size, self._classes
        if isinstance(population, DiscriminantScore):
            return _scoring_cost(population, size) + 8 * formula_cost(size) + size * self._regrets.size / 1000
        by_feature = 0 if population.gaussians else population.width * len(population.laws)
        densities = sum(law.density_cost(Extent(size)) for law in population.laws)
        return (8 + by_feature) * formula_cost(size) + densities + size * self._regrets.size / 1000

    def log_likelihoods(self, x: Floats) -> Floats:
        logs = np.empty((len(self._log_priors), len(x)))
        for span, points, _ in self._chunks.of(x):
            own, _, possible = self._likelihood.weigh(points)
            logs[:, span] = own if possible is None else np.where(possible, own, -np.inf)
        return logs

    def scores(self, x: Floats) -> Floats:
        scores = np.empty(len(x))
        for span, points, missing in self._chunks.of(x):
            scores[span] = _unless(missing, self._likelihood.score(self._likelihood.weigh(points).logs))
        return scores

    def _cells(self, logs: Floats, beliefs: Floats) -> Indices:
        if self._decision_costs is not None:
            return best_actions(self._decision_costs, posteriors_of(logs))
        if self._thresholds is None:
            return best_actions(self._regrets, beliefs)
        return digitize(self._likelihood.score(logs), self._thresholds)


def _scoring_cost(score: OwnScore, size: int) -> float:
    if isinstance(score, DiscriminantScore):
        width = len(score.transforms)
        steps, weights = (
            8 + width + len(score.formulas),
            sum(width * (width if each.matrix else 1) for each in score.formulas),
        )
    else:
        steps, weights = 4, sum(len(plane.weights) for plane in score.planes)
    return steps * formula_cost(size) + formula_cost(size * weights) / 10


def _as_rows(x: Floats) -> Floats:
    return x if x.ndim == 2 else x[:, None]


def _unless(missing: Mask | None, scores: Floats) -> Floats:
    return scores if missing is None else np.where(missing, np.nan, scores)


def _outside(rows: Floats, valid: tuple[float, float]) -> Mask:
    return np.asarray(((rows < valid[0]) | (rows > valid[1])).any(axis=1))
