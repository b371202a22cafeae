"""Readings far from all the others, such as fault codes. A single one can flatten a fitted line.

Leaving rows out by their readings alone does not bias a logistic regression.
"""

from itertools import product

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.models import Notice
from cutwise.fitting.estimators.multivariate.logistic_model import Cases

# A stray lies this many times the range of the other readings beyond them.
_RANGES = 10
_MOST_CODES, _FEWEST_OTHER_VALUES, _MOST_OF_A_CLASS = 3, 3, 0.25
_ROWS_SAMPLED = 1000
STRAYS = Notice(
    code="stray_readings",
    detail="Some readings lie far from all the others, as fault codes do. Their rows had no say in the weights, but "
    "the rule takes such a reading at its word. If it is no measurement, leave it out with valid_range.",
)


def without_strays(cases: Cases) -> Cases:
    """The same object if there are none. Otherwise their rows count for nothing, and have another row's readings."""
    points, is_stray = cases.points, np.zeros(len(cases.counts), dtype=np.bool_)
    # Only a feature that reaches far beyond its quartiles is worth sorting whole.
    sampled = np.sort(points[:, :: points.shape[1] // _ROWS_SAMPLED + 1])
    quarter = sampled.shape[1] // 4
    for feature in np.flatnonzero(np.ptp(points, axis=1) > _RANGES * (sampled[:, -1 - quarter] - sampled[:, quarter])):
        is_stray |= _are_stray(points[feature], cases)
    if not (is_stray.any() and _are_few(is_stray, cases)):
        return cases
    return cases._replace(
        points=np.where(is_stray, points[:, is_stray.argmin(), None], points), counts=cases.counts * ~is_stray
    )


def _are_stray(readings: Floats, cases: Cases) -> Mask:
    values = np.concatenate([[-np.inf], np.unique(readings), [np.inf]])
    for low, high in product(range(_MOST_CODES, -1, -1), repeat=2):
        if len(kept := values[low : len(values) - high]) >= _FEWEST_OTHER_VALUES + 2:
            below, least, most, above = kept[[0, 1, -2, -1]].tolist()
            is_apart = min(least - below, above - most) > _RANGES * (most - least)
            if is_apart and _are_few(is_stray := (readings < least) | (readings > most), cases):
                return np.asarray(is_stray)
    return np.zeros(len(readings), dtype=np.bool_)


def _are_few(is_stray: Mask, cases: Cases) -> bool:
    """Otherwise they are where a class lies."""
    strays, totals = (np.bincount(cases.classes, own) for own in (cases.counts * is_stray, cases.counts))
    return bool((strays <= _MOST_OF_A_CLASS * totals).all())
