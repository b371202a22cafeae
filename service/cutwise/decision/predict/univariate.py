"""Prediction from one feature, by binary search in a partition of the line.

A predictor sorts observations into cells, within which the answer is the same. Its `cell_actions` are each cell's
action, or UNUSABLE. Callers silence numpy's warnings.
"""

from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.censored import Censored
from cutwise.decision.conditionals import Conditionals, SampleConditionals
from cutwise.decision.posteriors import FAINTEST_LOG, FARTHEST_SPREADS, posteriors_of
from cutwise.decision.predict.isotonic import PooledSamples
from cutwise.decision.rule import Rule, digitize
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.laws.joint import OUTLYING_TAIL
from cutwise.distributions.laws.point_masses import distinct

UNUSABLE = -1
NO_RANGE = (-np.inf, np.inf)


class Prediction(NamedTuple):
    cells: Indices
    posteriors: Floats | None
    """One row per class; NaN where there is none."""
    outliers: list[int]


class UnivariatePredictor:
    def __init__(self, conditionals: Conditionals, rule: Rule, priors: Floats, valid: tuple[float, float]) -> None:
        """Cuts the line wherever the answer changes, so that one look-up gives all of it. NaN is in the last cell."""
        self._likelihoods = (
            PooledSamples(conditionals, rule) if isinstance(conditionals, SampleConditionals) else conditionals
        )
        self._log_priors = np.log(priors)[:, None]
        lows, highs = conditionals.quantiles(OUTLYING_TAIL), conditionals.quantiles(OUTLYING_TAIL, upper=True)
        ends = np.nextafter([*highs, valid[1]], np.inf)
        self._edges = distinct(np.concatenate([rule.thresholds, lows, ends, (valid[0], np.inf)]))
        starts = np.concatenate([[-np.inf], self._edges])
        self._usable = (starts >= valid[0]) & (starts <= valid[1]) & (starts < np.inf)
        ordinary = ((starts >= lows[:, None]) & (starts <= highs[:, None])).any(axis=0)
        self._unusual = ~(self._usable & ordinary)
        self.cell_actions = np.where(self._usable, rule.actions_at(starts), UNUSABLE)
        reach = FARTHEST_SPREADS * (highs.max() - lows.min())
        self._readable = lows.min() - reach, highs.max() + reach
        # Evaluated in place of an unusable reading, where the densities are cheapest.
        self._stand_in, self._valid = float(lows.max()), valid
        self._conditionals = conditionals
        self.valid_thresholds = [threshold for threshold in rule.thresholds if valid[0] < threshold <= valid[1]]

    def predict(self, x: Floats, with_posteriors: bool, with_outliers: bool = True) -> Prediction:
        cells = digitize(x, self._edges)
        if not (with_posteriors or with_outliers):
            return Prediction(cells, None, [])
        unusual = self._unusual.take(cells).nonzero()[0]
        outliers = unusual[~np.isnan(x[unusual])].tolist() if len(unusual) else []
        if not with_posteriors:
            return Prediction(cells, None, outliers)
        if len(unusual):
            usable = self._usable[cells]
            logs = self.log_likelihoods(np.where(usable, x, self._stand_in))
            logs[:, ~usable] = np.nan
        else:
            logs = np.minimum(self._likelihoods.log_densities(x), -FAINTEST_LOG)
        logs += self._log_priors
        return Prediction(cells, posteriors_of(logs), outliers)

    def predict_censored(self, readings: Censored, with_posteriors: bool) -> Prediction:
        """A stretch's cell is that of its limit, and its posteriors come from P(stretch | class)."""
        cells, posteriors, outliers = self.predict(readings.nearest, with_posteriors)
        rows = np.flatnonzero((readings.signs != 0) & self._usable[cells])
        masses = stretch_masses(self._conditionals, readings[rows])
        if posteriors is not None:
            is_possible = masses.any(axis=0)
            posteriors[:, rows[is_possible]] = posteriors_of(np.log(masses[:, is_possible]) + self._log_priors)
        ordinary = rows[masses.max(axis=0) > OUTLYING_TAIL]
        return Prediction(cells, posteriors, outliers and np.setdiff1d(outliers, ordinary).tolist())

    def cost(self, readings: Extent, with_posteriors: bool) -> float:
        """Faint densities are evaluated twice, the second time nearer the classes."""
        if not with_posteriors:
            return 4 * formula_cost(readings.size)
        size, lower, upper = readings.within(*self._valid)
        evaluated = Extent(size, min(lower, self._stand_in), max(upper, self._stand_in))
        return 8 * formula_cost(size) + 2 * self._likelihoods.density_cost(evaluated)

    def log_likelihoods(self, x: Floats) -> Floats:
        logs = self._likelihoods.log_densities(x)
        if (faint := logs.max(axis=0) < FAINTEST_LOG).any():
            logs[:, faint] = self._likelihoods.log_densities(x[faint].clip(*self._readable))
        return np.minimum(logs, -FAINTEST_LOG, out=logs)

    def scores(self, x: Floats) -> Floats:
        return x


def stretch_masses(conditionals: Conditionals, readings: Censored) -> Floats:
    """P(the reading's stretch | class), by class and reading, for readings that are all censored."""
    cuts, cut_of = np.unique(readings.cuts, return_inverse=True)
    _, below, above = conditionals.cumulative(cuts)
    return np.where(readings.signs < 0, below[:, cut_of + 1], above[:, cut_of + 1])
