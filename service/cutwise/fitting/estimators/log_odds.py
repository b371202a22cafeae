"""Bayesian model averaging of two classes' log odds: P(high | x) = Σ wₘ Pₘ(high | x), wₘ ∝ priorₘ · evidenceₘ^(1/T).

Logistic regression on a well-chosen scale is the most precise, and a cosine series follows any smooth shape, also up to
a hard edge. The temperature T exceeds 1, since none of the models is true. `benchmarks/fit_real_data.py` and
`benchmarks/fit_quality.py` measure the constants.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import ndtri

from cutwise.contract.arrays import Floats, Indices, Mask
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
        models, self._starts = _models(x, low, high), _bin_starts(low, high)
        first_high, last_low = _edges(low[None], high[None])
        models = [model for model in models if first_high <= last_low or not (model.high_starts or model.low_ends)]
        designs = np.zeros((len(models), len(_FREQUENCIES) + 2, len(x)))
        designs[:, 0] = 3
        for design, model in zip(designs, models, strict=True):
            design[1 : len(model.terms) + 1] = model.terms
        self._log_priors = np.array([[model.log_prior] for model in models])
        self._high_starts, self._low_ends = np.array([(model.high_starts, model.low_ends) for model in models]).T
        self._fits = LogisticFits(designs, self._starts, self._used(first_high, last_low)[:, 0], low + high, high)

    def posteriors(self, low: Floats, high: Floats) -> Floats:
        """P(high) at each value, for each row of counts: the fitted ones, or parts or resamples of them.

        Each row has its own edges, so that a fold does not know how far its test rows reach.
        """
        first_high, last_low = _edges(low, high)
        evidence, logits = self._fits.refitted(self._used(first_high, last_low), low + high, high)
        shares = np.reciprocal(1 + np.exp(-logits, out=logits), out=logits)
        if (starts := self._high_starts).any():
            ends, width = self._low_ends, low.shape[1]
            evidence[starts] += _fade(shares, starts, first_high, low, high, 0)
            evidence[ends] += _fade(shares[..., ::-1], ends, width - 1 - last_low, high[:, ::-1], low[:, ::-1], 1)
            evidence[(starts | ends)[:, None] & (first_high > last_low)] = -np.inf
        weights = evidence / _TEMPERATURE + self._log_priors
        weights = np.exp(weights - weights.max(axis=0))
        return np.asarray(np.einsum("mr,mrv->rv", weights / weights.sum(axis=0), shares))

    def _used(self, first_high: Indices, last_low: Indices) -> Mask:
        """By model, row of counts and bin: whether the bin lies within the model's edges."""
        is_below = np.append(self._starts[1:], np.inf) <= first_high[:, None]
        is_above = self._starts > last_low[:, None]
        return np.asarray(~(self._high_starts[:, None, None] & is_below | self._low_ends[:, None, None] & is_above))


def _edges(low: Floats, high: Floats) -> tuple[Indices, Indices]:
    """For each row of counts, the places of the higher class's first value and of the lower class's last."""
    return (high > 0).argmax(axis=1), low.shape[1] - 1 - (low[:, ::-1] > 0).argmax(axis=1)


def _fade(shares: Floats, models: Mask, edges: Indices, others: Floats, own: Floats, limit: int) -> Floats:
    """Before a class's edge, set its P = p (1 - p)^(other rows passed), p being P there. Gives the edge's log prior.

    `shares` tend to `limit`: they are P for 0, and 1 - P for 1.
    """
    reach, other_rows = edges.max(), others.sum(axis=1)
    at_edge = np.abs(limit - shares[:, np.arange(len(edges)), edges][models])
    is_beyond = np.arange(reach) < edges[:, None]
    beyond = others[:, :reach] * is_beyond
    passed = beyond[:, ::-1].cumsum(axis=1)[:, ::-1] - beyond / 2 + 0.5
    faded = at_edge[..., None] * np.exp(np.log1p(-at_edge)[..., None] * passed)
    faded += _LEAST_PROBABILITY / np.maximum(other_rows, 1)[:, None]
    shares[models, :, :reach] = np.where(is_beyond, np.abs(limit - faded), shares[models, :, :reach])
    return np.asarray(-np.log1p(at_edge * (own.sum(axis=1) + other_rows)))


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
        # A good gauge parts the classes sharply, and often on both sides.
        _Candidate(-3.0, [12 * plain, 12 * (plain * plain - 1), np.full(len(x), 12.0)]),
        _Candidate(-3.0, [25 * scores, 25 * (scores * scores - 1), np.full(len(x), 25.0)]),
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
