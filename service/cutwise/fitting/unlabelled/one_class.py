"""How well one class can explain readings, if it may be skewed, flat or heavy-tailed."""

import math

import numpy as np
from scipy.special import gammaln, log_ndtr, xlogy

from cutwise.contract.arrays import Floats
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.data.sample import Sample

# In standard deviations: how far a bound lies beyond the readings.
_MARGINS = np.append(np.geomspace(0.005, 50, 19), 1e4)[:, None]
_CENTRES, _WIDTHS = (each.reshape(-1, 1) for each in np.meshgrid([-1.2, -0.5, 0, 0.5, 1.2], [0.4, 0.8, 1.5, 2.5, 5]))
_QUARTILES = np.array([0.25, 0.5, 0.75])
_SHAPES = np.geomspace(0.1, 1e4, 60)[:, None]
_MOST_STEPS, _SETTLED = 2000, 1e-7


def johnson_log_likelihood(sample: Sample, censoring: Censoring | None = None) -> float:
    """The best, on a grid, of Johnson's curves: log((x - a) / (b - x)) or asinh((x - c) / w) is normal."""
    is_key = np.isin(sample.values, censoring.keys if censoring else [])
    known, centre = Sample(sample.values[~is_key], sample.counts[~is_key]), sample.mean(sample.values)
    shares, unit = sample.counts * ~is_key / known.size, math.sqrt(sample.mean((sample.values - centre) ** 2))
    x = (sample.values - centre) / unit
    # Nearer than a rounding step, a bound would make a spike on the last value.
    step = float(np.diff(x[~is_key]).min())

    def centred(rows: Floats) -> tuple[Floats, Floats, Floats]:
        means = rows @ shares
        rows -= means[:, None]
        return rows, means, (rows * rows) @ shares

    def as_normal(variances: Floats, limits: Floats) -> Floats:
        if not censoring:
            return np.asarray(-(1 + np.log(variances)) / 2)
        return _censored_normal(variances, limits, np.sign(censoring.limits.signs), sample.counts[is_key] / known.size)

    margins = _MARGINS + step / 2
    (low, low_mean, low_variance), (high, high_mean, high_variance) = (
        centred(np.log(distances + margins)) for distances in (x - x[0], x[-1] - x)
    )
    variances = low_variance[:, None] + high_variance - 2 * (low * shares) @ high.T
    bounded = np.log(x[-1] - x[0] + margins + margins.T) - low_mean[:, None] - high_mean
    bounded += as_normal(variances, low[:, None, is_key] - high[:, is_key])

    lower, median, upper = (sample.quantiles(_QUARTILES) - centre) / unit
    spread = max(max(upper - lower, np.ptp(known.quantiles(_QUARTILES)) / unit) / 1.349, step)
    widths = np.maximum(_WIDTHS * spread, step)
    z = (x - median - _CENTRES * spread) / widths
    roots = np.sqrt(1 + z * z)
    curves, _, variances = centred(np.log(z + roots))
    unbounded = as_normal(variances, curves[:, is_key]) - np.log(roots) @ shares - np.log(widths[:, 0])
    best = np.nanmax(np.append(bounded, unbounded))
    return float(known.size * (best - math.log(unit) - math.log(math.tau) / 2))


def _censored_normal(variances: Floats, limits: Floats, signs: Floats, ratios: Floats) -> Floats:
    """The greatest log likelihood for each known row, without its constant, by expectation-maximisation.

    The known rows have mean 0 and these variances. For each of them, `ratios` rows lie beyond each of `limits`.
    """
    mean, sd, reached = np.zeros(variances.shape), np.sqrt(variances), -np.inf
    for _ in range(_MOST_STEPS):
        z = signs * (mean[..., None] - limits) / sd[..., None]
        tails, squares = log_ndtr(z), variances + mean**2
        likelihoods = tails @ ratios - np.log(sd) - squares / (2 * sd**2)
        if not np.nanmax(likelihoods - reached) > _SETTLED:
            break
        hazards, reached = np.exp(-z * z / 2 - tails) / math.sqrt(math.tau), likelihoods
        shift = (sd * ((signs * hazards) @ ratios) - mean) / (1 + ratios.sum())
        squares += sd**2 * ((1 - z * hazards) @ ratios)
        mean, sd = mean + shift, np.sqrt(squares / (1 + ratios.sum()) - shift**2)
    return np.asarray(likelihoods)


def negative_binomial_log_likelihood(sample: Sample) -> float:
    """For counts whose rate varies from row to row: the best on a grid of shapes, at the sample's mean."""
    x, mean = sample.values, sample.mean(sample.values)
    ways = gammaln(x + _SHAPES) - gammaln(_SHAPES) - gammaln(x + 1)
    return float(
        ((ways - _SHAPES * np.log1p(mean / _SHAPES) + xlogy(x, mean / (mean + _SHAPES))) @ sample.counts).max()
    )
