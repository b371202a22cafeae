"""Bayesian model averaging of two classes' log odds: P(high | x) = Σ wₘ Pₘ(high | x), wₘ ∝ priorₘ · evidenceₘ^(1/T).

Logistic regression on a well-chosen scale is the most precise, and a cosine series follows any smooth shape, also up to
a hard edge. The temperature T exceeds 1, since none of the models is true. `benchmarks/fit_real_data.py` and
`benchmarks/fit_quality.py` measure the constants.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import expit, ndtri

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.predict.isotonic import block_bounds
from cutwise.fitting.estimators.bayesian_logistic import LogisticFits

_TAIL_SHARES = [0.003, 0.01, 0.99, 0.997]
_FREQUENCIES = np.arange(1, 8)[:, None]
_TEMPERATURE = 1.6
_LEAST_PROBABILITY = 1e-6


class _Candidate(NamedTuple):
    log_prior: float
    terms: list[Floats]
    """Scaled so that each coefficient's prior is standard normal."""
    high_starts: bool = False
    """Whether the higher class has a hard lower edge."""
    low_ends: bool = False


class ModelAverage:
    def __init__(self, x: Floats, low: Floats, high: Floats) -> None:
        """From both classes' counts at two or more sorted values, each of which has some."""
        models, starts = _models(x, low, high), _bin_starts(low, high)
        first_high, last_low = int((high > 0).argmax()), len(x) - 1 - int((low[::-1] > 0).argmax())
        models = [model for model in models if first_high <= last_low or not (model.high_starts or model.low_ends)]
        designs = np.zeros((len(models), len(_FREQUENCIES) + 2, len(x)))
        designs[:, 0] = 3
        used = np.ones((len(models), len(starts)), dtype=np.bool_)
        first_bin, last_bin = starts.searchsorted([first_high, last_low], "right") - 1
        for design, own, model in zip(designs, used, models, strict=True):
            design[1 : len(model.terms) + 1] = model.terms
            own[: first_bin * model.high_starts] = False
            own[last_bin + 1 :] = not model.low_ends
        self._fits = LogisticFits(designs, starts, used, low + high, high)
        self._logits, self._log_priors = self._fits.logits, np.array([[model.log_prior] for model in models])
        for logits, log_prior, model in zip(self._logits, self._log_priors, models, strict=True):
            if model.high_starts:
                log_prior += _fade(logits[first_high::-1], 1, low[first_high::-1], low, high) / _TEMPERATURE
            if model.low_ends:
                log_prior += _fade(logits[last_low:], -1, high[last_low:], high, low) / _TEMPERATURE

    def posteriors(self, low: Floats, high: Floats) -> Floats:
        """P(high) at each value, for each row of counts: the fitted ones, or resamples of them."""
        evidence, changes = self._fits.refitted(low + high, high)
        weights = evidence / _TEMPERATURE + self._log_priors
        weights = np.exp(weights - weights.max(axis=0))
        odds_against = np.exp(-self._logits[:, None] - changes, out=changes)
        return np.asarray(((weights / weights.sum(axis=0))[..., None] / (1 + odds_against)).sum(axis=0))


def _fade(logits: Floats, sign: int, beyond: Floats, others: Floats, own: Floats) -> float:
    """Beyond a class's edge, set P = p (1 - p)^(other rows passed), p being P there. Gives the edge's log prior."""
    share, other_rows = float(expit(sign * logits[0])), float(others.sum())
    passed = beyond[1:].cumsum() - beyond[1:] / 2 + 0.5
    faded = share * (1 - share) ** passed + _LEAST_PROBABILITY / max(other_rows, 1)
    logits[1:] = sign * np.log(faded / (1 - faded))
    return -float(np.log1p(share * (own.sum() + other_rows)))


def _bin_starts(low: Floats, high: Floats) -> Indices:
    per_class = min(max(int((low.sum() + high.sum()) ** 0.4), 20), 200)
    if len(low) <= 2 * per_class:
        return np.arange(len(low))
    shares = np.append(np.arange(per_class) / per_class, _TAIL_SHARES)
    is_start = np.zeros(len(low), dtype=np.bool_)
    for running in low.cumsum(), high.cumsum():
        is_start[running.searchsorted(shares * running[-1], "right")] = True
    is_start[block_bounds(high, low + high)[:-1]] = True
    return np.flatnonzero(is_start)


def _models(x: Floats, low: Floats, high: Floats) -> list[_Candidate]:
    balanced = (low / low.sum() + high / high.sum()) / 2
    mass = (balanced + (low + high) / (low + high).sum()) / 2
    ranks = (mass.cumsum() - mass / 2).clip(1e-15, 1 - 1e-15)
    lower, median, upper = np.interp([0.25, 0.5, 0.75], balanced.cumsum() - balanced / 2, x)
    scales = np.array([x, _logarithms(x, median), ndtri(ranks), ranks, np.arcsinh(2 * (x - median) / (upper - lower))])
    scales = _standardised(scales, balanced)
    plain, logs, scores, ranks, arcsinh = scales
    ranged = (scales[2:] - scales[2:, :1]) / np.maximum(scales[2:, -1:] - scales[2:, :1], 1e-9)
    # cos kθ is the k-th Chebyshev polynomial of cos θ.
    cosines = chebvander(np.cos(np.pi * ranged), len(_FREQUENCIES)).mT[:, 1:]
    by_score, by_rank, by_arcsinh = cosines / _FREQUENCIES**2
    up_to_an_edge = [2.5 * scores, *(6 * by_score)]
    return [
        _Candidate(3.4, [1.2 * plain, 1.5 * logs, *(1.5 * by_score[:-1])]),
        _Candidate(2.1, [3 * logs]),
        _Candidate(1.0, [2 * plain, 2 * logs]),
        _Candidate(0.2, [3 * plain, 0.7 * (plain * plain - 1)]),
        _Candidate(0.8, [2.5 * ranks, *(5 * by_rank)]),
        _Candidate(1.3, up_to_an_edge, high_starts=True),
        _Candidate(0.0, up_to_an_edge, low_ends=True),
        _Candidate(1.0, [2.5 * arcsinh, *(5 * by_arcsinh)], high_starts=True, low_ends=True),
    ]


def _standardised(scales: Floats, weights: Floats) -> Floats:
    """Each row with mean 0 and variance 1, or all 0 if rounding has left it no spread."""
    centred = scales - (scales @ weights)[:, None]
    centred /= np.abs(centred).max(axis=1, keepdims=True)
    centred /= np.sqrt(centred**2 @ weights)[:, None]
    return np.where(np.isfinite(centred), centred, 0)


def _logarithms(x: Floats, median: float) -> Floats:
    """The scale on which such values tend to be even: log odds for shares, logs for amounts."""
    if x[0] <= 0:
        return np.asarray(np.log(x - x[0] + 0.1 * (median - x[0] or x[-1] - x[0])))
    return np.log(x / (1 - x) if x[-1] < 1 else x)
