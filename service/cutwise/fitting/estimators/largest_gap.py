"""Kolmogorov's distance between rows and the distribution fitted to them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cutwise.decision.rule import midpoint
from cutwise.distributions.law import Law
from cutwise.fitting.data.sample import Sample

_SHARES_COMPARED = np.linspace(0, 1, 1001)


class Gap(NamedTuple):
    cut: float
    observed: float
    expected: float

    @property
    def size(self) -> float:
        return abs(self.observed - self.expected)

    def __str__(self) -> str:
        return f"it puts {self.expected:.1%} below {self.cut:.6g}, where {self.observed:.1%} of the rows lie"


def largest_gap(sample: Sample, laws: Iterable[Law], shares: Iterable[float] = (1.0,)) -> Gap:
    """max |Fₙ - Σ share · F|, taken between observed values so that rounding does not count against a family."""
    places = np.arange(len(sample.values))
    if len(places) > len(_SHARES_COMPARED):
        places = np.unique(sample.values.searchsorted(sample.quantiles(_SHARES_COMPARED)))
    if not len(places := places[places > 0]):
        return Gap(float(sample.values[0]), 0.0, 0.0)
    cuts, observed = midpoint(sample.values[places - 1], sample.values[places]), sample.before(places) / sample.size
    expected = np.cumsum(sum(share * law.masses(cuts) for law, share in zip(laws, shares, strict=True)))[:-1]
    at = np.abs(observed - expected).argmax()
    return Gap(float(cuts[at]), float(observed[at]), float(expected[at]))
