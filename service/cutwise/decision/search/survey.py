"""Which actions are best along the line: a scan, looked at more closely wherever it might hide a region."""

from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.decision.line import NEAREST_TO_ZERO, Line, SampleLine, Scan

# Expected losses whose logs differ by less than this are equal but for rounding.
TIE = 1e-11
_NO_LOSS = 1e-300
_CLOSER_LOOKS = 24
_BITS = 1 << np.arange(62)
_STEPS = np.arange(1, 8) / 8
# A margin may fall this much faster within an interval than it did in the one beside it.
_STEEPENING = 1.5
# A lead that changes hands this gently may do so three times within one interval.
_GENTLE = 0.01


class Run(NamedTuple):
    """Neighbouring scan points at which the same actions are best."""

    first: float
    last: float
    best: int
    """One bit per action."""


def margins_of(regrets: Floats, scan: Scan) -> Floats:
    """The log of each action's expected loss over the least, at each point."""
    losses = regrets @ scan.densities
    losses += _NO_LOSS
    np.log(losses, out=losses)
    losses -= losses.min(axis=0)
    return losses


def action_bits(best: Mask) -> list[int]:
    """Each column as a whole number."""
    bits: list[int] = (_BITS[: len(best)] @ best[: len(_BITS)]).tolist()
    if len(best) <= len(_BITS):
        return bits
    return [low | high << len(_BITS) for low, high in zip(bits, action_bits(best[len(_BITS) :]), strict=True)]


def survey(line: Line, regrets: Floats) -> list[Run]:
    runs: list[Run] = []
    for scan in line.scans():
        x, best = _look_closely(line, regrets, scan)
        if runs:
            # This piece overlaps the one before, and knows better what lies beyond its own second point.
            start = x.searchsorted(scan.x[1] if scan.x[0] < runs[-1].last else scan.x[0])
            x, best = x[start:], best[:, start:]
            while runs and runs[-1].first >= x[0]:
                runs.pop()
            if runs and runs[-1].last >= x[0]:
                runs[-1] = runs[-1]._replace(last=float(x[0]))
        ends = (best[:, 1:] != best[:, :-1]).any(axis=0).nonzero()[0].tolist()
        starts = np.array([0, *[end + 1 for end in ends]])
        runs += map(Run, x[starts].tolist(), x[[*ends, -1]].tolist(), action_bits(best[:, starts]))
    return runs


def _look_closely(line: Line, regrets: Floats, scan: Scan) -> tuple[Floats, Mask]:
    x, margins = scan.x, margins_of(regrets, scan)
    best = margins <= TIE
    for look in range(0 if isinstance(line, SampleLine) or len(x) < 2 else _CLOSER_LOOKS):
        doubtful = _may_hide_a_region(line, x, margins, best, first_look=look == 0).nonzero()[0]
        if not len(doubtful):
            break
        lower, upper = x[doubtful, None], x[doubtful + 1, None]
        inner = lower + (upper - lower) * _STEPS
        if line.discrete:
            inner = np.clip(np.rint(inner), np.floor(lower) + 1, np.ceil(upper) - 1)
        x, kept = np.unique(np.concatenate([x, inner.ravel()]), return_index=True)
        margins = np.hstack([margins, margins_of(regrets, line.scan_at(inner.ravel()))])[:, kept]
        best = margins <= TIE
    return x, best


def _may_hide_a_region(line: Line, x: Floats, margins: Floats, best: Mask, first_look: bool) -> Mask:
    """The intervals in which a losing action's margin might dip to zero unseen.

    A convex dip stays above the slopes that lead into it, so both of those must reach zero within the interval.
    """
    widths = x[1:] - x[:-1]
    if line.discrete:
        divisible = np.floor(x[:-1]) + 1 < x[1:]
    else:
        divisible = widths > np.maximum(np.abs(x[1:]) * 2e-15, 4 * NEAREST_TO_ZERO)
        # No slope carries across a breakpoint.
        widths[~divisible] = np.nan
    left, right = margins[:, :-1], margins[:, 1:]
    slopes = (right - left) / widths
    reach = widths * _STEEPENING
    safe = best[:, :-1] | best[:, 1:]
    safe[:, 1:] |= left[:, 1:] + slopes[:, :-1] * reach[1:] > 0
    safe[:, :-1] |= right[:, :-1] > slopes[:, 1:] * reach[:-1]
    doubtful: Mask = np.logical_not(safe.all(axis=0))
    if line.discrete:
        doubtful |= (best[:, :-1] != best[:, 1:]).any(axis=0)
    elif first_look:
        doubtful |= ((best[:, :-1] != best[:, 1:]) & (left + right < _GENTLE)).any(axis=0)
    return doubtful & divisible
