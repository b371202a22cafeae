"""The odds of one class against another along the line: an average of many models, weighed by their evidence.

No one model is safe. Straight lines on a well-chosen scale are the most precise, splines follow any smooth shape, and
a chain of levels follows jumps. The evidence shifts the weight from the first to the others as the rows allow.
"""

import numpy as np
from scipy.special import expit, ndtri

from cutwise.contract.arrays import Floats, Indices
from cutwise.fitting.logistic import Bins, jumping_levels, logistic_fits

_TAIL_SHARES = [0.003, 0.01, 0.99, 0.997]
_WAVES = np.arange(1, 13)[:, None]
# Evidence counts for less than in full, since none of the models is true.
_TEMPER = 1.5
_LOG_PRIOR_OF_JUMPS = 2.0


def rising_blocks(low: Floats, high: Floats) -> Indices:
    """Where the isotonic regression's blocks start. A sample's best cutoff is at one of them, whatever the costs."""
    from scipy.optimize import isotonic_regression

    return np.asarray(isotonic_regression(high / (low + high), weights=low + high).blocks[:-1], dtype=np.intp)


def log_odds(values: Floats, low: Floats, high: Floats) -> Floats:
    """Of the class `high` at each of the sorted values, given both classes' counts there."""
    present = low + high > 0
    x, low, high = values[present], low[present], high[present]
    if len(x) < 2:
        return np.full(len(values), np.log(high.sum() / low.sum()))
    starts = _bin_starts(low, high)
    bins = Bins(starts, low + high, high)
    designs, priors = _designs(x, low, high)
    evidence, logits = logistic_fits(designs, bins)
    jump_evidence, jump_logits = jumping_levels(bins)
    weights = np.append(evidence / _TEMPER + priors, jump_evidence / _TEMPER + _LOG_PRIOR_OF_JUMPS)
    weights, logits = np.exp(weights - weights.max()), np.vstack([logits, jump_logits])
    return np.asarray(np.interp(values, x, np.log(weights @ expit(logits)) - np.log(weights @ expit(-logits))))


def _bin_starts(low: Floats, high: Floats) -> Indices:
    per_class = int(np.clip((low.sum() + high.sum()) ** 0.4, 50, 200))
    if len(low) <= 3 * per_class:
        return np.arange(len(low))
    shares = np.append(np.arange(per_class) / per_class, _TAIL_SHARES)
    by_class = [counts.cumsum().searchsorted(shares * counts.sum(), "right") for counts in (low, high)]
    return np.unique(np.concatenate([*by_class, rising_blocks(low, high)]))


def _designs(x: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """By model, term and value, scaled so that each coefficient's prior is standard normal; and the log priors."""
    balanced = (low / low.sum() + high / high.sum()) / 2
    mass = (balanced + (low + high) / (low + high).sum()) / 2
    ranks = (mass.cumsum() - mass / 2).clip(1e-15, 1 - 1e-15)
    lower, median, upper = _quartiles(x, balanced)

    def standard(scale: Floats) -> Floats:
        centred = scale - balanced @ scale
        centred /= np.abs(centred).max()
        return np.asarray(np.nan_to_num(centred / np.sqrt(balanced @ centred**2)))

    plain, logs, scores = standard(x), standard(_logarithms(x, median)), standard(ndtri(ranks))
    tamed = standard(np.arcsinh(2 * (x - median) / (upper - lower)))

    def curved(scale: Floats) -> list[Floats]:
        return [3 * scale, 0.7 * (scale * scale - 1)]

    def wavy(scale: Floats, height: float) -> list[Floats]:
        return [3 * scale, *(height * np.cos(np.pi * _WAVES * (scale - scale[0]) / (np.ptp(scale) or 1)) / _WAVES**2)]

    models = [
        (2.2, [3 * plain]),
        (2.2, curved(plain)),
        (1.2, [3 * logs]),
        (0.0, [2 * plain, 2 * logs]),
        *((1.0, [2.5 * standard(scale)]) for scale in _heavy_tailed_odds(x, low, high)),
        (1.2, wavy(scores, 15)),
        (1.2, wavy(tamed, 5)),
        (0.0, wavy(tamed, 15)),
    ]
    designs = np.zeros((len(models), len(_WAVES) + 2, len(x)))
    designs[:, 0] = 3
    for design, (_, terms) in zip(designs, models, strict=True):
        design[1 : len(terms) + 1] = terms
    return designs, np.array([prior for prior, _ in models])


def _quartiles(x: Floats, counts: Floats) -> Floats:
    x, counts = x[counts > 0], counts[counts > 0]
    return np.interp(np.array([0.25, 0.5, 0.75]) * counts.sum(), counts.cumsum() - counts / 2, x)


def _heavy_tailed_odds(x: Floats, low: Floats, high: Floats) -> list[Floats]:
    """The shapes of the log odds between two Laplace laws and between two Cauchy laws, on the classes' medians."""
    quartiles = np.array([_quartiles(x, low), _quartiles(x, high)])
    medians, spread = quartiles[:, 1], np.average(np.ptp(quartiles, axis=1), weights=[low.sum(), high.sum()]) / 2
    return [x.clip(*np.sort(medians)), np.log(np.hypot(spread, x - medians[0]) / np.hypot(spread, x - medians[1]))]


def _logarithms(x: Floats, median: float) -> Floats:
    """The scale on which such values tend to be even: log odds for shares, logs for amounts."""
    if x[0] <= 0:
        return np.asarray(np.log(x - x[0] + 0.1 * (median - x[0] or x[-1] - x[0])))
    return np.log(x / (1 - x) if x[-1] < 1 else x)
