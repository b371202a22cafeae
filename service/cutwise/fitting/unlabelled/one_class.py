"""How well one class can explain readings, if it may be skewed, flat or heavy-tailed."""

import math

import numpy as np
from scipy.special import gammaln, xlogy

from cutwise.contract.arrays import Floats
from cutwise.fitting.data.sample import Sample

# In standard deviations: how far a bound lies beyond the readings.
_MARGINS = np.append(np.geomspace(0.005, 50, 19), 1e4)[:, None]
_CENTRES, _WIDTHS = (each.reshape(-1, 1) for each in np.meshgrid([-1.2, -0.5, 0, 0.5, 1.2], [0.4, 0.8, 1.5, 2.5, 5]))
_QUARTILES = np.array([0.25, 0.5, 0.75])
_SHAPES = np.geomspace(0.1, 1e4, 60)[:, None]


def johnson_log_likelihood(sample: Sample) -> float:
    """The best, on a grid, of Johnson's curves: log((x - a) / (b - x)) or asinh((x - c) / w) is normal."""
    shares, centre = sample.counts / sample.size, sample.mean(sample.values)
    unit = math.sqrt(shares @ (sample.values - centre) ** 2)
    x = (sample.values - centre) / unit
    # Nearer than a rounding step, a bound would make a spike on the last value.
    step = float(np.diff(x).min())

    def centred(rows: Floats) -> tuple[Floats, Floats, Floats]:
        means = rows @ shares
        rows -= means[:, None]
        return rows, means, (rows * rows) @ shares

    margins = _MARGINS + step / 2
    (low, low_mean, low_variance), (high, high_mean, high_variance) = (
        centred(np.log(distances + margins)) for distances in (x - x[0], x[-1] - x)
    )
    variances = low_variance[:, None] + high_variance - 2 * (low * shares) @ high.T
    bounded = np.log((x[-1] - x[0] + margins + margins.T) / np.sqrt(variances)) - low_mean[:, None] - high_mean

    lower, median, upper = (sample.quantiles(_QUARTILES) - centre) / unit
    spread = max((upper - lower) / 1.349, step)
    widths = np.maximum(_WIDTHS * spread, step)
    z = (x - median - _CENTRES * spread) / widths
    roots = np.sqrt(1 + z * z)
    unbounded = -np.log(roots) @ shares - np.log(widths[:, 0] ** 2 * centred(np.log(z + roots))[2]) / 2
    best = np.nanmax(np.append(bounded, unbounded))
    return float(sample.size * (best - math.log(unit) - (1 + math.log(math.tau)) / 2))


def negative_binomial_log_likelihood(sample: Sample) -> float:
    """For counts whose rate varies from row to row: the best on a grid of shapes, at the sample's mean."""
    x, mean = sample.values, sample.mean(sample.values)
    ways = gammaln(x + _SHAPES) - gammaln(_SHAPES) - gammaln(x + 1)
    return float(
        ((ways - _SHAPES * np.log1p(mean / _SHAPES) + xlogy(x, mean / (mean + _SHAPES))) @ sample.counts).max()
    )
