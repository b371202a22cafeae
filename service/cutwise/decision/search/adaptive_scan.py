"""Adaptive scan: the actions of least risk on a grid, which is subdivided wherever it might hide a region."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.decision.conditionals import NEAREST_TO_ZERO, Conditionals, SampleConditionals, Scan

# Expected losses whose logs differ by less than this are equal but for rounding.
TIE = 1e-11
_NO_LOSS = 1e-300
_SUBDIVISIONS = 24
_LONG_SCAN = 1000
_BITS = 1 << np.arange(62)
_NONE, _FIRST, _LAST = np.zeros(0, dtype=np.intp), np.array([0]), np.array([-1])
_STEPS = np.arange(1, 8) / 8
# A margin may fall this much faster within an interval than it did in the one beside it.
_STEEPENING = 1.5
# Where two actions stay this close, their margin may turn twice within one interval.
_GENTLE = 0.1


class Run(NamedTuple):
    """Neighbouring scan points at which the same actions are best."""

    first: float
    last: float
    best: int
    """A bit set of the actions."""


def margins_of(regrets: Floats, scan: Scan) -> Floats:
    """log(risk_a(x) / the least risk at x) for each action a, where risk_a(x) = sum_k regrets[a, k] f_k(x)."""
    losses = regrets @ scan.densities
    losses += _NO_LOSS
    np.log(losses, out=losses)
    losses -= np.minimum.reduce(losses)
    return losses


def action_bits(best: Mask) -> list[int]:
    """Each column as a bit set."""
    bits: list[int] = (_BITS[: len(best)] @ best[: len(_BITS)]).tolist()
    if len(best) <= len(_BITS):
        return bits
    return [low | high << len(_BITS) for low, high in zip(bits, action_bits(best[len(_BITS) :]), strict=True)]


def adaptive_scan(conditionals: Conditionals, regrets: Floats) -> tuple[list[Run], bool]:
    """The runs from low to high, and whether a third action comes close to the best at some change of action."""
    runs: list[Run] = []
    third_is_close = False
    for scan in conditionals.scans():
        x, margins, best, changes = _subdivided(conditionals, regrets, scan)
        ends = changes.nonzero()[0]
        if len(regrets) > 2 and not third_is_close:
            # Close means that its margins there add up to less than twice those of the two that change places.
            gaps = margins[:, ends] + margins[:, ends + 1]
            gaps.sort(axis=0)
            third_is_close = any(third < 2 * (first + second) for first, second, third in gaps[:3].T.tolist())
        starts, ends = np.concatenate([_FIRST, ends + 1]), np.concatenate([ends, _LAST])
        piece = map(Run, x[starts].tolist(), x[ends].tolist(), action_bits(best[:, starts]))
        runs = _joined(runs, piece, float(scan.x[1])) if runs and scan.x[0] < runs[-1].last else [*runs, *piece]
    return runs, third_is_close


def _joined(runs: list[Run], piece: Iterable[Run], seam: float) -> list[Run]:
    """Joins overlapping pieces of the scan, taking the runs on each side of the seam from the piece on that side."""
    while runs[-1].first >= seam:
        runs.pop()
    runs[-1] = runs[-1]._replace(last=min(runs[-1].last, seam))
    runs += (run if run.first >= seam else run._replace(first=seam) for run in piece if run.last >= seam)
    return runs


def _subdivided(conditionals: Conditionals, regrets: Floats, scan: Scan) -> tuple[Floats, Floats, Mask, Mask]:
    """The points, their margins, the best actions at each, and the intervals in which those change."""
    x, margins = scan.x, margins_of(regrets, scan)
    for depth in range(_SUBDIVISIONS + 1):
        best = margins <= TIE
        changes: Mask = np.logical_or.reduce(best[:, 1:] != best[:, :-1])
        if depth == _SUBDIVISIONS or isinstance(conditionals, SampleConditionals) or len(x) < 2:
            break
        suspect = may_hide_a_region(x, margins, changes, conditionals.discrete, is_first=depth == 0)
        if not len(suspect):
            break
        lower, upper = x[suspect, None], x[suspect + 1, None]
        inner = lower + (upper - lower) * _STEPS
        if conditionals.discrete:
            inner = np.clip(np.rint(inner), np.floor(lower) + 1, np.ceil(upper) - 1)
        x, kept = np.unique(np.concatenate([x, inner.ravel()]), return_index=True)
        margins = np.hstack([margins, margins_of(regrets, conditionals.scan_at(inner.ravel()))])[:, kept]
    return x, margins, best, changes


def may_hide_a_region(x: Floats, margins: Floats, changes: Mask, discrete: bool, is_first: bool) -> Indices:
    """The intervals in which a losing action's margin might dip to zero unseen.

    A convex dip lies above the secants of the two neighbouring intervals, so those must meet below zero.
    """
    widths = x[1:] - x[:-1]
    divisible = np.floor(x[:-1]) + 1 < x[1:] if discrete else widths > np.abs(x[1:]) * 2e-15 + 4 * NEAREST_TO_ZERO
    if not np.count_nonzero(divisible):
        return _NONE
    left, right = margins[:, :-1], margins[:, 1:]
    rises = right - left
    if len(x) > _LONG_SCAN and not discrete and not np.abs(rises).max(axis=0)[divisible].max(initial=0) > TIE:
        # Piecewise constant margins, as of histograms, have no dips.
        return _NONE
    # Beyond the ends, and across a breakpoint, the slope is unknown and taken as steep.
    slopes = np.full((len(margins), len(x) + 1), np.nan)
    np.divide(rises, widths, out=slopes[:, 1:-1], where=discrete or divisible)
    run_in = left / np.abs(np.minimum(slopes[:, :-2], 0.0))
    run_out = right / np.abs(np.maximum(slopes[:, 2:], 0.0))
    may_dip = np.fmax(run_in, 0.0) + np.fmax(run_out, 0.0) < _STEEPENING * widths
    may_dip &= np.minimum(left, right) > TIE
    if is_first:
        close = left + right < _GENTLE
        if np.count_nonzero(contested := np.add.reduce(close, dtype=np.intp) > 1):
            may_dip |= contested & close & (np.abs(rises) > TIE)
    suspect: Mask = np.logical_or.reduce(may_dip)
    return ((suspect | changes if discrete else suspect) & divisible).nonzero()[0]
