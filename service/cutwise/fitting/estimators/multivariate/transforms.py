"""Choosing each feature's transform: standardised, held within the rows' range, or made robust."""

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.multivariate.discriminants import Transform
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.multivariate.covariance import CovarianceEstimator, idle_sd

# No row lies more scales than this from the center, so that a rare value, once seen, is no outlier.
_MOST_SCALES = 6
# A logarithm's origin lies below the least value by one of these shares of that value's distance from the median.
_ORIGIN_GAPS = np.array([[0.03], [0.15], [0.6]])
# In log likelihood: in all, and for each row.
_GAIN_OF_A_LOGARITHM = 3.0, 0.02
_FENCE = 1.5
_SHARES = np.array([0, 0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975, 1])


def standardised(rows: Rows, scatter: CovarianceEstimator) -> list[Transform]:
    points = np.concatenate(_by_feature(rows), axis=1)
    scales = idle_sd(scatter.centre)
    reach = np.maximum(points.max(axis=1) - scatter.centre, scatter.centre - points.min(axis=1))
    scales[scatter.varies] = np.maximum(scatter.sds, reach[scatter.varies] / _MOST_SCALES)
    return [Transform(center=center, scale=scale) for center, scale in np.c_[scatter.centre, scales].tolist()]


class Shapes:
    """Each class's quantiles in each feature, and the transforms that follow from them."""

    def __init__(self, rows: Rows, plain: list[Transform]) -> None:
        self._plain, self._classes = plain, list(zip(_by_feature(rows), rows.samples, strict=True))
        self._quantiles = np.stack([_quantiles(points, sample) for points, sample in self._classes], axis=1)
        self._lowest, self._highest = self._quantiles[0].min(axis=0), self._quantiles[-1].max(axis=0)
        self._ends = -_upper_end(-self._quantiles[::-1]), _upper_end(self._quantiles)

    def bounded(self) -> list[Transform]:
        """Readings are held where the rows say something, so that a curved score cannot turn back beyond them."""
        return [
            each.model_copy(update={"lower": lower, "upper": upper}) if lower < upper else each
            for each, (lower, upper) in zip(self._plain, np.transpose(self._ends).tolist(), strict=True)
        ]

    def robust(self) -> list[Transform]:
        """Logarithms of skewed features, and readings winsorised at the outermost of the classes' Tukey fences."""
        origins, found = self._log_origins(), []
        is_log = ~np.isnan(origins)
        quartiles = self._quantiles[[3, 5]]
        first, third = np.where(is_log, np.log(quartiles - origins), quartiles)
        fences = np.array([first - _FENCE * (third - first), third + _FENCE * (third - first)])
        fences = np.where(is_log, origins + np.exp(np.minimum(fences, 600)), fences)
        has_spread = (third > first).all(axis=0)
        lows = np.where(has_spread, np.maximum(fences[0].min(axis=0), self._ends[0]), self._ends[0])
        highs = np.where(has_spread, np.minimum(fences[1].max(axis=0), self._ends[1]), self._ends[1])
        points = np.concatenate([points for points, _ in self._classes], axis=1).clip(lows[:, None], highs[:, None])
        points[is_log] = np.log(points[is_log] - origins[is_log, None])
        shares = np.concatenate([sample.counts for _, sample in self._classes])
        shares /= shares.sum()
        centers = points @ shares
        points -= centers[:, None]
        scales = np.maximum(np.sqrt(points**2 @ shares), np.abs(points).max(axis=1) / _MOST_SCALES)
        for plain, (lower, upper, origin, center, scale) in zip(
            self._plain, np.c_[lows, highs, origins, centers, scales].tolist(), strict=True
        ):
            fields = {"lower": lower, "upper": upper, "center": center, "scale": scale}
            is_usable = lower < upper and scale > 1e-12 * abs(center)
            found.append(Transform(**fields, log_origin=None if np.isnan(origin) else origin) if is_usable else plain)
        return found

    def _log_origins(self) -> Floats:
        """As Box and Cox choose: by the likelihood of normal classes, with the Jacobian. NaN for no logarithm."""
        gap = self._quantiles[4].mean(axis=0) - self._lowest
        gap = np.where(gap > 0, gap, (self._highest - self._lowest) / 10)
        origins = np.vstack([gap * np.nan, 0 * gap, self._lowest - _ORIGIN_GAPS * gap])
        origins[~(origins < self._lowest)] = np.nan
        is_log, size = ~np.isnan(origins), sum(sample.size for _, sample in self._classes)
        scatter, log_slopes = np.zeros((2, *origins.shape))
        for points, sample in self._classes:
            values = points - np.where(is_log, origins, 0)[..., None]
            np.log(values, out=values, where=is_log[..., None])
            totals = values @ sample.counts
            values -= totals[..., None] / sample.size
            scatter += np.square(values, out=values) @ sample.counts
            log_slopes -= totals * is_log
        likelihoods = log_slopes - size * np.log(scatter) / 2
        likelihoods[0] += _GAIN_OF_A_LOGARITHM[0] + _GAIN_OF_A_LOGARITHM[1] * size
        # A feature that is mostly at its two ends, such as a flag, has no shape to mend.
        is_shaped = ((self._quantiles > self._lowest) & (self._quantiles < self._highest)).any(axis=(0, 1))
        return np.where(is_shaped, origins[likelihoods.argmax(axis=0), np.arange(len(gap))], np.nan)


def _by_feature(rows: Rows) -> list[Floats]:
    """Each class's readings with a row for each feature, along which numpy is quickest."""
    return [np.ascontiguousarray(sample.values.T) for sample in rows.samples]


def _quantiles(points: Floats, sample: Sample) -> Floats:
    """By share and feature."""
    rows = _SHARES * (1 - 1e-12) * sample.size
    if sample.weights is None:
        return np.asarray(np.sort(points).take(rows.astype(np.intp), axis=1).T)
    by_feature = zip(points, points.argsort(), strict=True)
    return np.transpose([own[order[sample.weights[order].cumsum().searchsorted(rows)]] for own, order in by_feature])


def _upper_end(quantiles: Floats) -> Floats:
    """The highest reading; or the top decile of the highest class, if a wider class would win again unseen above it."""
    features = np.arange(quantiles.shape[2])
    top = quantiles[4].argmax(axis=0)
    is_other = np.arange(quantiles.shape[1])[:, None] != top
    decile, spreads = quantiles[6, top, features], quantiles[6] - quantiles[2]
    is_alone = np.where(is_other, quantiles[7], -np.inf).max(axis=0) < decile
    is_narrow = spreads[top, features] < spreads.max(axis=0)
    return np.asarray(np.where(is_alone & is_narrow, decile, quantiles[-1].max(axis=0)))
