"""Bayes rules, for many problems that share their densities and differ in their weights."""

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.quadrature import subdivided

_CELLS_AT_ONCE = 2**18
_SCAN_PARTS = 4
# These place a cutoff to about 1e-9 of a spread.
_ROUNDS, _PARTS = 3, 8
_TIE = 1e-13


def bayes_confusions(conditionals: Conditionals, gains: Floats) -> Floats:
    """P(action a | class k) at [p, a, k], where problem p has the rule argmax_a sum_k gains[p, a, k] f_k(y)."""
    points = conditionals.points()
    scan = conditionals.scan_at(np.unique(subdivided(points[:-1], points[1:], _SCAN_PARTS)))
    size = max(_CELLS_AT_ONCE // (len(scan.x) * gains.shape[1]), 1)
    pieces = (gains[at : at + size] for at in range(0, len(gains), size))
    return np.concatenate([_confusions(conditionals, *scan, piece) for piece in pieces])


def _confusions(conditionals: Conditionals, scanned: Floats, densities: Floats, gains: Floats) -> Floats:
    relative = gains - gains.max(1, keepdims=True)
    count, actions, laws = gains.shape
    confusions = np.zeros(gains.shape)
    worth = (relative.reshape(-1, laws) @ densities).reshape(count, actions, -1)
    problems, y = np.arange(count), np.broadcast_to(scanned, (count, len(scanned)))
    for rounds_left in reversed(range(_ROUNDS + 1)):
        best = _first_best(worth)
        if rounds_left == _ROUNDS:
            first_actions = best[:, 0]
        rows, places = (best[:, 1:] != best[:, :-1]).nonzero()
        problems, lower, upper = problems[rows], y[rows, places], y[rows, places + 1]
        if not len(rows):
            confusions[np.arange(count), first_actions] = 1
            return confusions
        if rounds_left:
            y = subdivided(lower, upper, _PARTS)
            densities = conditionals.scan_at(y[:, 1:-1].ravel()).densities.reshape(laws, len(y), -1)
            inner = relative[problems] @ densities.swapaxes(0, 1)
            worth = np.concatenate([worth[rows, :, places, None], inner, worth[rows, :, places + 1, None]], axis=2)
    before, after = best[rows, places], best[rows, places + 1]
    leads = [worth[rows, before, end] - worth[rows, after, end] for end in (places, places + 1)]
    cuts, position = np.unique(secant_root(lower, upper, *leads), return_inverse=True)
    _, below, above = conditionals.cumulative(cuts)

    # A region starts at each cut, and each problem has one more that starts at -inf.
    owners = np.concatenate([np.arange(count), problems])
    order = owners.argsort(kind="stable")
    owners, taken = owners[order], np.concatenate([first_actions, after])[order]
    starts = np.concatenate([np.zeros(count, np.intp), position + 1])[order]
    ends = np.roll(starts, -1)
    ends[ends == 0] = len(cuts) + 1
    masses = np.where(below[:, ends] <= 0.5, below[:, ends] - below[:, starts], above[:, starts] - above[:, ends])
    np.add.at(confusions, (owners, taken), masses.T)
    return confusions


def _first_best(worth: Floats) -> Indices:
    """The first action that is as good as the best, rounding aside. No worth is above 0."""
    top, best = worth[:, 0], np.zeros(worth[:, 0].shape, np.intp)
    for action in range(1, worth.shape[1]):
        best[worth[:, action] > top * (1 - _TIE)] = action
        top = np.maximum(top, worth[:, action])
    return best


def secant_root(lower: Floats, upper: Floats, at_lower: Floats, at_upper: Floats) -> Floats:
    """Where the line through the two ends crosses zero, kept between them."""
    share = np.minimum(np.maximum(at_lower / (at_lower - at_upper), 0), 1)
    share[np.isnan(share)] = 0.5
    return lower + (upper - lower) * share
