"""Each segment's classes, estimated from its own rows and, where those are few, from everyone's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.conditionals import SampleConditionals
from cutwise.distributions.families.tabulated import Empirical
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.base import EmpiricalRisk, Estimator
from cutwise.fitting.estimators.smoothing import PosteriorSmoother, smoothed
from cutwise.fitting.solving.empirical import binned
from cutwise.fitting.solving.estimates import Densities

# A segment whose rarest class has this many rows trusts its own shape and everyone's equally.
EVEN_TRUST = 20
_FEWEST_TO_FIT = 5
# Rows of each class, spread as everyone's are, that a segment is taken to have beside its own.
_PRIOR_ROWS = 1.0
# Its readings are blended with so many of everyone's, and with a trace of each class's so that all get an action.
_SPREAD_ROWS, _TRACE = 5.0, 0.01
_PRIOR_POINTS = 60
_SCALINGS = 30


class SegmentEstimate(NamedTuple):
    distributions: Sequence[Any]
    sizes: Floats
    """How many rows of each class the segment is taken to stand for."""
    borrows: bool


@np.errstate(all="ignore")
def estimated(estimator: Estimator, parts: Sequence[Rows]) -> list[SegmentEstimate]:
    """For rows of one reading or score."""
    everyone = pooled(parts)
    if isinstance(estimator, PosteriorSmoother) or estimator.multivariate:
        whole = smoothed(everyone.samples, everyone.censoring)
        return [_partially_pooled(part, whole) for part in parts]
    return [_by_class(estimator, part, everyone) for part in parts]


def _partially_pooled(part: Rows, whole: SampleConditionals) -> SegmentEstimate:
    """P(k | x) = λ · the segment's own smooth posterior + (1 - λ) · everyone's, shifted to the segment's priors.

    λ = m / (m + EVEN_TRUST), for the m rows of its rarest class.
    """
    counts, everyone = binned(part.samples, whole.values).counts, whole.counts.sum(axis=0)
    rows = counts.sum(axis=0)
    prior, spread = _PRIOR_ROWS * np.sum([_at_quantiles(own) for own in whole.counts], axis=0), _at_quantiles(everyone)
    used = np.flatnonzero(rows + prior + spread)
    values, counts, rows, prior = whole.values[used], counts[:, used], rows[used], prior[used]
    common = (whole.counts[:, used] / np.maximum(everyone[used], 1e-300)).clip(1e-12)
    # Iterative proportional fitting of one odds multiplier for each class. The prior rows pull each toward 1.
    wanted, posteriors = part.sizes + common @ prior, common
    for _ in range(_SCALINGS):
        posteriors = posteriors * (wanted / (posteriors @ (rows + prior)))[:, None]
        posteriors /= posteriors.sum(axis=0)
    if (rarest := float(part.sizes.min())) >= _FEWEST_TO_FIT:
        alone, trust = (
            smoothed([Sample(values[own > 0], own[own > 0]) for own in counts], part.censoring),
            rarest / (rarest + EVEN_TRUST),
        )
        own = np.array([np.interp(values, alone.values, each) for each in alone.counts / alone.counts.sum(axis=0)])
        posteriors = trust * own + (1 - trust) * posteriors
    masses = posteriors * (rows + _SPREAD_ROWS * spread[used] + _TRACE * prior)
    distributions = [Empirical(values=values[own > 0], weights=own[own > 0]) for own in masses]
    return SegmentEstimate(distributions, masses.sum(axis=1) * max(rows.sum(), 1) / masses.sum(), rarest < EVEN_TRUST)


def _at_quantiles(counts: Floats) -> Floats:
    """One row in all, in equal parts at evenly spaced quantiles."""
    marks = (np.arange(_PRIOR_POINTS) + 0.5) / _PRIOR_POINTS
    return np.bincount(counts.cumsum().searchsorted(marks * counts.sum()), minlength=len(counts)) / _PRIOR_POINTS


def _by_class(estimator: Estimator, part: Rows, everyone: Rows) -> SegmentEstimate:
    """A class with too few rows in the segment is distributed as it is in all of them."""
    is_exact = isinstance(estimator, EmpiricalRisk)
    is_thin = part.sizes <= 0 if is_exact else part.sizes < _FEWEST_TO_FIT
    samples = [whole if thin else own for thin, own, whole in zip(is_thin, part.samples, everyone.samples, strict=True)]
    mix = everyone.sizes / everyone.sizes.sum()
    if is_exact:
        distributions = [Empirical(values=each.values, weights=each.weights) for each in samples]
        return SegmentEstimate(distributions, part.sizes if part.sizes.any() else mix, bool(is_thin.any()))
    sizes = part.sizes + (mix if is_thin.any() else 0)
    with suppress(InputError):
        return SegmentEstimate(_densities(estimator, replace(part, samples=samples)), sizes, bool(is_thin.any()))
    return SegmentEstimate(_densities(estimator, everyone), sizes, borrows=True)


def _densities(estimator: Estimator, rows: Rows) -> Sequence[Any]:
    estimate = estimator.fit(rows)
    assert isinstance(estimate, Densities)
    return estimate.distributions
